import pLimit, { type LimitFunction } from "p-limit";
import type { Run } from "../engine/types.ts";
import type { Note } from "./documents.ts";

/**
 * Lists that any step of a build can add to. Entries are numbered attachments, because a replay skips the
 * inside of a committed step and would lose whatever that step had only kept in memory.
 */
interface Ledgers {
  notes: Note;
  assumptions: string;
  branches: string;
}

const queues = new WeakMap<AbortSignal, LimitFunction>();

export function addToLedger<Name extends keyof Ledgers>(
  run: Run,
  key: string,
  ledger: Name,
  entry: Ledgers[Name],
  message: string,
): Promise<void> {
  // Parallel agents must not take the same number. The signal is one per run and worker.
  const oneAtATime = queues.get(run.signal) ?? pLimit(1);
  queues.set(run.signal, oneAtATime);
  return oneAtATime(async () => {
    await run.step(key, async (step) => {
      const number = (await readLedger(step, ledger)).length + 1;
      const content = Buffer.from(JSON.stringify(entry));
      step.attach({ name: `${ledger}/${number}.json`, mediaType: "application/json", content });
      step.emit(ledger, message, { entry });
      return number;
    });
  });
}

export async function readLedger<Name extends keyof Ledgers>(
  run: Run,
  ledger: Name,
  runId?: string,
): Promise<Ledgers[Name][]> {
  const entries: Ledgers[Name][] = [];
  for (;;) {
    const file = await run.attachment(`${ledger}/${entries.length + 1}.json`, runId);
    if (!file) return entries;
    entries.push(JSON.parse(Buffer.from(file.content).toString()));
  }
}
