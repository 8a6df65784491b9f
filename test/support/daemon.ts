import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { requireProgram } from "./programs.ts";

/** Postgres and PgBouncer refuse to run as root. */
export const daemonUser = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};

export function daemonFolder(name: string) {
  const folder = mkdtempSync(join(tmpdir(), `conductor-${name}-`));
  if (daemonUser.uid) chownSync(folder, daemonUser.uid, daemonUser.gid);
  return folder;
}

/** Starts a server and waits for its log to say `ready`. `halt` ends it, `launch` starts it again, `stop` cleans up. */
export async function startDaemon(
  program: string,
  args: string[],
  folder: string,
  ready: string,
  signal: NodeJS.Signals = "SIGKILL",
) {
  let child: ChildProcessWithoutNullStreams;
  async function launch() {
    child = spawn(requireProgram(program), args, { ...daemonUser, cwd: folder });
    let log = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        log = (log + text).slice(-10_000);
      });
    }
    while (!log.includes(ready)) {
      if (child.exitCode !== null) throw new Error(`${program} did not start: ${log}`);
      await sleep(20);
    }
  }
  async function halt() {
    if (child.exitCode === null && child.signalCode === null && child.kill(signal)) await once(child, "exit");
  }
  await launch();
  return { launch, halt, stop: () => halt().then(() => rmSync(folder, { recursive: true, force: true })) };
}
