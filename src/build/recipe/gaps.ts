// What code holds against a recipe, from what it saw the recipe do. Each objection says how it can be met.
import { posix } from "node:path";
import { paragraphs, plural } from "../../text.ts";
import { unnamed } from "../../workspace/browser/assets.ts";
import { suitesOf } from "../../workspace/recipe/parts.ts";
import type { Recipe } from "../../workspace/recipe/schema.ts";
import { pathMatcher } from "../../workspace/tests/files.ts";
import type { CheckRun, TestCase, TestRun, Workspace } from "../../workspace/types.ts";
import { listTests } from "../gates/objections.ts";
import { failures } from "../gates/tests.ts";
import type { AppVisit } from "./visit.ts";

const MOST_FILES_NAMED = 60;
const NOT_A_COMMAND = [126, 127];
const MANAGERS: Record<string, string> = {
  "uv.lock": "uv",
  "poetry.lock": "poetry",
  "pnpm-lock.yaml": "pnpm",
  "yarn.lock": "yarn",
  "bun.lock": "bun",
  "bun.lockb": "bun",
};
const FROZEN = /\bnpm ci\b|--(frozen(-lockfile)?|locked|immutable)(?![\w=-])/;
const TEMPLATE = /\.(html?|[jt]sx|vue|svelte|erb|ejs|hbs|njk|jinja2?|pug|haml|slim|tmpl)$/;

const isLeftOut = ({ leftOut }: Recipe) => pathMatcher(leftOut.map(({ files }) => files));

/** Why the test run says nothing at all. */
export function testFailure(recipe: Recipe, run: TestRun, uncounted: string[]): string | undefined {
  const { outcome, problem, tests, output } = run;
  const [waiting] = uncounted.filter((path) => !isLeftOut(recipe)(path));
  if (outcome === "broken" && (waiting || tests.length > 0))
    return paragraphs(`The tests did not run: ${problem}`, output);
  // When no test loads at all, the cause is a missing dependency or variable, not old failures.
  if (tests.length > 0 && tests.every(({ unloaded }) => unloaded)) return paragraphs("No test file loads.", output);
  if (tests.length > 0 || !waiting) return undefined;
  return paragraphs(`The test command ran no test, though there is ${waiting}.`, output);
}

export function testGaps(recipe: Recipe, run: TestRun, uncounted: string[]): string[] {
  const unlisted = uncounted.filter((path) => !isLeftOut(recipe)(path));
  const unexplained = failures(run).filter(({ id }) => !recipe.knownFailures.some(({ test }) => id.includes(test)));
  const lacksRunner = run.tests.length === 0 && !suitesOf(recipe).some(({ test }) => test.toAdd);
  return [
    unlisted.length > 0 &&
      paragraphs(
        `No result came from ${plural(unlisted.length, "test file")}, such as ${unlisted[0]}. Each must run, or be under \`leftOut\`.`,
        unlisted.slice(0, MOST_FILES_NAMED).join("\n"),
      ),
    unexplained.length > 0 &&
      paragraphs(
        `${plural(unexplained.length, "test")} failed on the untouched repository. Set-up must mend that, or \`knownFailures\` give the cause.`,
        listTests(withoutRepeats(unexplained)),
        unexplained.some(({ message, unloaded }) => !message || unloaded) && run.output.slice(-1500),
      ),
    lacksRunner && run.outcome !== "no-tests" && paragraphs(`The tests did not run: ${run.problem}`, run.output),
    lacksRunner &&
      "No test ran. If there is none yet, `toAdd` must say what the first build adds, or that it needs nothing.",
  ].filter((gap) => gap !== false);
}

/** One cause often fails many tests, or one test in several parts. */
function withoutRepeats(tests: TestCase[]): TestCase[] {
  const gist = ({ message }: TestCase) => message?.replace(/^\s+at .*/gm, "").trim();
  const firsts = new Map(tests.toReversed().map((test) => [gist(test), test]));
  const isFirst = (test: TestCase) => !test.message || firsts.get(gist(test)) === test;
  const repeats = tests.filter((test) => !isFirst(test));
  return [
    ...tests.filter(isFirst),
    ...repeats.map((test) => ({ ...test, message: `The same message as ${firsts.get(gist(test))?.id}` })),
  ];
}

export function checkGaps({ checks }: Recipe, runs: CheckRun[]): string[] {
  return checks.flatMap(({ name, failsBecause }, index) => {
    const { exitCode = null, output } = runs[index] ?? {};
    const hasRun = exitCode !== null && !NOT_A_COMMAND.includes(exitCode);
    if (exitCode === 0 || (hasRun && failsBecause)) return [];
    const advice = hasRun ? "fails. Set-up must mend that, or `failsBecause` give the cause." : "did not run.";
    return paragraphs(`The check ${name} ${advice}`, output);
  });
}

export function lockFileGaps(recipe: Recipe, paths: string[]): string[] {
  const setup = recipe.setup.join("\n");
  const words = new Set(setup.split(/\W+/));
  const folders = [".", ...recipe.parts.map(({ folder }) => posix.join(folder, "."))];
  const unused = paths.filter((path) => {
    const manager = Object.entries(MANAGERS).find(([name]) => name === posix.basename(path))?.[1];
    return manager && folders.includes(posix.dirname(path)) && !words.has(manager) && !isLeftOut(recipe)(path);
  });
  const frozen = FROZEN.exec(setup)?.[0];
  return [
    ...unused.map(
      (path) => `Set-up does not install from ${path}. Use its package manager, or list it under \`leftOut\`.`,
    ),
    ...(frozen
      ? [`With \`${frozen}\`, no build could add a dependency. The plain install honours the lock file too.`]
      : []),
  ];
}

export async function appGaps(workspace: Workspace, recipe: Recipe, visit: AppVisit): Promise<string[]> {
  const { seed, sample, noSignIn, assets } = recipe;
  const canSignIn = seed?.signIn && new Set(seed.accounts.map(({ username }) => username)).size >= 2;
  const unlisted = unnamed(visit.unnamedAssets, assets);
  const fixedIn = seed && sample && (await templateHolding(workspace, sample.text));
  return [
    ...visit.problems,
    !canSignIn && !noSignIn && "An app needs two `seed.accounts` and `seed.signIn`, or `noSignIn` with the reason.",
    !sample && "An app needs a `sample`: a page, and data that it shows.",
    !!fixedIn && `The sample's text is written in ${fixedIn}, so it does not show that seeded data reaches a page.`,
    unlisted.length > 0 && `Pages load these from other sites. List them under \`assets\`:\n${unlisted.join("\n")}`,
  ].filter((gap) => gap !== false);
}

async function templateHolding(workspace: Workspace, text: string): Promise<string | undefined> {
  const templates = (await workspace.listAt(workspace.tree)).filter((path) => TEMPLATE.test(path));
  const texts = await workspace.readAllAt(workspace.tree, templates);
  return templates.find((path) => !/test|spec|seed|stories/i.test(path) && texts.get(path)?.includes(text));
}
