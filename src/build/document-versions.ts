// Which version of each document counts, and how documents are kept with a run.
import type { Run } from "../engine/types.ts";
import { attachJson, readSeries } from "./attachments.ts";
import type { Bodies, Body, CheckSummary, Idea, TeamDocument } from "./documents.ts";
import { renderIdea } from "./render.ts";
import { givesVerdict, type Team, teamGiving } from "./teams/types.ts";

export function latest(documents: TeamDocument[], kind: string): TeamDocument | undefined {
  return documents.findLast((document) => document.kind === kind);
}

export function bodyOf<Kind extends keyof Bodies>(documents: TeamDocument[], kind: Kind): Bodies[Kind] | undefined {
  return latest(documents, kind)?.body as Bodies[Kind] | undefined;
}

export function nextVersion(documents: TeamDocument[], kind: string): number {
  return (latest(documents, kind)?.version ?? 0) + 1;
}

/** The latest document of a kind, unless something that it was made from, or should have been, has changed since. */
export function fresh(documents: TeamDocument[], teams: Team[], kind: string): TeamDocument | undefined {
  const document = latest(documents, kind);
  const team = teamGiving(teams, kind);
  if (!document || !team || team.code.document.neverStale) return document;
  const now = inputsOf(documents, teams, team);
  const unchanged = [...team.takes, ...team.uses].every((input) => now[input] === document.madeFrom[input]);
  return unchanged ? document : undefined;
}

/** The versions of the fresh documents that a team would work from. */
export function inputsOf(documents: TeamDocument[], teams: Team[], { takes, uses }: Team): TeamDocument["madeFrom"] {
  const inputs = [...takes, ...uses].flatMap((kind) => fresh(documents, teams, kind) ?? []);
  return Object.fromEntries(inputs.map(({ kind, version }) => [kind, version]));
}

/** Whether one kind of document is made from another, at any remove. */
export function dependsOn(teams: Team[], kind: string, other: string, seen = new Set<string>()): boolean {
  const team = teamGiving(teams, kind);
  // A document that never goes stale does not pass its inputs' changes on.
  if (!team || team.code.document.neverStale || seen.has(kind)) return false;
  seen.add(kind);
  return [...team.takes, ...team.uses].some((input) => input === other || dependsOn(teams, input, other, seen));
}

/** The answer to the request as it now stands. */
export function currentAnswer(documents: TeamDocument[]): string | undefined {
  const isCurrent = latest(documents, "answer")?.madeFrom.idea === latest(documents, "idea")?.version;
  return isCurrent ? bodyOf(documents, "answer")?.text : undefined;
}

/** The idea and an answer are the kinds that no manifest names. */
export function renderDocument({ kind, body }: TeamDocument, teams: Team[]): string {
  return teamGiving(teams, kind)?.code.document.render(body) ?? renderIdea(body as Idea);
}

/** The body of a document that went through the `verdict` gate. */
export function verdictIn({ kind, body }: TeamDocument, teams: Team[]): CheckSummary | undefined {
  const team = teamGiving(teams, kind);
  return team && givesVerdict(team) ? (body as CheckSummary) : undefined;
}

export function firstVersion(kind: string, body: Body, madeFrom: TeamDocument["madeFrom"] = {}): TeamDocument {
  return { kind, version: 1, team: "user", madeFrom, body };
}

const fileOf = (kind: string, version: number): string => `documents/${kind}-${version}`;

/** Keeps a document with the run, as JSON and as Markdown, and announces it. Call it inside a step. */
export function publish(run: Run, document: TeamDocument, teams: Team[]): TeamDocument {
  const { body: _, ...about } = document;
  const file = fileOf(about.kind, about.version);
  attachJson(run, `${file}.json`, document);
  run.attach({ name: `${file}.md`, mediaType: "text/markdown", content: Buffer.from(renderDocument(document, teams)) });
  const { verdict, checks } = verdictIn(document, teams) ?? {};
  const inconclusive = checks?.filter(({ status }) => status === "inconclusive").map(({ name }) => name);
  const message = `Stored the ${about.kind} document, version ${about.version}${verdict ? `: ${verdict}` : ""}`;
  run.emit("document", message, { ...about, verdict, inconclusive, attachment: `${file}.json` });
  return document;
}

/** The last version of a document that an earlier run holds. */
export async function publishedBy(
  run: Pick<Run, "attachment">,
  runId: string,
  kind: string,
): Promise<TeamDocument | undefined> {
  return (await readSeries<TeamDocument>(run, (version) => `${fileOf(kind, version)}.json`, runId)).at(-1);
}
