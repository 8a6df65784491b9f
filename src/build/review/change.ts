// The change under review: how reviewers are shown it, and where in it a finding lies.
import { posix } from "node:path";
import parseDiff from "parse-diff";
import { asData, trimMiddle } from "../../agents/guard.ts";
import { inBatches, sum } from "../../lists.ts";
import { oneLine, paragraphs } from "../../text.ts";
import { suitesOf } from "../../workspace/recipe/parts.ts";
import type { Recipe } from "../../workspace/recipe/schema.ts";
import type { Workspace } from "../../workspace/types.ts";
import type { Finding } from "../documents.ts";
import { looksLikeProse } from "../gates/unseen.ts";
import { section } from "../render.ts";
import { type FilePiece, fitted, piecesOf, withGaps } from "../tools/excerpts.ts";
import { maskedDiff, maskedText } from "../tools/masks.ts";
import { isGenerated, roomFor } from "../tools/overview.ts";
import type { ReviewJob } from "./job.ts";

const PART_CHARACTERS = 60_000;
const SOURCE_CHARACTERS = 24_000;
const LINES_AROUND_HUNK = 20;
const NOTE_CHARACTERS = 6000;
const EXAMPLE_CHARACTERS = 1500;
const MOST_FILES_LISTED = 300;
const MOST_TEST_FILES_LISTED = 30;

/** A repository's notes for agents, which a branch could rewrite to steer its own review. */
export const isAgentNote = (path: string): boolean => /(^|\/)(agents|claude|contributing)\.md$/i.test(path);

function pathOf(patch: string): string {
  const [file] = parseDiff(patch.split("\n@@", 1)[0] ?? "");
  return (file?.deleted ? file.from : file?.to) ?? "";
}

/** A patch for each file, less lock files and the like. */
export function readablePatches(diff: string): string[] {
  return diff.split(/^(?=diff --git )/m).filter((patch) => patch && !isGenerated(pathOf(patch)));
}

/** The whole diff, in parts that one reviewer can read. Credentials are masked before a cut could halve one. */
export async function diffInParts(job: ReviewJob, room = roomFor(job, PART_CHARACTERS)): Promise<string[]> {
  const paths = job.changes.map(({ path }) => path).filter((path) => !isGenerated(path));
  const patches = readablePatches(await maskedDiff(job.workspace.files, paths, job.diff));
  const pieces = patches.flatMap((patch) => {
    const heading = patch.slice(0, patch.indexOf("\n") + 1);
    const cuts: string[] = [];
    for (let start = 0; start < patch.length; ) {
      const lineEnd = patch.lastIndexOf("\n", start + room) + 1;
      const end = patch.length - start <= room || lineEnd <= start ? start + room : lineEnd;
      cuts.push((start > 0 ? `${heading}[continued]\n` : "") + patch.slice(start, end));
      start = end;
    }
    return cuts;
  });
  return inBatches(pieces, (batch) => sum(batch.map(({ length }) => length)) <= room).map((batch) => batch.join(""));
}

export function describeIntent({ input, intent }: Pick<ReviewJob, "input" | "intent">): string {
  if (input.brief) return section("The brief", intent);
  const said = intent
    ? asData("commit messages", intent)
    : "There is none. Judge the change by what it plainly attempts.";
  return section("The brief, from the branch's commits", said);
}

export function describeFiles({ changes }: Pick<ReviewJob, "changes">): string {
  const lines = changes.slice(0, MOST_FILES_LISTED).map(({ path, status }) => `${status} ${path}`);
  return section("Changed files", asData("git", lines.join("\n")));
}

/** The base's notes for agents, and the files that a part of the diff edits, as far as they fit. */
export async function describeSurroundings(job: ReviewJob, part: string): Promise<string> {
  const { workspace, base, commit, changes, isTest } = job;
  const notePaths = (await workspace.listAt(base)).filter((path) => isAgentNote(path) && !path.includes("/"));
  const notes = [...(await workspace.readAllAt(base, notePaths))].map(([path, text]) =>
    asData(path, trimMiddle(maskedText(path, text), NOTE_CHARACTERS)),
  );
  const inPart = new Map(readablePatches(part).map((patch) => [pathOf(patch), patch]));
  const edited = changes
    .filter(({ path, status }) => status === "modified" && inPart.has(path) && !isTest(path) && !looksLikeProse(path))
    .map(({ path }) => path);
  let room = roomFor(job, SOURCE_CHARACTERS);
  const texts = [...(await workspace.readAllAt(commit, edited))].filter(([, text]) => !text.includes("\0"));
  // The shortest come first, so that the long ones share what is left.
  texts.sort(([, one], [, other]) => one.length - other.length);
  const sources = texts.flatMap(([path, text], index) => {
    const whole = maskedText(path, text);
    const share = room / (texts.length - index);
    const shown = whole.length <= share ? whole : aroundHunks(path, whole, inPart.get(path) ?? "", share);
    room -= shown.length;
    return shown ? asData(path, shown) : [];
  });
  return paragraphs(
    section("The project's notes for contributors, from the base", paragraphs(...notes)),
    section("Edited files as the branch has them, whole unless they say so", paragraphs(...sources)),
  );
}

