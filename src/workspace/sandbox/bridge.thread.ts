// Runs inside a sandbox that has no network. It joins chosen loopback ports to Unix sockets, then starts the command.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Socket } from "node:net";
import { constants } from "node:os";
import type { BridgePlan } from "./bubblewrap.ts";
import { createRelayServer, forward } from "./ports.ts";

const [planText = "", program = "", ...args] = process.argv.slice(2);
const plan: BridgePlan = JSON.parse(planText);

for (const { port, path } of plan.reach) {
  const server = createRelayServer().listen(port, "127.0.0.1");
  forward(server, { path });
  await once(server, "listening");
}

const channel = new Socket({ fd: 4 });
if (plan.serve) {
  const server = createRelayServer().listen(plan.serve.path);
  forward(server, { host: "localhost", port: plan.serve.port });
  await once(server, "listening");
  // The host first moves the socket out of reach, or the command could swap it for a link to any other.
  channel.write("listening");
  await once(channel, "data");
}
channel.destroy();

// Node makes these non-blocking when it first opens them, as any `pipe` does. Were that after the command has started,
// which makes them blocking again, a burst of its output would fail with EAGAIN.
for (const stream of [process.stdout, process.stderr]) stream.write("");

const [code, signal] = await once(spawn(program, args, { stdio: "inherit" }), "exit");
process.exit(code ?? 128 + constants.signals[signal as NodeJS.Signals]);
