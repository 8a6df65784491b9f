import { sql } from "kysely";
import pLimit from "p-limit";
import { BudgetStop } from "./interruptions.ts";
import { stillOwned } from "./ownership.ts";
import { asStoreFailure, type Recorder } from "./recorder.ts";
import { CallFailure, LONGEST_TIMER_MS } from "./retry.ts";
import type { RunRecord } from "./store/queries.ts";
import type { Store } from "./store/store.ts";
import type { Amount, Budget, Cap, Charged, ChargeRequest, Grant, Usage } from "./types.ts";
import { addUsage, NO_USAGE } from "./usage.ts";

/** Keeps one run within its caps. `keep` is the share of each cap that the caller must leave untouched. */
export interface Purse {
  charge<T>(request: ChargeRequest, keep: number, call: (grant: Grant) => Promise<Charged<T>>): Promise<Receipt<T>>;
  left(keep: number): Budget;
  usage(): Usage;
  elapsedMs(): number;
}

/** `cutShortBy` names the cap when the call was granted less than it asked for, and needed what it got. */
export type Receipt<T> = Charged<T> & { cutShortBy?: Cap };

interface Reservation {
  amount: Amount;
  limitedBy?: Cap;
  release(): void;
}

/** Sums of prices differ in their last bits between JavaScript and SQL. */
const ROUNDING = 1e-9;

export function createPurse(store: Store, run: RunRecord, recorder: Recorder, signal: AbortSignal): Purse {
  const heldSince = performance.now();
  const charged = { ...run.charged };
  const inFlight = new Set<Promise<void>>();
  const oneAtATime = pLimit(1);
  let usage = run.usage;

  const elapsedMs = (): number => run.elapsedMs + performance.now() - heldSince;
  const left = (keep: number): Budget => ({
    cost_usd: Math.max(0, run.caps.cost_usd * (1 - keep) - charged.cost_usd),
    tokens: Math.max(0, Math.floor(run.caps.tokens * (1 - keep) - charged.tokens)),
    seconds: Math.max(0, run.caps.seconds * (1 - keep) - elapsedMs() / 1000),
  });

  /** Waits for the calls in flight, then asks for less; only then is the cap reached. */
  async function reserve(request: ChargeRequest, keep: number): Promise<Reservation> {
    while (exceededCap(request.most, left(keep)) && inFlight.size > 0) await Promise.race(inFlight);
    signal.throwIfAborted();
    const room = left(keep);
    const reached = room.seconds === 0 ? "time" : exceededCap(request.least ?? request.most, room);
    if (reached) throw new BudgetStop(reached);
    const amount = shrinkToFit(request, room);
    await recorder.refunded();
    if (!(await reserveInStore(store, run, amount))) {
      // Either the run changed hands, and this commit throws, or a reply has just used more than it reserved.
      await recorder.commit();
      return reserve(request, keep);
    }
    charged.tokens += amount.tokens;
    charged.cost_usd += amount.cost_usd;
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
    const refund: Amount = {
      tokens: reserved.tokens - used.input_tokens - used.output_tokens,
      cost_usd: reserved.cost_usd - (used.cost_usd ?? 0),
    };
    for (const unit of ["tokens", "cost_usd"] as const) {
      charged[unit] -= refund[unit];
      recorder.batch.refund[unit] += refund[unit];
    }
    usage = addUsage(usage, used);
    Object.assign(recorder.batch.set, usage);
  }

  async function charge<T>(
    request: ChargeRequest,
    keep: number,
    call: (grant: Grant) => Promise<Charged<T>>,
  ): Promise<Receipt<T>> {
    const { amount, limitedBy, release } = await oneAtATime(() => reserve(request, keep));
    const timeUp = new AbortController();
    const timeLeftMs = Math.min(LONGEST_TIMER_MS, left(keep).seconds * 1000);
    const timer = setTimeout(() => timeUp.abort(new BudgetStop("time")), timeLeftMs);
    const grant = { ...amount, signal: AbortSignal.any([signal, timeUp.signal]) };
    try {
      const result = await call(grant);
      settle(amount, result.usage);
      const usedItsShare = result.usage.output_tokens >= amount.tokens - (request.least ?? request.most).tokens;
      return { ...result, cutShortBy: usedItsShare ? limitedBy : undefined };
    } catch (error) {
      if (error instanceof CallFailure && error.options.unbilled) settle(amount, NO_USAGE);
      grant.signal.throwIfAborted();
      throw error;
    } finally {
      clearTimeout(timer);
      release();
    }
  }

  return { charge, left, elapsedMs, usage: () => usage };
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

/** One conditional update: no restart and no second owner can take the run past a cap. */
async function reserveInStore({ db }: Store, run: RunRecord, amount: Amount): Promise<boolean> {
  const tokens = sql<number>`charged_tokens + ${amount.tokens}`;
  const cost = sql<number>`charged_cost + ${amount.cost_usd}`;
  const reserved = await db
    .updateTable("runs")
    .set({ charged_tokens: tokens, charged_cost: cost })
    .where("id", "=", run.id)
    .where(stillOwned(run))
    .$if(amount.tokens > 0, (query) => query.where(sql<boolean>`${tokens} <= cap_tokens`))
    .$if(amount.cost_usd > 0, (query) => query.where(sql<boolean>`${cost} <= cap_cost + ${ROUNDING}`))
    .returning("id")
    .executeTakeFirst()
    .catch(asStoreFailure);
  return reserved !== undefined;
}