/** Of a long file: the pieces that a patch edits, and then their neighbours, which hold the rest of each function. */
function aroundHunks(path: string, whole: string, patch: string, characters: number): string {
  const hunks = parseDiff(patch).flatMap(({ chunks }) => chunks);
  const distance = ({ firstLine, lastLine }: FilePiece) =>
    Math.min(
      ...hunks.map(({ newStart, newLines }) => Math.max(0, firstLine - newStart - newLines, newStart - lastLine)),
    );
  const near = piecesOf(path, whole)
    .filter((piece) => distance(piece) <= LINES_AROUND_HUNK)
    .sort((one, other) => distance(one) - distance(other));
  const chosen = fitted(near, characters).get(path);
  return chosen ? withGaps(chosen, whole) : "";
}

/** Where the project keeps its tests and how one begins, so that a proof can be written without a look-up. */
export async function describeTestLayout({ workspace, base, baseline, recipe, changes, isTest }: ReviewJob) {
  const folders = new Set(changes.map(({ path }) => posix.dirname(path)));
  const ran = new Set(baseline.tests.map(({ file }) => file));
  const rank = (path: string) => Number(ran.has(path)) * 2 + Number(folders.has(posix.dirname(path)));
  const tests = (await workspace.listAt(base)).filter(isTest).sort((one, other) => rank(other) - rank(one));
  const [example] = tests;
  const text = example && maskedText(example, (await workspace.readAt(base, example)) ?? "");
  return section(
    "The project's tests",
    paragraphs(
      asData("recipe", testCommands(recipe)),
      asData("test files", tests.slice(0, MOST_TEST_FILES_LISTED).join("\n")),
      example && text && asData(`the start of ${example}`, text.slice(0, EXAMPLE_CHARACTERS)),
    ),
  );
}

function testCommands(recipe: Recipe): string {
  return suitesOf(recipe)
    .map(({ folder, test }) => (folder === "." ? test.command : `in ${folder}: ${test.command}`))
    .join("\n");
}

export type CodePlace = Pick<Finding, "file" | "line">;

/**
 * Finds a line that an agent quoted, since agents miscount. A line of the change comes first, and one that the change
 * removes gives the place where it was.
 */
export async function locate(
  { workspace, commit, diff }: { workspace: Pick<Workspace, "readAt">; commit: string; diff: string },
  path = "",
  quoted = "",
): Promise<CodePlace> {
  const file = posix.normalize(path);
  const patch = parseDiff(diff).find(({ from, to }) => to === file || from === file);
  const text = await workspace.readAt(commit, file);
  if (text === undefined) return patch ? { file } : {};

  const changed = (patch?.chunks ?? []).flatMap(({ changes, newStart }) => {
    let next = newStart;
    return changes.flatMap(({ type, content }) => {
      if (content.startsWith("\\")) return [];
      const line = type === "del" ? next : next++;
      return { line, type, text: oneLine(content.slice(1)) };
    });
  });
  const whole = text.replace(/\n$/, "").split("\n");
  const lines = [
    ...changed.filter(({ type }) => type !== "normal"),
    ...changed,
    ...whole.map((each, index) => ({ line: index + 1, text: oneLine(each) })),
  ];
  const first = oneLine(quoted.trim().split("\n", 1)[0] ?? "");
  const wanted = [first, oneLine(first.replace(/^[+-]/, ""))].filter(Boolean);
  const found =
    lines.find((each) => wanted.includes(each.text)) ??
    lines.find((each) => wanted.some((words) => each.text.includes(words)));
  return found ? { file, line: Math.max(1, Math.min(found.line, whole.length)) } : { file };
}
