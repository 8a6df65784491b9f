import { spawn } from "node:child_process";
import type { Duplex, Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import which from "which";
import { UsageError } from "../../errors.ts";
import type { CommandResult } from "../types.ts";
import { confineWithBubblewrap } from "./bubblewrap.ts";
import { CappedOutput } from "./output.ts";
import { confineWithSeatbelt } from "./seatbelt.ts";
import type { Confinement, SandboxSpec } from "./types.ts";

interface Sandboxed {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** The exit code, once every process is gone. Null when it was stopped. */
  exited: Promise<number | null>;
  stop(): Promise<unknown>;
}

export interface SandboxService {
  exited: Sandboxed["exited"];
  stop: Sandboxed["stop"];
  isRunning(): boolean;
  output(): string;
}

// Descriptor 3 closes when Conductor dies, however it dies. bubblewrap's own watch misses a death in its first moments.
const LIFELINE = '(read _ <&3; kill -9 0) </dev/null >/dev/null 2>&1 4<&- & exec "$@" 3<&-';
const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin";

let program: string | null = null;

function findProgram(): string {
  if (process.platform === "darwin") return "/usr/bin/sandbox-exec";
  if (process.platform !== "linux") throw new UsageError("Builds need a sandbox. On Windows, run Conductor in WSL 2.");
  program ??= which.sync("bwrap", { nothrow: true });
  if (program) return program;
  throw new UsageError(
    "Builds run commands in a sandbox, and bubblewrap is missing. Install it: `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`.",
  );
}

/** Runs a command to its end, or until its time is up. Throws the signal's reason when that aborts. */
export async function runSandboxed(
  spec: SandboxSpec,
  limits: { timeoutSeconds: number; outputLimit?: number },
): Promise<CommandResult> {
  const service = await startService(spec, limits.outputLimit);
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    service.stop();
  }, limits.timeoutSeconds * 1000);
  const exitCode = await service.exited.finally(() => clearTimeout(timer));
  spec.signal?.throwIfAborted();
  return { exitCode, output: service.output(), timedOut };
}

/** Starts a command with no input, and collects what it prints. */
export async function startService(spec: SandboxSpec, outputLimit?: number): Promise<SandboxService> {
  const { stdin, stdout, stderr, exited, stop } = await spawnSandboxed(spec);
  const output = new CappedOutput(outputLimit);
  stdin.end();
  for (const stream of [stdout, stderr]) stream.setEncoding("utf8").on("data", (text: string) => output.add(text));
  let running = true;
  const ended = exited.finally(() => {
    running = false;
  });
  return {
    exited: ended,
    stop: () => stop().then(() => ended),
    isRunning: () => running,
    output: () => String(output),
  };
}

/** Asks `isReady` until it says yes. False when the service ends or the time runs out first. */
export async function waitUntilReady(service: SandboxService, seconds: number, isReady: () => Promise<boolean>) {
  const deadline = Date.now() + seconds * 1000;
  while (service.isRunning() && Date.now() < deadline) {
    if (await isReady().catch(() => false)) return true;
    await sleep(50);
  }
  return false;
}

export async function spawnSandboxed(spec: SandboxSpec): Promise<Sandboxed> {
  spec.signal?.throwIfAborted();
  const confine = process.platform === "darwin" ? confineWithSeatbelt : confineWithBubblewrap;
  const confinement = await confine(findProgram(), spec);
  const [file = "", ...args] = commandLine(spec, confinement);
  const child = spawn(file, args, {
    cwd: spec.cwd ?? confinement.temporaryFolder,
    env: {},
    detached: true,
    stdio: ["pipe", "pipe", "pipe", "pipe", confinement.connect ? "pipe" : "ignore"],
  });
  const [stdin, stdout, stderr, lifeline, channel] = child.stdio as [Writable, Readable, Readable, Duplex, Duplex];
  // A pipe breaks when its process ends. The exit code reports that, so this error is ignored.
  for (const stream of child.stdio) stream?.on("error", () => {});
  confinement.connect?.(channel);
  lifeline.resume();

  const kill = () => {
    lifeline.end();
    child.kill("SIGKILL");
  };
  child.on("exit", () => {
    lifeline.end();
    // On macOS a process that left the group can hold the pipes open.
    if (process.platform === "darwin") setTimeout(() => child.stdio.map((stream) => stream?.destroy()), 2000).unref();
  });
  child.on("error", (error) => stderr.emit("data", error.message));
  spec.signal?.addEventListener("abort", kill);
  if (spec.signal?.aborted) kill();

  const exited = new Promise<number | null>((resolve) => child.on("close", resolve)).finally(() => {
    spec.signal?.removeEventListener("abort", kill);
    return confinement.release();
  });
  const stop = () => {
    kill();
    return exited;
  };
  return { stdin, stdout, stderr, exited, stop };
}

/** The variables are set last, inside the sandbox, so that one such as LD_PRELOAD cannot act on the launcher. */
function commandLine(spec: SandboxSpec, { launcher, helper, temporaryFolder, env: own }: Confinement): string[] {
  const lang = process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8";
  // The sandbox's own variables are lists of options, to which a command adds.
  const options = Object.entries(own ?? {}).map(([name, value]) => [name, `${value} ${spec.env?.[name] ?? ""}`.trim()]);
  const usual = { PATH: SYSTEM_PATH, HOME: temporaryFolder, TMPDIR: temporaryFolder, LANG: lang };
  const env = { ...usual, ...spec.env, ...Object.fromEntries(options) };
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  return [...launcher, "/bin/sh", "-c", LIFELINE, "sh", ...helper, "/usr/bin/env", "-i", ...variables, ...spec.command];
}
