// How a host's process reaches the one that holds the run: a loopback port, and a secret in a file that only the user
// can read. Sandboxed commands cannot see the data folder, so no agent's code can take a task.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { ConflictError, messageOf, UsageError } from "../../errors.ts";
import type { Settings } from "../../settings.ts";
import { CALL_PATIENCE_MS, type HostRequest } from "./types.ts";

const MOST_REQUEST_BYTES = 4 * 2 ** 20;
const SILENCE_MS = CALL_PATIENCE_MS + 3_000;

/** Each side proves itself with its own secret, since another program may have the port of a holder that died. */
interface Address {
  port: number;
  greeting: string;
  secret: string;
}

const addressFile = (runId: string, settings: Settings) => join(settings.CONDUCTOR_HOME, "tasks", `${runId}.json`);

function readAddress(file: string): Address | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch {
    return undefined;
  }
}

/** Answers hosts until `signal` aborts. */
export async function listenForHosts(
  runId: string,
  settings: Settings,
  signal: AbortSignal,
  answer: (request: HostRequest) => Promise<unknown>,
): Promise<void> {
  const [greeting, secret] = [randomBytes(16).toString("hex"), randomBytes(16).toString("hex")];
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const chunks: Buffer[] = [];
    socket.on("error", () => {}).setTimeout(SILENCE_MS, () => socket.destroy());
    socket.write(`${greeting}\n`);
    socket.on("data", (chunk: Buffer) =>
      socket.bytesRead > MOST_REQUEST_BYTES ? socket.destroy() : chunks.push(chunk),
    );
    socket.on("end", async () => {
      const sent = Buffer.concat(chunks);
      const given = sent.subarray(0, secret.length);
      if (given.length < secret.length || !timingSafeEqual(given, Buffer.from(secret))) return socket.destroy();
      try {
        socket.end(JSON.stringify({ value: await answer(JSON.parse(String(sent.subarray(secret.length)))) }));
      } catch (error) {
        socket.end(JSON.stringify({ refusal: messageOf(error) }));
      }
    });
  });
  signal.throwIfAborted();
  await once(server.listen({ port: 0, host: "127.0.0.1", signal }), "listening", { signal });

  const file = addressFile(runId, settings);
  const address: Address = { port: (server.address() as AddressInfo).port, greeting, secret };
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(address), { mode: 0o600 });
  renameSync(`${file}.${process.pid}`, file);
  signal.addEventListener("abort", () => {
    // The run's next holder may have written its own by now.
    if (readAddress(file)?.secret === secret) rmSync(file, { force: true });
  });
}

/** Undefined when no process is offering the run's tasks. A refusal throws `ConflictError`. */
export async function askHolder<Reply>(
  runId: string,
  settings: Settings,
  request: HostRequest,
): Promise<Reply | undefined> {
  const address = readAddress(addressFile(runId, settings));
  if (!address) return undefined;
  const sent = address.secret + JSON.stringify(request);
  if (Buffer.byteLength(sent) > MOST_REQUEST_BYTES) throw new UsageError("A call can hold at most 4 MB.");

  const socket = connect(address.port, "127.0.0.1");
  socket.setTimeout(SILENCE_MS, () => socket.destroy());
  let reply: { value?: Reply; refusal?: string } = {};
  try {
    for await (const line of createInterface(socket)) {
      if (socket.writableEnded) reply = JSON.parse(line);
      else if (line === address.greeting) socket.end(sent);
      else break;
    }
  } catch (error) {
    // A shell's own sandbox may forbid loopback, and waiting would not mend that.
    if (["EPERM", "EACCES"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  } finally {
    socket.destroy();
  }
  if (reply.refusal) throw new ConflictError(reply.refusal);
  return reply.value;
}
