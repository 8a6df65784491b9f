import { maskCredentials } from "../../credentials/mask.ts";
import { commandHint } from "../../package.ts";
import type { Settings } from "../../settings.ts";
import { oneLine, paragraphs } from "../../text.ts";
import type { Filing, Problem } from "../../workspace/github/issues.ts";
import { findRemote, mayFileIn } from "../../workspace/github/remote.ts";
import type { Note } from "../documents.ts";
import type { BuildInput } from "../input.ts";
import { section } from "../render.ts";

/** `filing` is absent where filing is not allowed. */
type FiledNote = Note & { filing?: Filing };

/** Files a run's notes, if the user has allowed that for the repository. */
export async function fileNotes(
  noted: Note[],
  { repo, target }: Pick<BuildInput, "repo" | "target">,
  settings: Settings,
  signal?: AbortSignal,
): Promise<FiledNote[]> {
  const notes = distinct(noted);
  const remote = notes.length > 0 && !target ? await findRemote(repo, settings) : undefined;
  if (!remote || !mayFileIn(remote, settings)) return notes;
  const { fileProblems } = await import("../../workspace/github/issues.ts");
  const filings = await fileProblems(notes.map(toProblem), remote, settings, signal);
  return notes.map((note, index) => ({ ...note, filing: filings[index] }));
}

/** A problem that any agent took for a vulnerability is one. */
function distinct(notes: Note[]): Note[] {
  const kept = new Map<string, Note>();
  for (const note of notes) {
    const key = `${note.title.toLowerCase()}\n${note.file ?? ""}`;
    if (!kept.has(key) || isSensitive(note)) kept.set(key, note);
  }
  return [...kept.values()];
}

const isSensitive = ({ kind, by }: Note) => kind === "security" || by.includes("security");
const toProblem = (note: Note): Problem => ({ ...note, sensitive: isSensitive(note) });

export const awaitsFiling = ({ filing }: FiledNote): boolean => !filing || filing.status === "not filed";

/** The summary's section, with the command that files the rest later. */
export function describeNotes(notes: FiledNote[], runId: string): string {
  const command = commandHint(`issues ${runId}${notes.some(({ filing }) => filing) ? "" : " --allow"}`);
  return paragraphs(
    section("Noticed, and out of scope", notes.map(describeNote)),
    notes.some(awaitsFiling) && `To file these as GitHub issues: \`${command}\``,
  );
}

export function describeNote({ title, kind, file, detail, by, filing }: FiledNote): string {
  const fate = filing && ` (${filing.status}: ${"url" in filing ? filing.url : filing.reason})`;
  const about = [kind, file, by].filter(Boolean).join(", ");
  return oneLine(maskCredentials(`**${title}** (${about}): ${detail}${fate ?? ""}`));
}
