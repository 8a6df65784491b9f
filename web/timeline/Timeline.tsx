import { useMemo, useState } from "react";
import { plural } from "../../src/text.ts";
import { useApi } from "../api/hooks.ts";
import { useRun } from "../run/context.ts";
import { amount, dollars, duration } from "../ui/format.ts";
import { Choice } from "../ui/forms.tsx";
import { useParam, useSize } from "../ui/hooks.ts";
import { Empty, Pending } from "../ui/states.tsx";
import { type MarkRow, marksOf, placeSteps, type StepRow, type TimelineStep } from "./rows.ts";
import { StepDetail } from "./StepDetail.tsx";

const ROW_HEIGHT = 34;
/** Rows drawn beyond each edge, so that Tab always has a next one to move to. */
const SPARE_ROWS = 12;

const LONG_HASH = /\b([0-9a-f]{7})[0-9a-f]{9,}\b/g;

const FILTERS = [
  ["", "Main steps"],
  ["model", "Model calls"],
  ["all", "Everything"],
] as const;

export function Timeline() {
  const { run, events } = useRun();
  const [filter, setFilter] = useParam("only");
  const [search, setSearch] = useParam("search");
  const [chosen, choose] = useParam("step");
  // The status is part of what is asked for, so that the last steps are fetched when the run stops.
  const { data: steps, error } = useApi<TimelineStep[]>(`/runs/${run.id}/steps?status=${run.status}`, {
    refreshInterval: run.status === "running" ? 2000 : 0,
    keepPreviousData: true,
  });

  const placed = useMemo(() => placeSteps(steps ?? []), [steps]);
  const rows = useMemo(() => {
    const wanted = ({ kind, key }: TimelineStep) =>
      key.toLowerCase().includes(search.toLowerCase()) && (filter ? ["all", kind].includes(filter) : kind !== "step");
    return [...marksOf(events), ...placed.rows.filter(({ step }) => wanted(step))].sort((a, b) => a.at - b.at);
  }, [placed, events, filter, search]);

  if (!steps) return <Pending error={error} />;
  if (steps.length === 0) return <Empty title="No step has ended yet">Each appears here once it is saved.</Empty>;
  const open = placed.rows.find(({ step }) => step.id === chosen);
  return (
    <section className="stack">
      <h2 className="unseen">Timeline</h2>
      <div className="row">
        <Choice label="Steps to show" value={filter} options={FILTERS} onChange={setFilter} />
        <input
          type="search"
          aria-label="Find a step"
          placeholder="Find a step"
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
        <p className="facts totals" role="status">
          {rows.filter((row) => "step" in row).length.toLocaleString("en")} of {plural(steps.length, "step")} ·{" "}
          {duration(placed.total)} of work
        </p>
      </div>
      <Rows rows={rows} total={placed.total} open={choose} />
      {open && <StepDetail row={open} onClose={() => choose("")} />}
    </section>
  );
}

/** Only the rows in view exist, so a run of any length scrolls as a short one does. */
function Rows({ rows, total, open }: { rows: (StepRow | MarkRow)[]; total: number; open(id: string): void }) {
  const { ref, height } = useSize();
  const [top, setTop] = useState(0);
  const first = Math.max(0, Math.min(top, rows.length) - SPARE_ROWS);
  const inView = rows.slice(first, first + Math.ceil(height / ROW_HEIGHT) + 2 * SPARE_ROWS);
  return (
    <div className="timeline">
      <div className="step label" aria-hidden="true">
        <span>Kind</span>
        <span>Step</span>
        <span className="track" />
        <span>Time</span>
        <span className="tokens">Tokens</span>
        <span>Cost</span>
      </div>
      <div
        className="rows"
        ref={ref}
        onScroll={({ currentTarget }) => setTop(Math.floor(currentTarget.scrollTop / ROW_HEIGHT))}
      >
        <ol style={{ height: rows.length * ROW_HEIGHT, paddingTop: first * ROW_HEIGHT }}>
          {inView.map((row, index) => (
            <li
              key={"step" in row ? row.step.id : row.number}
              aria-posinset={first + index + 1}
              aria-setsize={rows.length}
              style={{ height: ROW_HEIGHT }}
            >
              {"step" in row ? (
                <StepLine row={row} total={total} open={open} />
              ) : (
                <p className="mark" title={row.text}>
                  {new Date(row.at).toLocaleTimeString()} · {row.text}
                </p>
              )}
            </li>
          ))}
        </ol>
      </div>
    </div>
  );
}

function StepLine({
  row: { step, offset, seconds },
  total,
  open,
}: {
  row: StepRow;
  total: number;
  open(id: string): void;
}) {
  const { id, key, kind, usage } = step;
  const share = (part: number) => `${(100 * part) / (total || 1)}%`;
  return (
    <button type="button" className={`step kind-${kind}`} title={key} onClick={() => open(id)}>
      <span className="kind">{kind}</span>
      <span className="key">
        <bdi>{key.replace(LONG_HASH, "$1")}</bdi>
      </span>
      <span className="track">
        <span style={{ left: share(offset), width: share(seconds) }} />
      </span>
      <span>{duration(seconds)}</span>
      <span className="tokens">{usage && !usage.host && amount(usage.input_tokens + usage.output_tokens)}</span>
      <span>{usage?.cost_usd ? dollars(usage.cost_usd) : ""}</span>
    </button>
  );
}
