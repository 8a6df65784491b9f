import type { RunGraph } from "../../src/api/routes/structure.ts";
import type { RunEvent } from "../../src/engine/types.ts";
import { is } from "../api/events.ts";
import { FIXED, useApi } from "../api/hooks.ts";
import { Diagram, type Edge, type Node } from "../diagram/Diagram.tsx";
import { withoutShortcuts } from "../diagram/layout.ts";
import { useRun } from "../run/context.ts";
import { titled } from "../ui/format.ts";
import { Pending } from "../ui/states.tsx";

const GRID = { width: 136, height: 44, columnGap: 34, rowGap: 24 };

/** The workflow as the server compiled it, with the nodes that are at work. */
export function Graph() {
  const { run, events } = useRun();
  const { data: graph, error } = useApi<RunGraph>(`/runs/${run.id}/graph`, FIXED);
  if (!graph) return <Pending error={error} />;

  const names = graph.nodes.filter((name) => !name.startsWith("__"));
  const links = graph.edges.filter(({ from, to }) => names.includes(from) && names.includes(to));
  const visits = visitsOf(events);
  const nodes = names.map((id): Node => {
    const { open, done } = visits.get(id) ?? { open: new Set(), done: new Set() };
    const { state, note } = describe(open.size, done.size, run.status);
    const content = (
      <>
        <circle className="lamp" cx="16" cy="22" r="4" />
        <text className="name" x="29" y={note ? 20.5 : 27}>
          {titled(id)}
        </text>
        <text className="note" x="29" y="35">
          {note}
        </text>
      </>
    );
    return { id, state, content, description: `${titled(id)}: ${note || "not reached"}` };
  });
  const taken = withoutShortcuts(links.filter(({ from, to }) => visits.get(from)?.done.size && visits.has(to)));
  const edges = links.map((link): Edge => ({ ...link, state: taken.includes(link) ? "taken" : "idle" }));
  return <Diagram nodes={nodes} edges={edges} skeleton={links} grid={GRID} />;
}

/** By step key, because a node that was cut off starts again after a resume. */
function visitsOf(events: RunEvent[]): Map<string, { open: Set<string>; done: Set<string> }> {
  const visits: ReturnType<typeof visitsOf> = new Map();
  for (const event of events) {
    if (!is(event, "node.started") && !is(event, "node.finished")) continue;
    const { node, key } = event.data;
    const visit = visits.get(node) ?? { open: new Set(), done: new Set() };
    visits.set(node, visit);
    visit.open.delete(key);
    (event.type === "node.started" ? visit.open : visit.done).add(key);
  }
  return visits;
}

function describe(open: number, done: number, status: string): { state: Node["state"]; note: string } {
  if (open > 0 && status === "running") return { state: "working", note: open > 1 ? `${open} working` : "working" };
  if (open > 0 && status === "waiting") return { state: "waiting", note: "waiting for you" };
  if (open > 0 && status !== "complete") return { state: status === "failed" ? "failed" : "waiting", note: "stopped" };
  return done > 0 ? { state: "done", note: done > 1 ? `${done} done` : "done" } : { state: "idle", note: "" };
}
