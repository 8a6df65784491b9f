import pLimit from "p-limit";
import { withDeadline } from "./deadline.ts";
import { BudgetStop } from "./interruptions.ts";
import type { Recorder } from "./recorder.ts";
import { CallFailure } from "./retry.ts";
import type { RunRecord } from "./store/queries.ts";
import { awakeNow } from "./suspension.ts";
import type { Amount, Budget, Cap, Charged, ChargeRequest, Grant, Usage } from "./types.ts";
import { addUsage, NO_USAGE } from "./usage.ts";

/** Keeps one run within its caps. `keep` is the share of each cap that the caller must leave untouched. */
export interface BudgetTracker {
  charge<T>(request: ChargeRequest, keep: number, call: (grant: Grant) => Promise<Charged<T>>): Promise<Receipt<T>>;
  left(keep: number): Budget;
  /** Adds usage that no reservation covers, or names the cap that it would pass. */
  count(used: Usage, keep: number): Cap | undefined;
  refundTime(ms: number): void;
  usage(): Usage;
  elapsedMs(): number;
}

/** `cutShortBy` names the cap when the call was granted less than it asked for, and that was too little. */
type Receipt<T> = Charged<T> & { cutShortBy?: Cap };

interface Reservation {
  amount: Amount;
  limitedBy?: Cap;
  release(): void;
}

/** Only a run's owner can charge it, and every commit names the owner, so the sums kept here are the store's. */
export function createBudgetTracker(run: RunRecord, recorder: Recorder, signal: AbortSignal): BudgetTracker {
  const heldSince = awakeNow();
  const charged = { ...run.charged };
  const inFlight = new Set<Promise<void>>();
  const oneAtATime = pLimit(1);
  let usage = run.usage;
  let refundedMs = 0;

  const elapsedMs = (): number => run.elapsedMs + awakeNow() - heldSince - recorder.lockedOutMs() - refundedMs;
  const left = (keep: number): Budget => ({
    cost_usd: Math.max(0, run.caps.cost_usd * (1 - keep) - charged.cost_usd),
    tokens: Math.max(0, Math.floor(run.caps.tokens * (1 - keep) - charged.tokens)),
    seconds: Math.max(0, run.caps.seconds * (1 - keep) - elapsedMs() / 1000),
  });

  function book({ tokens, cost_usd }: Amount): void {
    for (const total of [charged, recorder.batch.charge]) {
      total.tokens += tokens;
      total.cost_usd += cost_usd;
    }
  }

  function capNeeded(cap: Cap, least: Amount, keep: number): number | undefined {
    const total = (unit: keyof Amount): number => (charged[unit] + least[unit]) / (1 - keep);
    if (cap === "cost") return Math.ceil(total("cost_usd") * 100) / 100;
    return cap === "tokens" ? Math.ceil(total("tokens")) : undefined;
  }

  /** Waits for the calls in flight, then asks for less; only then is the cap reached. */
  async function reserve(request: ChargeRequest, keep: number): Promise<Reservation> {
    while (exceededCap(request.most, left(keep)) && inFlight.size > 0) await Promise.race(inFlight);
    signal.throwIfAborted();
    const room = left(keep);
    const reached = room.seconds === 0 ? "time" : exceededCap(request.least ?? request.most, room);
    if (reached) throw new BudgetStop(reached, capNeeded(reached, request.least ?? request.most, keep));
    const amount = shrinkToFit(request, room);
    book(amount);
    let release = (): void => {};
    const settled = new Promise<void>((resolve) => {
      release = () => {
        inFlight.delete(settled);
        resolve();
      };
    });
    inFlight.add(settled);
    return { amount, limitedBy: exceededCap(request.most, room), release };
  }

  /** The settlement commits with the call's own step, so a crash before that leaves the reservation charged. */
  function settle(reserved: Amount, used: Usage): void {
    book({
      tokens: used.input_tokens + used.output_tokens - reserved.tokens,
      cost_usd: (used.cost_usd ?? 0) - reserved.cost_usd,
    });
    record(used);
  }

  function record(used: Usage): void {
    usage = addUsage(usage, used);
    const { host, ...columns } = usage;
    Object.assign(recorder.batch.set, columns, host && { host_usage: JSON.stringify(host) });
  }

  function count(used: Usage, keep: number): Cap | undefined {
    const after = addUsage(usage, used).host;
    const reached = (["tasks", "tool_calls"] as const).find(
      (cap) => used.host?.[cap] && after && after[cap] > Math.ceil((run.caps[cap] ?? Infinity) * (1 - keep)),
    );
    if (!reached) record(used);
    return reached;
  }

  function refundTime(ms: number): void {
    refundedMs += ms;
    // Heartbeats go on counting, and theirs is the figure that outlives a crash.
    recorder.batch.set.elapsed_ms = elapsedMs();
    recorder.commitSoon();
  }

  async function charge<T>(
    request: ChargeRequest,
    keep: number,
    call: (grant: Grant) => Promise<Charged<T>>,
  ): Promise<Receipt<T>> {
    const { amount, limitedBy, release } = await oneAtATime(() => reserve(request, keep));
    try {
      // No call is sent before its reservation is durable. Calls that start together share the commit.
      await recorder.commit();
      const timeCap = { ms: left(keep).seconds * 1000, lateness: () => new BudgetStop("time"), follows: [signal] };
      const result = await withDeadline(timeCap, (limited) => spend({ ...amount, signal: limited }, call));
      return { ...result, cutShortBy: result.cutOff ? limitedBy : undefined };
    } finally {
      release();
    }
  }

  async function spend<T>(grant: Grant, call: (grant: Grant) => Promise<Charged<T>>): Promise<Charged<T>> {
    try {
      const result = await call(grant);
      settle(grant, result.usage);
      return result;
    } catch (error) {
      if (error instanceof CallFailure && error.options.unbilled) settle(grant, NO_USAGE);
      grant.signal.throwIfAborted();
      throw error;
    }
  }

  return { charge, count, refundTime, left, elapsedMs, usage: () => usage };
}

function exceededCap(amount: Amount, room: Amount): Cap | undefined {
  if (amount.cost_usd > room.cost_usd) return "cost";
  return amount.tokens > room.tokens ? "tokens" : undefined;
}

/** The largest amount between `least` and `most` that fits both caps. */
function shrinkToFit({ most, least = most }: ChargeRequest, room: Amount): Amount {
  const share = (unit: keyof Amount): number =>
    most[unit] <= room[unit] ? 1 : (room[unit] - least[unit]) / (most[unit] - least[unit]);
  const fraction = Math.min(share("tokens"), share("cost_usd"));
  if (fraction === 1) return most;
  return {
    tokens: Math.floor(least.tokens + fraction * (most.tokens - least.tokens)),
    cost_usd: least.cost_usd + fraction * (most.cost_usd - least.cost_usd),
  };
}
