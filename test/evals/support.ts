import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { loadDataSet } from "../../src/evals/data.ts";
import { chooseJudge } from "../../src/evals/judge/settings.ts";
import { EVAL_WORKFLOWS } from "../../src/evals/register.ts";
import { prepareEval, prepareScoring } from "../../src/evals/requests.ts";
import { resultOf } from "../../src/evals/result.ts";
import { batchesOf, readResult } from "../../src/evals/stored.ts";
import { openService } from "../../src/service.ts";
import { loadSettings } from "../../src/settings.ts";
import { termsOf } from "../../src/sources/terms.ts";
import { tempFolder } from "../support/folders.ts";
import { startModelServer } from "../support/model-server.ts";
import { researchScript } from "../support/research-model.ts";

export const dataIn = (prompt, name) => prompt.split(`<data source="${name}">\n`)[1]?.split("\n</data>")[0] ?? "";
export const linesIn = (prompt, name) =>
  [...dataIn(prompt, name).matchAll(/^(\d+)\. (.*)$/gm)].map(([, n, text]) => ({ n: Number(n), text }));
const holds = (text, part) => termsOf(part).every((term) => termsOf(text).includes(term));

function audit(prompt) {
  const verdict = { backed: [], unbacked: [], noClaim: [], idle: [] };
  for (const { n, text } of linesIn(prompt, "statements")) {
    const labels = [...text.matchAll(/\[(S\d+)\]/g)].map(([, label]) => label);
    const idle = labels.filter((label) => !holds(dataIn(prompt, label), text.replace(/\[S\d+\]/g, "")));
    if (idle.length < labels.length) verdict.backed.push(n);
    else verdict.unbacked.push({ n, why: "Not in its sources." });
    verdict.idle.push(...idle.map((label) => `${n}:${label}`));
  }
  return verdict;
}

/** A judge that goes by words: a text covers another when it holds all its terms. It prefers the longer report. */
export function literalJudge({ schemaName, prompt }) {
  if (schemaName === "evals_audit") return { json: audit(prompt) };
  if (schemaName === "evals_preference") {
    return {
      json: {
        why: "Fuller.",
        better: dataIn(prompt, "report A").length > dataIn(prompt, "report B").length ? "A" : "B",
      },
    };
  }
  if (schemaName === "evals_coverage") {
    const matches = linesIn(prompt, "expected").flatMap(({ n, text }) =>
      linesIn(prompt, "given").flatMap((given) => (holds(given.text, text) ? { expected: n, given: given.n } : [])),
    );
    return { json: { matches } };
  }
  const report = dataIn(prompt, "statements");
  const covered = linesIn(prompt, "reader's questions").flatMap(({ n, text }) => (holds(report, text) ? n : []));
  const answer = holds(report, dataIn(prompt, "reference answer")) ? "right" : "wrong";
  return { json: { ...audit(prompt), covered, answer, declines: report.includes("could not be established") } };
}

/** A folder with one JSON Lines file for each entry. */
export function writeDataSet(files) {
  const folder = tempFolder();
  for (const [name, items] of Object.entries(files)) {
    writeFileSync(join(folder, `${name}.jsonl`), items.map((item) => `${JSON.stringify(item)}\n`).join(""));
  }
  return folder;
}

/** The real service, with a scripted model and a scripted judge on servers of their own. */
export async function openBench({
  script = researchScript(),
  judge = literalJudge,
  data = undefined,
  corpus = undefined,
  env = {},
  workflows = [],
} = {}) {
  const [model, judging] = await Promise.all([startModelServer(script), startModelServer(judge)]);
  const variables = {
    ...model.env,
    CONDUCTOR_JUDGE_MODEL: "compatible:judge",
    CONDUCTOR_JUDGE_URL: judging.url,
    CONDUCTOR_HOME: tempFolder(),
    PATH: process.env.PATH,
    ...env,
  };
  const settings = loadSettings(variables);
  const service = await openService({ settings: () => settings, workflows: [...EVAL_WORKFLOWS, ...workflows] });
  onTestFinished(() => service.close());
  const set = loadDataSet(data, corpus);

  async function work(prepared) {
    const { id } = await service.start(prepared, { here: true });
    await service.work(id);
    return service.get(id);
  }
  async function score(...ids) {
    const batches = await Promise.all(ids.map((id) => batchesOf(service, id, set)));
    const scoring = await work(prepareScoring(ids, batches.flat(), chooseJudge(settings)));
    if (scoring.error_message) throw new Error(scoring.error_message);
    const result = resultOf([await readResult(service, scoring.id)]);
    const row = (name, arm = "workflow") => result.scores.find((it) => it.name === name && it.arm === arm);
    return { ...result, row, mean: (name, arm = undefined) => row(name, arm)?.estimate?.mean };
  }
  const run = (request) => work(prepareEval({ model: true, ...request }, set, settings).run);
  async function evaluate(request) {
    const { id, error_message } = await run(request);
    if (error_message) throw new Error(error_message);
    return score(id);
  }
  return { service, variables, model, judging, work, run, score, evaluate };
}
