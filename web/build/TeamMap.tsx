import type { RunGraph } from "../../src/api/routes/structure.ts";
import type { RunEvent, RunStatus } from "../../src/engine/types.ts";
import { shorten } from "../../src/report/plain.ts";
import { useApi } from "../api/hooks.ts";
import { Diagram, type Edge, type Node } from "../diagram/Diagram.tsx";
import { type DiagramLink, withoutShortcuts } from "../diagram/layout.ts";
import { isLive, useRun } from "../run/context.ts";
import { titled } from "../ui/format.ts";
import { Pending } from "../ui/states.tsx";
import { type StoryTurn, workingIn } from "./story.ts";
import { isOutdated, verdictNow } from "./verdicts.tsx";

type Team = RunGraph["teams"][number];

const GRID = { width: 144, height: 68, columnGap: 28, rowGap: 42 };
const STAVE = { left: 12, right: 132, lines: [48, 53, 58] };

/** Who hands which document to whom. Each specialist is a note on its team's stave. */
export function TeamMap({ turns }: { turns: StoryTurn[] }) {
  const { run, events } = useRun();
  const { data: graph, error } = useApi<RunGraph>(`/runs/${run.id}/graph`, {
    refreshInterval: (known) => (known?.teams.length || !isLive(run) ? 0 : 1000),
    dedupingInterval: 0,
  });
  if (!graph) return <Pending error={error} />;
  if (graph.teams.length === 0) return <p className="muted">The teams appear when the build begins.</p>;

  const involved = graph.teams.filter(({ name }) => run.view.has_conductor || name === turns[0]?.team);
  const teams = involved.toSorted((a, b) => Number(b.takes.includes("idea")) - Number(a.takes.includes("idea")));
  const needs = teams.flatMap((team) => linksInto(team, teams));
  const skeleton = withoutShortcuts(needs);
  const handed = withoutShortcuts(needs.flatMap((link) => handOver(link, turns) ?? []));
  const unused = skeleton.filter((link) => !handed.some(({ from, to }) => from === link.from && to === link.to));
  const edges = [
    ...unused.map((link): Edge => ({ ...link, state: "idle" })),
    ...labelled(handed, needs),
    ...reworkEdges(turns),
  ];
  const nodes = teams.map((team) =>
    nodeOf(
      team,
      turns.findLast((turn) => turn.team === team.name),
      run.status,
      events,
    ),
  );
  return <Diagram nodes={nodes} edges={edges} skeleton={skeleton} grid={GRID} />;
}

function linksInto({ name, takes, uses }: Team, teams: Team[]): DiagramLink[] {
  const givers = teams.filter(({ gives }) => takes.includes(gives) || uses.includes(gives));
  return givers.map((giver) => ({ from: giver.name, to: name }));
}

/** The document that `from` had given when `to` last began to work. */
function handOver(link: DiagramLink, turns: StoryTurn[]): Edge | undefined {
  const taken = turns.findLastIndex(({ team }) => team === link.to);
  const given = turns.slice(0, Math.max(0, taken)).findLast(({ team, document }) => team === link.from && document);
  return given?.document && { ...link, state: "taken", label: `${given.document.kind} v${given.document.version}` };
}

/** A document that goes to several teams is named once. */
function labelled(edges: Edge[], needs: DiagramLink[]): Edge[] {
  // Teams that hand work to each other stand side by side, with no room for words between them.
  const named = edges.filter((edge) => !needs.some(({ from, to }) => from === edge.to && to === edge.from));
  return edges.map((edge) => (named.find(({ from }) => from === edge.from) === edge ? edge : { ...edge, label: "" }));
}

/** From each team whose verdict failed, to the team that had to work again. */
function reworkEdges(turns: StoryTurn[]): Edge[] {
  const edges = new Map<string, Edge>();
  const failing = new Set<string>();
  for (const { team, document, rework } of turns) {
    if (rework) for (const from of failing) edges.set(from, { from, to: team, state: "back", label: "findings" });
    if (document?.verdict === "fail") failing.add(team);
  }
  return [...edges.values()];
}

function nodeOf(
  { name, description, specialists }: Team,
  turn: StoryTurn | undefined,
  status: RunStatus,
  events: RunEvent[],
): Node {
  const { state, note } = describe(turn, status, events);
  const step = (STAVE.right - STAVE.left) / Math.max(specialists.length, 6);
  const content = (
    <>
      <title>{description}</title>
      <text className="name" x="12" y="21">
        {shorten(titled(name), 17)}
      </text>
      <text className="note" x="12" y="36">
        {shorten(note, 23)}
      </text>
      <path className="stave" d={STAVE.lines.map((y) => `M${STAVE.left} ${y}H${STAVE.right}`).join("")} />
      {specialists.map((specialist, index) => {
        const open = turn?.specialists.get(specialist);
        const part = open && state === "working" ? "working" : open === undefined ? "idle" : "done";
        const place = `translate(${STAVE.left + step * (index + 0.5)} ${58 - ((index * 3) % 5) * 2.5}) rotate(-20)`;
        return (
          <ellipse key={specialist} className={`player ${part}`} rx="4" ry="2.9" transform={place}>
            <title>{titled(specialist)}</title>
          </ellipse>
        );
      })}
    </>
  );
  return { id: name, state, content, description: `${titled(name)}: ${note}` };
}

function describe(
  turn: StoryTurn | undefined,
  status: RunStatus,
  events: RunEvent[],
): { state: Node["state"]; note: string } {
  if (!turn) return { state: "idle", note: status === "complete" ? "not needed" : "not called" };
  if (turn.finished) {
    if (!turn.document) return { state: "idle", note: "gave no document" };
    const verdict = verdictNow(turn.document, events);
    if (verdict && isOutdated(turn.document, events)) return { state: "idle", note: "must check again" };
    if (verdict === "waived") return { state: "done", note: "waived by you" };
    if (verdict === "fail") return { state: "failed", note: "found a blocker" };
    if (verdict === "inconclusive") return { state: "waiting", note: verdict };
    return { state: "done", note: verdict ? "passed" : turn.round > 0 ? `reworked, round ${turn.round}` : "done" };
  }
  if (status === "waiting") return { state: "waiting", note: "waiting for you" };
  if (status !== "running") return { state: status === "failed" ? "failed" : "waiting", note: "stopped" };
  const working = workingIn(turn);
  return { state: "working", note: working.length > 1 ? `${working.length} at work` : (working[0] ?? "working") };
}
