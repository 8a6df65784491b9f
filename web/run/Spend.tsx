import { hostNotice } from "../../src/engine/usage.ts";
import { plural } from "../../src/text.ts";
import { amount, dollars, duration } from "../ui/format.ts";
import { useRun } from "./context.ts";

const CAPS = [
  { cap: "cost_usd", label: "Cost", format: dollars },
  { cap: "tokens", label: "Tokens", format: amount },
  { cap: "tasks", label: "Tasks", format: amount },
  { cap: "tool_calls", label: "Tool calls", format: amount },
  { cap: "seconds", label: "Time", format: (seconds: number) => duration(Math.max(1, Math.round(seconds))) },
] as const;

export function Spend() {
  const { spent, budget, usage, model } = useRun().run;
  const paid = { ...spent, cost_usd: usage.cost_usd ?? 0, tokens: usage.input_tokens + usage.output_tokens };
  const reserved = [
    usage.cost_usd !== null && dollars(Math.max(0, spent.cost_usd - paid.cost_usd)),
    `${amount(spent.tokens - paid.tokens)} tokens`,
  ];
  const uncounted = model === "host" ? ["cost_usd", "tokens"] : ["tasks", "tool_calls"];
  return (
    <section className="spend">
      <div className="spread">
        <h2 className="label">Spent</h2>
        <span className="facts">
          {usage.host ? plural(usage.host.workers, "worker") : plural(usage.model_calls, "model call")}
        </span>
      </div>
      <dl>
        {CAPS.filter(({ cap }) => !uncounted.includes(cap)).map(({ cap, label, format }) => (
          <div key={cap}>
            <dt>{label}</dt>
            {cap === "cost_usd" && usage.cost_usd === null ? (
              <dd className="muted">No known price</dd>
            ) : (
              <dd>
                {format(paid[cap] ?? 0)} <span className="muted">of {format(budget[cap] ?? 0)}</span>
                <progress aria-label={`${label} used`} max={budget[cap] || 1} value={spent[cap] ?? 0} />
              </dd>
            )}
          </div>
        ))}
      </dl>
      {spent.tokens > paid.tokens && (
        <p className="facts">
          The caps also count {reserved.filter(Boolean).join(" and ")} reserved for calls in flight or cut off.
        </p>
      )}
      {usage.host && <p className="muted">{hostNotice(usage)}</p>}
    </section>
  );
}
