// Reads stored runs as trials, and stored or saved results.
import { existsSync } from "node:fs";
import type { CheckSummary, TeamDocument } from "../build/documents.ts";
import type { BuildInput } from "../build/input.ts";
import { parseAttachment } from "../engine/attachments.ts";
import { UsageError } from "../errors.ts";
import { commandHint } from "../package.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { REPORT_ATTACHMENT, type Report } from "../report/types.ts";
import { isBuild, type RunView } from "../service/view.ts";
import type { Service } from "../service.ts";
import { branchTip } from "../workspace/git/repository.ts";
import type { Built } from "./build/hidden-tests.ts";
import { ideaOf } from "./build/project.ts";
import { type DataSet, readText } from "./data.ts";
import { citedFrom } from "./reports/cited.ts";
import { Measured } from "./result.ts";
import type { Inspected } from "./suites/build.ts";
import { writtenFrom } from "./suites/writer.ts";
import { type Batch, SHIPPED, type SuiteName } from "./types.ts";

/** `set` gives the right answers for a user's own run. `task` names a build's task where its idea does not. */
export async function batchesOf(service: Service, id: string, set: DataSet, task?: string): Promise<Batch[]> {
  const run = await service.get(id);
  // A build that a gate stopped is still a result, and may have delivered a branch.
  if (run.status !== "complete" && !(isBuild(run) && ["failed", "cancelled", "waiting"].includes(run.status))) {
    throw new UsageError(`Run ${run.id} is ${run.status}, so it cannot be scored yet.`);
  }
  const batch = (suite: SuiteName, id: string, output: unknown): Batch[] => {
    const trial = { arm: SHIPPED, id, output, usage: run.usage, seconds: run.spent.seconds };
    return [{ suite, data: set.name, model: run.model, trials: [trial] }];
  };
  if (run.kind === "eval") return (await service.output(run.id)) as Batch[];
  if (run.kind === "research") {
    const report = await attachedJson<Report>(service, run.id, REPORT_ATTACHMENT);
    const known = set.cases.questions.find(({ question }) => question === report.topic);
    const topic = set.cases.topics.find(({ topic, points }) => topic === report.topic && points.length > 0);
    const keyed = topic ?? (known?.gold_pages.length ? known : undefined);
    if (keyed) {
      if (!set.files) throw new UsageError(`Name the folder that run ${run.id} researched, with --corpus.`);
      const written = { markdown: renderMarkdown(report), ...citedFrom(report, set.files) };
      return batch(topic ? "reports" : "answers", keyed.id, { item: keyed, corpus: set.files, ...written });
    }
    const item = known ?? {
      id: run.id,
      question: report.topic,
      answers: [],
      gold_ids: [],
      gold_pages: [],
      answerable: true,
    };
    return batch("writer", item.id, writtenFrom(item, run.research_plan ?? [], report));
  }
  if (!isBuild(run)) throw new UsageError(`Run ${run.id} is a ${run.kind} run, which has no score.`);
  if (set.cases.faults.length > 0 && !task) return batch("build", run.id, await inspected(service, run, set));
  const output = await built(service, run, set, task);
  return batch("build", output.task.id, output);
}

/** Keeps the trials of the named cases. */
export function selectTrials(batches: Batch[], ids: string[] | undefined): Batch[] {
  if (!ids) return batches;
  const unknown = ids.find((id) => !batches.some(({ trials }) => trials.some((trial) => trial.id === id)));
  if (unknown) throw new UsageError(`These runs have no case named ${unknown}.`);
  return batches.map((batch) => ({ ...batch, trials: batch.trials.filter(({ id }) => ids.includes(id)) }));
}

async function built(service: Service, run: RunView, { cases, name }: DataSet, named?: string): Promise<Built> {
  const { repo, idea } = (await service.input(run.id)) as BuildInput;
  const task = cases.tasks.find((task) => (named ? task.id === named : ideaOf(task) === idea.trim()));
  if (!task) {
    const ids = cases.tasks.map(({ id }) => id).join(", ") || "none";
    throw new UsageError(`Run ${run.id} matches no task of the ${name} set. Name one with --task (${ids}).`);
  }
  const commit = run.branch ? await branchTip(repo, run.branch) : null;
  if (commit === undefined) throw new UsageError(`The branch ${run.branch} is no longer in ${repo}.`);
  return { task, repo, commit };
}

/** Findings of every round count, since a fault that was found and fixed is gone from the last. */
async function inspected(service: Service, run: RunView, { cases }: DataSet): Promise<Inspected> {
  const files = (await service.attachments(run.id)).filter(({ name }) => /^documents\/.*\.json$/.test(name));
  const documents = await Promise.all(files.map(({ name }) => attachedJson<TeamDocument>(service, run.id, name)));
  const faults = cases.faults.filter((fault) => documents.some(({ team }) => team === fault.team));
  if (faults.length === 0) throw new UsageError(`No team that the faults name has reported in run ${run.id}.`);
  const findings = documents.flatMap(({ body }) => (body as Partial<CheckSummary>).findings ?? []);
  return {
    faults,
    findings: [...new Set(findings.map(({ title, evidence }) => `${title}: ${evidence.slice(0, 400)}`))],
  };
}

async function attachedJson<T>(service: Service, id: string, name: string): Promise<T> {
  return parseAttachment(await service.attachment(id, name));
}

/** A result, from the file that `-o` wrote or from the id of the run that scored it. */
export async function readResult(service: Service, source: string): Promise<Measured> {
  if (existsSync(source) || source.endsWith(".json")) {
    const text = readText(source);
    try {
      return Measured.parse(JSON.parse(text));
    } catch {
      throw new UsageError(`${source} is not a result of ${commandHint("eval")}.`);
    }
  }
  const run = await service.get(source);
  if (run.kind !== "score") throw new UsageError(`Score it first, with: ${commandHint(`eval score ${run.id}`)}`);
  if (run.status !== "complete") throw new UsageError(`Run ${run.id} is ${run.status}.`);
  return Measured.parse(await service.output(run.id));
}
