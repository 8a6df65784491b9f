import type { Budget } from "../../src/engine/types.ts";

const FIELDS = [
  { cap: "cost_usd", label: "Dollars", unit: 1, min: 0, step: "any" },
  { cap: "tokens", label: "Tokens", unit: 1, min: 1, step: 1 },
  { cap: "tasks", label: "Tasks", unit: 1, min: 1, step: 1 },
  { cap: "tool_calls", label: "Tool calls", unit: 1, min: 1, step: 1 },
  { cap: "seconds", label: "Minutes", unit: 60, min: 0.1, step: "any" },
] as const;

interface BudgetFieldsProps {
  /** What applies where a field is left empty. */
  defaults: Budget;
  value: Partial<Budget>;
  onChange(budget: Partial<Budget>): void;
}

export function BudgetFields({ defaults, value, onChange }: BudgetFieldsProps) {
  return (
    <fieldset className="budget">
      <legend>Spend at most</legend>
      {FIELDS.filter(({ cap }) => cap in defaults).map(({ cap, label, unit, min, step }) => (
        <label className="field" key={cap}>
          {label}
          <input
            type="number"
            min={min}
            step={step}
            placeholder={((defaults[cap] ?? 0) / unit).toLocaleString("en")}
            defaultValue={value[cap] === undefined ? "" : value[cap] / unit}
            onChange={({ target }) => {
              const { [cap]: _, ...others } = value;
              onChange(target.value === "" ? others : { ...others, [cap]: target.valueAsNumber * unit });
            }}
          />
        </label>
      ))}
    </fieldset>
  );
}
