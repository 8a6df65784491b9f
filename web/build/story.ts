// A build's events, read as a conversation and as the state of each team.
import type { RunEvent } from "../../src/engine/types.ts";
import { type DataOf, is } from "../api/events.ts";
import { amount, dollars, duration } from "../ui/format.ts";
import { idOf } from "./names.ts";

export interface StoryTurn extends DataOf<"turn"> {
  type: "turn";
  /** Which round of rework it is, or 0. */
  round: number;
  /** What the team has reported: test runs, reviews, checks. */
  notes: string[];
  document?: DataOf<"document">;
  finished: boolean;
  /** Its specialists that have started, and how many tasks each still has open. */
  specialists: Map<string, number>;
  lastAction?: string;
}

export type StoryEntry = { number: number } & (
  | StoryTurn
  | { type: "you" | "conductor" | "aside"; text: string; isUnread?: boolean }
  | { type: "document"; document: DataOf<"document"> }
  | { type: "asked"; question: DataOf<"run.waiting">["question"] }
);

const ASIDES = ["warning", "assumptions", "notes", "waived", "refused", "overtaken", "run.cancelled", "run.running"];
/** These events do not name their team. */
const REPORTED_BY: Record<string, string> = {
  path: "engineering",
  tests: "engineering",
  review: "engineering",
  recipe: "engineering",
  plan: "research",
};

export function storyOf(events: RunEvent[], soloTeam?: DataOf<"turn">): StoryEntry[] {
  const entries: StoryEntry[] = [];
  const latest = new Map<string, StoryTurn>();
  const delivered = new Set<string>();
  let question: DataOf<"run.waiting">["question"] | undefined;
  let rounds = 0;
  const lastRead = Math.max(
    0,
    ...events.flatMap((it) => (is(it, "conductor.reply") ? (it.data.message ?? it.number) : [])),
  );

  function begin(number: number, turn: DataOf<"turn">): void {
    const round = turn.rework ? ++rounds : 0;
    const entry = { ...turn, number, round, type: "turn" as const, notes: [], finished: false, specialists: new Map() };
    latest.set(turn.team, entry);
    entries.push(entry);
  }
  function answered(number: number, text: string): void {
    if (question) entries.push({ number: -number, type: "asked", question });
    entries.push({ number, type: "you", text });
    question = undefined;
  }
  if (soloTeam) begin(0, soloTeam);

  for (const event of events) {
    const { number, message } = event;
    if (is(event, "turn")) begin(number, event.data);
    else if (is(event, "run.waiting")) question = event.data.question;
    else if (is(event, "message"))
      entries.push({ number, type: "you", text: event.data.text, isUnread: number > lastRead });
    else if (is(event, "answer")) answered(number, inWords(event.data.text, question));
    // The budget's question is answered by resuming or cancelling the run.
    else if ((is(event, "run.pending") || is(event, "run.cancelled")) && event.data.answer)
      answered(number, inWords(event.data.answer, question));
    else if (event.type === "conductor.reply") entries.push({ number, type: "conductor", text: message });
    else if (is(event, "run.pending") && number > 1)
      entries.push({ number, type: "aside", text: message || describeResume(event.data) });
    else if (is(event, "run.failed")) entries.push({ number, type: "aside", text: event.data.error_message });
    else if (!ASIDES.includes(event.type)) updateTurn(latest, event);
    else if (message) entries.push({ number, type: "aside", text: message });
    if (is(event, "document") && latest.has(event.data.team) && !delivered.has(idOf(event.data))) {
      delivered.add(idOf(event.data));
      entries.push({ number, type: "document", document: event.data });
    }
  }
  return entries;
}

function updateTurn(latest: Map<string, StoryTurn>, event: RunEvent): void {
  const { team, node, agent } = event.data;
  const turn = latest.get(REPORTED_BY[event.type] ?? String(team ?? node ?? agent).split("/")[0] ?? "");
  if (!turn) return;
  if (is(event, "document")) turn.document = event.data;
  else if (is(event, "agent.started") || is(event, "agent.finished")) {
    const { specialist } = event.data;
    turn.specialists.set(
      specialist,
      (turn.specialists.get(specialist) ?? 0) + (event.type === "agent.started" ? 1 : -1),
    );
  } else if (event.type === "node.finished") turn.finished = true;
  else if (event.type === "agent.tool") turn.lastAction = event.message;
  else if (event.type in REPORTED_BY) turn.notes.push(event.message);
}

function describeResume({ caps }: DataOf<"run.pending">): string {
  if (!caps) return "Resumed.";
  return `Resumed with up to ${dollars(caps.cost_usd)}, ${amount(caps.tokens)} tokens and ${duration(caps.seconds)}.`;
}

function inWords(answer: string, question?: DataOf<"run.waiting">["question"]): string {
  if (question?.kind === "brief" && answer.startsWith('{"title":')) return "Approve the brief, with my edits";
  const [, choice = answer, words] = /^\[([\w-]+)\] (.*)/s.exec(answer) ?? [];
  const label = question?.options?.find(({ value }) => value === choice)?.label;
  return [label, words].filter(Boolean).join(": ") || answer;
}

export const turnsIn = (story: StoryEntry[]): StoryTurn[] => story.filter((entry) => entry.type === "turn");

export const workingIn = ({ specialists }: StoryTurn): string[] =>
  [...specialists].filter(([, open]) => open > 0).map(([name]) => name);
