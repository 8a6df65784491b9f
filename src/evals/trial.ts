// Runs shipped code under measurement. Arms that make the same model call share it, and each is billed for it in full.
import { BudgetStop, Interruption } from "../engine/interruptions.ts";
import type { Run, Usage } from "../engine/types.ts";
import { addUsage, NO_USAGE } from "../engine/usage.ts";
import type { Mark, Samples, Trial } from "./types.ts";

/** At a cap, a node would deliver less and be scored for it. None catches this, so the evaluation waits instead. */
class CapReached extends Interruption {
  constructor(readonly stop: BudgetStop) {
    super(stop.message);
  }
}

function rethrowCap(error: unknown): never {
  throw error instanceof BudgetStop ? new CapReached(error) : error;
}

/** One journaled step that records an arm's output for a case, with its usage and time. */
export async function trial<Output>(
  run: Run,
  { arm, id }: Pick<Trial, "arm" | "id">,
  work: (run: Run) => Promise<Output> | Output,
): Promise<Trial<Output>> {
  try {
    return await run.step(`${id}/${arm}`, async (step) => {
      const bill = { usage: NO_USAGE };
      const started = performance.now();
      const output = await work(metered(step, bill));
      step.checkTime();
      return { arm, id, output, usage: bill.usage, seconds: (performance.now() - started) / 1000 };
    });
  } catch (error) {
    throw error instanceof CapReached ? error.stop : error;
  }
}

/** Each step saves its usage beside its result, so a bill is the same when the step is shared or replayed. */
function metered(run: Run, bill: { usage: Usage }): Run {
  return {
    ...run,
    get root() {
      return metered(run.root, bill);
    },
    child: (prefix) => metered(run.child(prefix), bill),
    // The step that asks for this work again is billed for it.
    ahead: (key) => metered(run.ahead(key), { usage: NO_USAGE }),
    keeping: () => metered(run, bill),
    reading: () => metered(run.reading(), bill),
    emit() {},

    async step(key, work, { kind, ...options } = {}) {
      const [owner, name] = kind === "model" ? [run.root, `calls/${key}`] : [run, key];
      const billed = async (step: Run) => {
        const own = { usage: NO_USAGE };
        return { value: await work(metered(step, own)), usage: own.usage };
      };
      const { value, usage } = await owner.step(name, billed, { ...options, kind: kind === "node" ? undefined : kind });
      bill.usage = addUsage(bill.usage, usage);
      return value;
    },

    // Without `least`, no reply is cut short to fit the budget.
    charge: ({ most }, call) =>
      run
        .charge({ most }, async (grant) => {
          const charged = await call(grant);
          bill.usage = addUsage(bill.usage, charged.usage);
          return charged;
        })
        .catch(rethrowCap),
  };
}

/** Cases that were run in one batch, as a trial each, with an equal part of the cost. */
export function splitCost<Output extends { id: string }>({ arm, output, usage, seconds }: Trial<Output[]>) {
  const part = (amount: number): number => amount / output.length;
  const each: Usage = {
    model_calls: part(usage.model_calls),
    input_tokens: part(usage.input_tokens),
    output_tokens: part(usage.output_tokens),
    cost_usd: usage.cost_usd && part(usage.cost_usd),
  };
  return output.map((one): Trial<Output> => ({ arm, id: one.id, output: one, usage: each, seconds: part(seconds) }));
}

export function marksOf<Name extends string>({ arm, id }: Trial, ...parts: Samples<Name>[]): Mark<Name>[] {
  return Object.entries(Object.assign({}, ...parts) as Samples<string>).flatMap(([score, sample]) =>
    sample ? { ...sample, score: score as Name, arm, id } : [],
  );
}
