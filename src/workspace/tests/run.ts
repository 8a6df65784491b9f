import { existsSync } from "node:fs";
import { copyFile, readdir, rm } from "node:fs/promises";
import { isAbsolute, join, normalize, relative } from "node:path";
import { pathToFileURL } from "node:url";
import ignore from "ignore";
import { messageOf } from "../../errors.ts";
import { packagePath } from "../../package.ts";
import { readConfined } from "../boundary.ts";
import { type Commands, MigrationFailure } from "../commands.ts";
import { suitesOf, type TestedPart } from "../recipe/parts.ts";
import type { Recipe } from "../recipe/schema.ts";
import { CappedOutput } from "../sandbox/output.ts";
import { makeScratch, removeFolder } from "../scratch.ts";
import type { CommandResult, ExecOptions, TestCase, TestRun } from "../types.ts";
import type { ReportedTest } from "./reports.ts";
import { instrument, RUNNERS, type TestRunner } from "./runners.ts";

type SuiteResult = Omit<TestRun, "tree">;

const TEST_SECONDS = 900;
const REPORT_MEGABYTES = 64;
const MESSAGE_LENGTH = 2000;
const OUTCOMES: TestRun["outcome"][] = ["no-tests", "passed", "failed", "broken"];

export function brokenRun(problem: string, output: string): SuiteResult {
  return { outcome: "broken", problem, tests: [], exitCode: null, output, timedOut: false };
}

/** Runs the tests of every part, as one suite. */
export async function runSuites(commands: Commands, recipe: Recipe, options: ExecOptions): Promise<SuiteResult> {
  const results: SuiteResult[] = [];
  for (const suite of suitesOf(recipe)) {
    const result = await runSuite(commands, suite, options);
    const lacksRunner = suite.test.toAdd && result.outcome === "broken" && result.tests.length === 0;
    if (lacksRunner) results.push({ ...result, outcome: "no-tests", problem: undefined });
    else
      results.push({ ...result, problem: result.problem && [suite.name, result.problem].filter(Boolean).join(": ") });
  }
  // The worst comes last, since the end of the output is what an agent is shown.
  const ranked = results.toSorted((one, other) => OUTCOMES.indexOf(one.outcome) - OUTCOMES.indexOf(other.outcome));
  return {
    ...(ranked.at(-1) as SuiteResult),
    tests: results.flatMap(({ tests }) => tests),
    output: ranked.map(({ output }) => output).join("\n"),
  };
}

/** Runs one test command, and reads each test's result from the runner itself. */
async function runSuite(commands: Commands, suite: TestedPart, options: ExecOptions): Promise<SuiteResult> {
  const { test } = suite;
  const { root, scratch } = commands.place;
  const runner = RUNNERS[test.format];
  const folder = await makeScratch(scratch);
  const reporter = join(folder, "reporter.mjs");
  const env = { CONDUCTOR_REPORT: join(folder, "report"), CONDUCTOR_NODE_REPORTER: pathToFileURL(reporter).href };
  const limits = { timeoutSeconds: options.timeoutSeconds ?? TEST_SECONDS, outputLimit: REPORT_MEGABYTES * 2 ** 20 };
  const reportFiles = async () => (test.reports ? findFiles(root, suite.folder, test.reports) : []);

  const readResults = async (output: string): Promise<ReportedTest[]> => {
    if (runner.source === "output") return runner.read(output);
    const own = (await readdir(folder)).includes("report") ? [readConfined(folder, "report", REPORT_MEGABYTES)] : [];
    const others = (await reportFiles()).map((path) => readConfined(root, path, REPORT_MEGABYTES));
    return (await Promise.all([...own, ...others])).flatMap((bytes) => runner.read(String(bytes)));
  };
  try {
    if (test.format === "node") await copyFile(packagePath("dist/node-reporter.thread.js"), reporter);
    // A report from an earlier run, or one that an agent wrote, must not pass for this run's.
    for (const path of await reportFiles()) await rm(join(root, path));
    const result = await commands.withDatabases({ env, write: [folder], signal: options.signal }, (joined) =>
      commands.run(instrument(test.command, runner), { ...joined, folder: suite.folder }, limits),
    );
    const shown = { ...result, output: String(new CappedOutput().add(runner.plain?.(result.output) ?? result.output)) };
    return await readResults(result.output).then(
      (reported) => withOutcome(shown, identify(reported, commands, suite), runner),
      (error) => ({ ...brokenRun(`The test report cannot be read: ${messageOf(error).slice(0, 300)}`, ""), ...shown }),
    );
  } catch (error) {
    if (error instanceof MigrationFailure) {
      return brokenRun("The recipe's migrate command failed.", error.result.output);
    }
    throw error;
  } finally {
    await removeFolder(folder);
  }
}

/** Only a test that is seen to pass counts. An exit code of 0 alone proves nothing. */
function withOutcome(result: CommandResult, tests: TestCase[], runner: TestRunner): SuiteResult {
  const some = (status: TestCase["status"]) => tests.some((test) => test.status === status);
  const run = { ...result, tests };
  if (result.timedOut) return { ...run, outcome: "broken", problem: "The tests ran out of time." };
  if (some("failed")) return { ...run, outcome: "failed" };
  if (result.exitCode === 0) return { ...run, outcome: some("passed") ? "passed" : "no-tests" };
  if (tests.length === 0 && runner.empty?.test(result.output)) return { ...run, outcome: "no-tests" };
  return {
    ...run,
    outcome: "broken",
    problem: `The test command ended with code ${result.exitCode}, but no test failed.`,
  };
}

function identify(reported: ReportedTest[], commands: Commands, suite: TestedPart): TestCase[] {
  const seen = new Map<string, number>();
  // A runner names a file from where it runs, or from the top of its project.
  const fromRoot = (file: string) => {
    const isInPart =
      suite.folder !== "." && !isAbsolute(file) && existsSync(join(commands.place.root, suite.folder, file));
    return isInPart ? join(suite.folder, file) : normalize(commands.withoutRoot(file));
  };
  return reported.map(({ names, status, ...details }) => {
    const file = details.file && fromRoot(details.file);
    const name = commands.withoutRoot([suite.name, file, ...names].filter(Boolean).join(" > "));
    const count = (seen.get(name) ?? 0) + 1;
    seen.set(name, count);
    const message = status === "failed" && details.message && commands.withoutRoot(details.message).trim();
    return {
      id: count === 1 ? name : `${name} (${count})`,
      status,
      ...(file && { file }),
      ...((details.unloaded || names.length === 0) && { unloaded: true }),
      ...(message && { message: String(new CappedOutput(MESSAGE_LENGTH).add(message)) }),
    };
  });
}

/** Regular files that match, from the root or from the part's folder, ignored or not. Links are not followed. */
async function findFiles(root: string, partFolder: string, pattern: string): Promise<string[]> {
  const wanted = ignore({ allowRelativePaths: true }).add(pattern);
  const inPart = (path: string) => relative(partFolder, path);
  const isWanted = (path: string) =>
    wanted.ignores(path) || (!inPart(path).startsWith("..") && wanted.ignores(inPart(path)));
  const found: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && ![".venv", "node_modules"].includes(entry.name)) folders.push(path);
      if (entry.isFile() && path.endsWith(".xml") && isWanted(path)) found.push(path);
    }
  }
  return found.sort();
}
