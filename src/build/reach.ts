// What a change can affect, worked out by code from its diff. A model can add to the checks that this calls for, and
// never take one away.
import { wordList } from "../text.ts";
import { dependencyMatcher } from "../workspace/recipe/dependencies.ts";
import { formatsOf } from "../workspace/recipe/parts.ts";
import { testFileMatcher } from "../workspace/tests/files.ts";
import { baseOf } from "./checks/subject.ts";
import { fitsLightPath } from "./gates/reviews.ts";
import { isPipeline, seenChanges } from "./gates/unseen.ts";
import { approvedRecipe } from "./recipe/recipe.ts";
import type { TeamContext } from "./teams/types.ts";

export interface Reach {
  /** Anything that runs. False for documentation and comments alone. */
  behaviour: boolean;
  /** Files of text, such as translations. */
  wording: boolean;
  styles: boolean;
  /** There is a mockup to hold the change to. */
  design: boolean;
  /** Controls that a script drives, or that have a role of their own. Axe alone cannot judge those. */
  controls: boolean;
  /** The changed files deal in something that an attacker could turn to use. */
  attackSurface: boolean;
  /** Headers, cookies, sessions or settings. */
  configuration: boolean;
  /** Manifests, lock files or pipelines. */
  supplyChain: boolean;
}

export const NOTHING_RUNS = "The diff changes nothing that the product runs.";

/** One changed file: its whole text afterwards, and the lines that the diff adds or removes. */
export interface ChangedSource {
  path: string;
  text: string;
  lines: string;
}

/** Matches where a word or a part of an identifier starts with one of these. They err towards running a check. */
function startingWith(stems: string): { test(text: string): boolean } {
  const pattern = new RegExp(`(?<![a-z])(${wordList(stems).join("|")})`, "i");
  return { test: (text) => pattern.test(text) || pattern.test(text.replace(/(?<=[a-z])(?=[A-Z])/g, " ")) };
}

const SENSITIVE = startingWith(String.raw`
  exec spawn system popen subprocess process shell command eval function\( vm\b reflect unsafe ctypes alloc memcpy strcpy
  sql query cursor database file path open fs\b os\b dir zip tar\b url uri http socket fetch request redirect
  regex re\. pickle marshal unmarshal serial deserial yaml xml proto\b prototype __proto__ merge setattr getattr
  crypt hash hmac sign(?!ed|s?\b) random token secret passw auth permi admin owner session cookie
  escape unescape sanit html template`);
const CONFIGURATION = startingWith(
  "header cookie session cors csrf origin middleware static debug config setting secur helmet environ env\\b",
);
const CONTROLS = /\bon[A-Z]?[a-z]+\s*=|[@:]click|addEventListener|tab[iI]ndex|\brole\s*=|aria-|<(dialog|script|canvas)/;
/** These name a part of the page or a field, and make no control. */
const LABELLING = /\brole\s*=\s*["'](search|navigation|main|banner|contentinfo|region|form)["']|aria-label(ledby)?\b/g;
const STYLES = /\.(s?css|sass|less)$/i;
const INLINE_STYLE = /<style|\bstyle\s*[=.]|styled[.(]/;
const MARKUP = /<\/[a-z][\w-]*>|<(input|img|br|hr)\b|createElement/;
const REGEX_LITERAL = /[=(,:]\s*\/(?![/*\s])(\\.|[^/\\\n])+\/[a-z]*\s*[.,;)]/;
const TEXT_FILE = /\.(po|properties|txt|md|json|ya?ml|strings|ftl|tmpl|tpl|twig|mustache|pug|haml)$/i;
const SOURCE_FILE = /\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|swift|cs|php|ex|s?css|sass|less)$/i;

export function reachOf(sources: ChangedSource[]): Omit<Reach, "behaviour" | "design" | "supplyChain"> {
  const some = (holds: (source: ChangedSource) => boolean) => sources.some(holds);
  const isSensitive = (text: string) => SENSITIVE.test(text) || MARKUP.test(text) || REGEX_LITERAL.test(text);
  return {
    wording: some(({ path }) => TEXT_FILE.test(path)),
    styles: some(({ path, lines }) => STYLES.test(path) || INLINE_STYLE.test(lines)),
    controls: some(({ lines }) => CONTROLS.test(lines.replace(LABELLING, ""))),
    // The whole file counts, since one changed line can undo a guard on a call that is far from it.
    attackSurface: some(
      ({ path, text, lines }) => !SOURCE_FILE.test(path) || isSensitive(`${path}\n${text}\n${lines}`),
    ),
    configuration: some(({ path, lines }) => CONFIGURATION.test(`${path}\n${lines}`)),
  };
}

/** The reach of a small change, or of one that no test can see. Any other gets every check, and this is undefined. */
export async function limitedReach(context: TeamContext): Promise<Reach | undefined> {
  const { workspace, documents, input } = context;
  const { brief, feature } = documents;
  const base = baseOf(context);
  if (!feature || !base || input.target) return undefined;
  const { recipe } = await approvedRecipe(context);
  const { commit } = feature;
  const all = (await workspace.changedFiles(base, commit)).map(({ path }) => path);
  const seen = (await seenChanges({ workspace, recipe }, base, commit)).map(({ path }) => path);
  const isTest = testFileMatcher(formatsOf(recipe));
  const code = seen.filter((path) => !isTest(path));

  // The brief's size is a model's guess, made before the work.
  const isSmall = brief?.size === "small" && code.length > 0 && fitsLightPath(await workspace.diff(base, commit, code));
  if (all.length === 0 || (seen.length > 0 && !isSmall)) return undefined;
  const sources = await Promise.all(
    code.map(async (path) => ({
      path,
      text: (await workspace.readAt(commit, path)) ?? "",
      lines: changedLines(await workspace.diff(base, commit, [path])),
    })),
  );
  const reach = reachOf(sources);
  return {
    ...reach,
    behaviour: seen.length > 0,
    design: Boolean(documents.design),
    attackSurface: reach.attackSurface || (seen.length > 0 && Boolean(feature.exposure)),
    supplyChain: all.some(dependencyMatcher(recipe)) || all.some(isPipeline),
  };
}

function changedLines(patch: string): string {
  const hunks = patch.slice(Math.max(0, patch.indexOf("\n@@")));
  return (hunks.match(/(?<=^[+-]).*/gm) ?? []).join("\n");
}
