// No test can fail first for a change to documentation or comments. Code tells such a change from its diff, so no
// model's word opens this weaker gate.
import { posix } from "node:path";
import { wordList } from "../../text.ts";
import { startsApp } from "../../workspace/recipe/parts.ts";
import type { Recipe } from "../../workspace/recipe/schema.ts";
import { isProjectFile } from "../../workspace/tests/configuration.ts";
import { looksLikeTest, pathMatcher } from "../../workspace/tests/files.ts";
import type { FileChange, Workspace } from "../../workspace/types.ts";
import { type Objection, objectTo } from "./objections.ts";
import { newFailures, nothingLostGate, type TestResults, unusable } from "./tests.ts";

const PROSE = /\.(md|markdown|rst|adoc)$/i;
const NAMED_AS_PROSE =
  /^(readme|changelog|changes|history|news|contributing|authors|notice|licen[cs]e|copying)(\.(md|markdown|rst|adoc|txt))?$/i;
const IN_MANUAL = /^docs?\/.*\.(md|markdown|rst|adoc|txt|png|jpe?g|gif|webp)$/i;

export const isPipeline = pathMatcher(
  wordList("/.github/workflows/*.yml /.github/workflows/*.yaml /.gitlab-ci.yml /.circleci/config.yml /.travis.yml"),
);
const isHousekeeping = pathMatcher(
  wordList(`.editorconfig .gitignore /.mailmap CODEOWNERS /.github/*.md /.github/ISSUE_TEMPLATE/*.md
    /.github/ISSUE_TEMPLATE/*.yml /.github/dependabot.yml /.github/FUNDING.yml`),
);

/** Good enough to decide what an agent is shown first, and for no gate. */
export const looksLikeProse = (path: string): boolean => PROSE.test(path) || NAMED_AS_PROSE.test(posix.basename(path));

/** An app may serve Markdown from its own folders, and a test can see that. */
export function isDocumentation(path: string, recipe: Recipe): boolean {
  if (isProjectFile(path, recipe) || looksLikeTest(path)) return false;
  if (NAMED_AS_PROSE.test(posix.basename(path)) || IN_MANUAL.test(path)) return true;
  return PROSE.test(path) && !(startsApp(recipe) && path.includes("/"));
}

/** Whether no test could see any change to this file. */
export function isUnseenFile(path: string, recipe: Recipe): boolean {
  return isDocumentation(path, recipe) || isPipeline(path) || isHousekeeping(path);
}

/** The changes between two revisions that a test could see. */
export async function seenChanges(
  { workspace, recipe }: { workspace: Pick<Workspace, "changedFiles" | "readAt">; recipe: Recipe },
  from: string | null,
  to: string,
): Promise<FileChange[]> {
  const seen: FileChange[] = [];
  for (const change of await workspace.changedFiles(from, to)) {
    const { path, status } = change;
    if (isUnseenFile(path, recipe)) continue;
    const isEdit = from && status === "modified" && syntaxOf(path);
    const [before, after] = isEdit ? [await workspace.readAt(from, path), await workspace.readAt(to, path)] : [];
    if (!before || !after || !differOnlyInComments(path, before, after)) seen.push(change);
  }
  return seen;
}

/** The gate for such a change: the suite is no worse. A project that has no tests needs none for it. */
export function noWorseGate(start: TestResults, now: TestResults): Objection[] {
  if (now.outcome === "broken") return start.outcome === "broken" ? [] : [unusable(now)];
  return [
    ...objectTo(newFailures(start, now), "These tests fail."),
    ...nothingLostGate({ start, red: now, retired: [], refactoring: false }),
  ];
}

// Each pattern matches a comment that has its lines to itself, as `comment`, or else a string that may span lines, so
// that nothing inside one is taken for a comment.
const QUOTED = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const SLASHES = new RegExp(
  String.raw`(?<comment>^[ \t]*(?://.*|/\*(?:(?!\*/)[^])*\*/[ \t]*$))|//.*|"""[^]*?"""|\x60(?:\\[^]|[^\x60\\])*\x60|${QUOTED}`,
  "gm",
);
const RUST = /(?<comment>^[ \t]*\/\/.*)|\/\/.*|r(#*)"[\s\S]*?"\2|'\\?"'|"(?:\\[\s\S]|[^"\\])*"/gm;
const FILE_HEAD = String.raw`(?<![^])(?:^[ \t]*(?:#.*)?\r?\n)*`;
const DEFINITION = String.raw`^[ \t]*(?:def|class|async def|\)).*:[ \t]*\r?\n`;
const DOCSTRING = String.raw`^(?=[ \t]*r?""")(?<=${FILE_HEAD}|${DEFINITION})[ \t]*r?"""(?:(?!""")[^])*"""[ \t]*$`;
const PYTHON = new RegExp(String.raw`(?<comment>^[ \t]*#.*|${DOCSTRING})|#.*|"""[^]*?"""|'''[^]*?'''|${QUOTED}`, "gm");
/** Comments that a compiler, a bundler or a checker obeys. */
const DIRECTIVE =
  /^\s*(#!|\/\/[a-z]+:|\/\/(export|line) |\/\/ \+build|\/\/\/ ?<|\/[/*] ?[#@!])|coding[:=]|#(include|cgo)|@jsx|webpack[A-Z]|__PURE__/;

function syntaxOf(path: string): RegExp | undefined {
  if (/\.([cm]?[jt]s|go|java|kt|swift)$/.test(path)) return SLASHES;
  if (path.endsWith(".rs")) return RUST;
  return path.endsWith(".py") ? PYTHON : undefined;
}

export function differOnlyInComments(path: string, before: string, after: string): boolean {
  const syntax = syntaxOf(path);
  // The comment above this import is C.
  if (!syntax || before === after || after.includes('import "C"')) return false;
  const code = (text: string) =>
    text
      .replace(syntax, (match, comment) => (comment && !DIRECTIVE.test(match) ? "\0" : match))
      .replace(/^\0\r?\n?/gm, "");
  return code(before) === code(after);
}
