import pLimit, { type LimitFunction } from "p-limit";
import type { Run } from "../engine/types.ts";
import { attachJson, readSeries } from "./attachments.ts";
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

/** For each run that this process holds: a queue, so that parallel agents never take the same number, and counts. */
const ledgerQueues = new WeakMap<
  AbortSignal,
  { queue: LimitFunction; counts: Partial<Record<keyof Ledgers, number>> }
>();

const fileOf = (ledger: keyof Ledgers, number: number): string => `${ledger}/${number}.json`;

export function addToLedger<Name extends keyof Ledgers>(
  run: Run,
  key: string,
  ledger: Name,
  entry: Ledgers[Name],
  message: string,
): Promise<void> {
  const { queue, counts } = ledgerQueues.get(run.signal) ?? { queue: pLimit(1), counts: {} };
  ledgerQueues.set(run.signal, { queue, counts });
  const add = async (step: Run): Promise<void> => {
    let number = (counts[ledger] ?? 0) + 1;
    while (await step.attachment(fileOf(ledger, number))) counts[ledger] = number++;
    attachJson(step, fileOf(ledger, number), entry);
    step.emit(ledger, message, { entry });
  };
  return queue(() => run.step(key, add, { input: entry }));
}

export function readLedger<Name extends keyof Ledgers>(
  run: Pick<Run, "attachment">,
  ledger: Name,
  runId?: string,
): Promise<Ledgers[Name][]> {
  return readSeries(run, (number) => fileOf(ledger, number), runId);
}
