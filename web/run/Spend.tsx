import { plural } from "../../src/text.ts";
import { amount, dollars, duration } from "../ui/format.ts";
import { useRun } from "./context.ts";

const CAPS = [
  { cap: "cost_usd", label: "Cost", format: dollars },
  { cap: "tokens", label: "Tokens", format: amount },
  { cap: "seconds", label: "Time", format: (seconds: number) => duration(Math.max(1, Math.round(seconds))) },
] as const;

export function Spend() {
  const { spent, budget, usage } = useRun().run;
  const paid = { ...spent, cost_usd: usage.cost_usd ?? 0, tokens: usage.input_tokens + usage.output_tokens };
  const reserved = [
    usage.cost_usd !== null && dollars(Math.max(0, spent.cost_usd - paid.cost_usd)),
    `${amount(spent.tokens - paid.tokens)} tokens`,
  ];
  return (
    <section className="spend">
      <div className="spread">
        <h2 className="label">Spent</h2>
        <span className="facts">{plural(usage.model_calls, "model call")}</span>
      </div>
      <dl>
        {CAPS.map(({ cap, label, format }) => (
          <div key={cap}>
            <dt>{label}</dt>
            {cap === "cost_usd" && usage.cost_usd === null ? (
              <dd className="muted">No known price</dd>
            ) : (
              <dd>
                {format(paid[cap])} <span className="muted">of {format(budget[cap])}</span>
                <progress aria-label={`${label} used`} max={budget[cap] || 1} value={spent[cap]} />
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
    </section>
  );
}
