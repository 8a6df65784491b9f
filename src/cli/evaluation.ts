// What the `eval` commands do.
import { mkdirSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { UsageError } from "../errors.ts";
import { isChosen } from "../evals/arms.ts";
import { ideaOf, prepareProject } from "../evals/build/project.ts";
import { type EvalCase, loadDataSet } from "../evals/data.ts";
import { chooseJudge, judgeSettings } from "../evals/judge/settings.ts";
import { resultPage } from "../evals/output/page.ts";
import { saveReasons, saveReports } from "../evals/output/reports.ts";
import { comparisonTable, resultTable } from "../evals/output/table.ts";
import { prepareEval, prepareScoring } from "../evals/requests.ts";
import { compareResults, type Result, resultOf } from "../evals/result.ts";
import { batchesOf, readResult, selectTrials } from "../evals/stored.ts";
import { SHIPPED } from "../evals/types.ts";
import { modelRefusal } from "../models/choice.ts";
import { commandHint } from "../package.ts";
import type { Depth } from "../research/input.ts";
import { runFolder } from "../service/control.ts";
import type { RunView } from "../service/view.ts";
import type { Service } from "../service.ts";
import { withConsent } from "./consent.ts";
import { workInTerminal } from "./follow.ts";
import { limitsOf, type RunFlags } from "./options.ts";
import { note, print, printJson } from "./output.ts";
import { checkWritable, EXIT_CODES, printResult } from "./result.ts";

export interface EvalFlags extends Pick<RunFlags, "maxCost" | "maxTokens" | "maxTime" | "json"> {
  data?: string;
  corpus?: string;
  reports?: string;
  model?: string | true;
  judge?: string;
  suite?: string[];
  arms?: string[];
  cases?: number;
  ids?: string[];
  words?: number;
  depth?: Depth;
  task?: string;
  output?: string[];
  strict?: boolean;
}

const HERE = { here: true };
const WRITERS: Record<string, (result: Result) => string> = {
  ".json": (result) => `${JSON.stringify(result, null, 2)}\n`,
  ".html": resultPage,
};

const budgetOf = ({ maxCost, maxTokens, maxTime }: EvalFlags) => limitsOf({ maxCost, maxTokens, maxTime }).budget;

export async function runEvaluation(service: Service, given: EvalFlags): Promise<void> {
  const isOffline = given.model === undefined || given.model === "none";
  const flags = { ...given, judge: given.judge ?? (isOffline ? "none" : undefined) };
  // Nothing is spent on work that could not be judged or saved.
  checkOutputs(flags);
  const refusal = modelRefusal(chooseJudge(service.settings(), flags.judge), judgeSettings(service.settings()));
  if (refusal) throw new UsageError(refusal);

  const set = loadDataSet(flags.data, flags.corpus);
  const request = { ...flags, suites: flags.suite, count: flags.cases, budget: budgetOf(flags) };
  const { run, tasks } = await withConsent(() => prepareEval(request, set, service.settings()));
  const evaluation = await service.start(run, HERE);
  if (!(await completes(service, evaluation))) return note(`Then: ${commandHint(`eval score ${evaluation.id}`)}`);

  const ids = [evaluation.id];
  for (const task of isChosen(SHIPPED, flags.arms) ? tasks : []) {
    const build = await startBuild(service, evaluation, task, flags);
    if (!(await workInTerminal(service, build))) return;
    ids.push(build.id);
  }
  await scoreRuns(service, ids, { ...flags, ids: undefined });
  if (isOffline) note(`\nNo model was asked. To evaluate one: ${commandHint("eval --model NAME --judge NAME")}`, "dim");
}

function startBuild(
  service: Service,
  evaluation: RunView,
  task: EvalCase<"tasks">,
  flags: EvalFlags,
): Promise<RunView> {
  const repo = join(runFolder(service.settings(), evaluation.id), SHIPPED, task.id);
  prepareProject(task, repo);
  const model = flags.model === true ? undefined : flags.model;
  return service.build({ idea: ideaOf(task), repo, yes: true, model, budget: budgetOf(flags) }, HERE);
}

export async function scoreRuns(service: Service, ids: string[], flags: EvalFlags): Promise<void> {
  checkOutputs(flags);
  const judge = chooseJudge(service.settings(), flags.judge);
  const set = loadDataSet(flags.data, flags.corpus);
  const stored = await Promise.all(ids.map((id) => batchesOf(service, id, set, flags.task)));
  const batches = selectTrials(stored.flat(), flags.ids);
  const prepared = prepareScoring(ids, batches, judge, budgetOf(flags));
  if (flags.reports) saveReports(flags.reports, batches);
  const scoring = await service.start(prepared, HERE);
  if (!(await completes(service, scoring))) return;
  if (flags.reports) saveReasons(flags.reports, batches, await readResult(service, scoring.id));
  await showResults(service, [scoring.id], flags);
}

export async function showResults(service: Service, sources: string[], flags: EvalFlags): Promise<void> {
  checkOutputs(flags);
  const result = resultOf(await Promise.all(sources.map((source) => readResult(service, source))));
  if (flags.json) printJson(result);
  else print(resultTable(result));
  for (const file of flags.output ?? []) {
    writeFileSync(file, writerFor(file)(result));
    note(`Wrote ${file}`);
  }
}

export async function compare(service: Service, before: string, after: string, flags: EvalFlags): Promise<void> {
  const read = async (source: string) => resultOf([await readResult(service, source)]);
  const comparison = compareResults(await read(before), await read(after), flags);
  if (flags.json) printJson(comparison);
  else print(comparisonTable(comparison));
  if (comparison.regressions.length > 0 || (flags.strict && comparison.missing.length > 0)) process.exitCode = 1;
}

export function prepareTask(name: string, folder: string, flags: EvalFlags): void {
  const { tasks } = loadDataSet(flags.data).cases;
  const task = tasks.find(({ id }) => id === name);
  if (!task) {
    throw new UsageError(`There is no task named ${name}. The set has: ${tasks.map(({ id }) => id).join(", ")}`);
  }
  prepareProject(task, folder);
  print(ideaOf(task));
}

/** Works on a run. If it does not complete, says why and how to go on. */
async function completes(service: Service, started: RunView): Promise<boolean> {
  if (!(await workInTerminal(service, started))) return false;
  const run = await service.get(started.id);
  if (run.status === "complete") return true;
  await printResult(service, run, {});
  process.exitCode = EXIT_CODES[run.status];
  return false;
}

function writerFor(file: string): (result: Result) => string {
  const writer = WRITERS[extname(file).toLowerCase()];
  if (!writer) throw new UsageError(`Cannot write ${file}: a result is saved as .json or .html.`);
  return writer;
}

function checkOutputs({ output = [], reports }: EvalFlags): void {
  if (reports) mkdirSync(reports, { recursive: true });
  for (const file of output) {
    writerFor(file);
    checkWritable(file);
  }
}
