import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { packagePath } from "../../package.ts";
import { untilAborted } from "../web/waiting.ts";
import { UnreadableError } from "./errors.ts";
import type { Job, ReaderReply } from "./job.ts";

export const READERS = Math.min(4, availableParallelism());
const IDLE_MS = 10_000;
const CRASHES = ["SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL"];

const takeTurn = pLimit(READERS);
/** Processes with nothing to do, each with the timer that ends it. */
const idle = new Map<ChildProcess, NodeJS.Timeout>();

/**
 * Parses in another process, within `seconds` of processor time. Only a process can be measured and stopped whatever
 * it runs, so a hostile file cannot stall a run or a server.
 */
export function runReader<Value>(job: Job, seconds: number, stop?: AbortSignal): Promise<Value> {
  const reading = takeTurn(() => carryOut<Value>(job, seconds, stop));
  // A job that still waits for its turn is given up at once, too.
  return stop ? untilAborted(stop, reading) : reading;
}

async function carryOut<Value>(job: Job, seconds: number, stop?: AbortSignal): Promise<Value> {
  stop?.throwIfAborted();
  const reader = takeReader();
  const end = (): boolean => reader.kill("SIGKILL");
  stop?.addEventListener("abort", end);
  const reply = await ask(reader, job, seconds).finally(() => stop?.removeEventListener("abort", end));
  if (reply.isSpent || stop?.aborted) end();
  else rest(reader);
  if ("value" in reply) return reply.value as Value;
  throw reply.reason ? new UnreadableError(reply.reason, reply.message) : new Error(reply.message);
}

async function ask(reader: ChildProcess, job: Job, seconds: number): Promise<ReaderReply> {
  const answered = new AbortController();
  const { signal } = answered;
  reader.send({ job, seconds });
  return Promise.race([
    once(reader, "message", { signal }).then(([reply]): ReaderReply => reply),
    once(reader, "exit", { signal }).then(([code, cause]): ReaderReply => {
      if (CRASHES.includes(cause))
        return { reason: "broken", message: "broken file: it crashed its reader", isSpent: true };
      return { message: `its reader was ended (${cause ?? `exit code ${code}`})`, isSpent: true };
    }),
  ]).finally(() => answered.abort());
}

function takeReader(): ChildProcess {
  for (const [reader, timer] of idle) {
    clearTimeout(timer);
    idle.delete(reader);
    reader.ref();
    return reader;
  }
  const reader = fork(packagePath("dist/reader.process.js"), {
    execArgv: [],
    serialization: "advanced",
    stdio: "ignore",
  });
  reader.channel?.unref();
  const forget = (): boolean => idle.delete(reader);
  return reader.on("error", forget).on("exit", forget);
}

function rest(reader: ChildProcess): void {
  const retire = (): void => {
    idle.delete(reader);
    reader.kill("SIGKILL");
  };
  reader.unref();
  idle.set(reader, setTimeout(retire, IDLE_MS).unref());
}
