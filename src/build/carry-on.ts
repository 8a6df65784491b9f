// How a build that an earlier version of Conductor began goes on. Apart from the base commit, it reads only what users
// can see of a run, and so what stays the same between versions: events, answers and documents.
import { plainAnswer } from "../agents/answers.ts";
import { trimMiddle } from "../agents/guard.ts";
import type { EarlierRun, Exchange, Run, RunEvent } from "../engine/types.ts";
import type { Settings } from "../settings.ts";
import { paragraphs } from "../text.ts";
import { Recipe } from "../workspace/recipe/schema.ts";
import { readJson } from "./attachments.ts";
import { inputsOf, nextVersion, publish, verdictIn } from "./document-versions.ts";
import type { Body, Brief, Design, TeamDocument } from "./documents.ts";
import type { BuildInput } from "./input.ts";
import { section } from "./render.ts";
import type { BuildStart } from "./start.ts";
import type { BuildState, TeamTurn } from "./state.ts";
import { briefFromJson } from "./supplied-brief.ts";
import { readRoster, withCode } from "./teams/load.ts";
import { teamGiving } from "./teams/types.ts";

const QUESTION_CHARACTERS = 4000;

/** Where the build stood. It is stored in the run's input. */
export interface Carried {
  base: string | null;
  /** The attachments that hold its documents, oldest first. */
  documents: string[];
  /** Answers that no document holds yet. */
  answers: Exchange[];
  state: Pick<BuildState, "turns" | "waived" | "heard" | "failures" | "branch">;
}

/** An entry in the data of a question about the design. */
interface Direction {
  value: string;
  name: string;
  idea: string;
  mockup: string;
  screenshots?: string[];
}

export async function carryOnBuild<Input extends BuildInput>(input: Input, earlier: EarlierRun): Promise<Input> {
  const start = (await earlier.result("start")) as Pick<BuildStart, "base"> | undefined;
  if (!start) return input;
  const eventsOf = (type: string) => earlier.events.filter((event) => event.type === type);
  const lastDocument = eventsOf("document").at(-1)?.number ?? 0;
  const answers = earlier.answers.filter(({ event }) => event > lastDocument);
  const choices = answers.filter(({ question }) => question.kind === "inconclusive").map(choiceIn);
  const justWaived = choices.flatMap((choice) => choice?.match(/^waive (.+)/)?.[1]?.split(", ") ?? []);
  const state = {
    turns: eventsOf("turn").map(({ data }) => data as unknown as TeamTurn),
    waived: [...new Set([...eventsOf("waived").flatMap(({ data }) => data.checks as string[]), ...justWaived])],
    heard: lastHeard(earlier.events),
    failures: choices.includes("stop") ? ["You stopped the build."] : [],
    branch: (earlier.fields.branch as string | null) ?? undefined,
  };
  const documents = [...new Set(eventsOf("document").map(({ data }) => String(data.attachment)))];
  return { ...input, carried: { base: start.base, documents, answers, state } };
}

/** The start of a build that was carried on. */
export async function reopenBuild(run: Run, carried: Carried, settings: Settings): Promise<BuildStart> {
  const roster = readRoster(settings);
  const { teams } = withCode(roster);
  const stored = await Promise.all(carried.documents.map((name) => readJson<TeamDocument>(run, name)));
  // An earlier version's verdict is made stale, so that today's gates judge the commit.
  const documents = stored.flatMap((it) => it ?? []).map((it) => (verdictIn(it, teams) ? { ...it, madeFrom: {} } : it));
  const start = { roster, base: carried.base, documents };
  function add(kind: string, body: Body, team: string, madeFrom: TeamDocument["madeFrom"]): TeamDocument {
    const document = publish(run, { kind, version: nextVersion(documents, kind), team, madeFrom, body }, teams);
    documents.push(document);
    return document;
  }

  const last = carried.answers.at(-1);
  const brief = last && approvedBrief(last);
  const author = teamGiving(teams, "brief");
  if (brief && author)
    return { ...start, approved: add("brief", brief, author.name, inputsOf(documents, teams, author)) };
  const design = last && (await pickedDesign(run, last));
  // Made from no brief, it is stale, so its team finishes it without offering directions again.
  if (design) add("design", design, "user", {});
  return start;
}

/** For every team, so that an answer is not lost when its question is not asked again. */
export function earlierAnswers({ carried }: BuildInput): string {
  const quoted = (carried?.answers ?? []).map(({ question, answer }) =>
    paragraphs(`Asked:\n${trimMiddle(question.text, QUESTION_CHARACTERS).replace(/^/gm, "> ")}`, `Answered: ${answer}`),
  );
  return section("What the user has already answered in this build", paragraphs(...quoted));
}

/** The recipe that the user has just approved, so that they are not asked about it again. */
export function recipeApprovedEarlier({ carried }: BuildInput): Recipe | undefined {
  const last = carried?.answers.at(-1);
  return last?.question.kind === "recipe" && isApproval(last)
    ? Recipe.safeParse(last.question.data?.recipe).data
    : undefined;
}

function isApproval({ question, answer }: Pick<Exchange, "question" | "answer">): boolean {
  const read = plainAnswer(answer.trim(), question, { yes: "approve" });
  return read?.choice === "approve" && !read.words;
}

const choiceIn = ({ question, answer }: Exchange) => plainAnswer(answer.trim(), question)?.choice;

/** Messages from before the step that gave the last reply have been read. */
function lastHeard(events: RunEvent[]): number {
  const reply = events.findLast(({ type }) => type === "conductor.reply")?.number ?? 0;
  return events.findLast(({ type, number }) => type === "node.started" && number < reply)?.number ?? 0;
}

function approvedBrief({ question, answer }: Exchange): Brief | undefined {
  if (question.kind !== "brief") return undefined;
  return isApproval({ question, answer }) ? (question.data?.brief as Brief) : briefFromJson(answer);
}

async function pickedDesign(run: Run, { question, answer }: Exchange): Promise<Design | undefined> {
  if (question.kind !== "design") return undefined;
  const read = plainAnswer(answer.trim(), question, { yes: question.recommended });
  const directions = question.data?.directions as Direction[];
  const picked = directions.find(({ value }) => value === read?.choice);
  const file = picked && (await run.attachment(picked.mockup));
  if (!picked || !file) return undefined;
  return {
    direction: picked.name,
    summary: paragraphs(picked.idea, section("Changes that the user asked for", read?.words)),
    html: Buffer.from(file.content).toString(),
    mockup: picked.mockup,
    screenshots: picked.screenshots ?? [],
    openPoints: [],
  };
}
