import { onTestFinished } from "vitest";
import { answerRun, createRun, resumeRun } from "../../src/engine/lifecycle.ts";
import { findRun, listSteps, readAttachment, readEvents, readOutput } from "../../src/engine/store/queries.ts";
import { openStore } from "../../src/engine/store/store.ts";
import { createWorker } from "../../src/engine/worker.ts";
import { loadSettings } from "../../src/settings.ts";
import { tempFolder } from "./folders.ts";

const ROOMY_BUDGET = { cost_usd: 100, tokens: 100_000_000, seconds: 3600 };

/**
 * The real engine on a fresh store. `start`, `answer` and `resume` work until the run ends or waits,
 * and return its record with `output` and `events`.
 */
export async function openTestEngine(workflows, { settings: overrides = {} } = {}) {
  const settings = loadSettings({ CONDUCTOR_HOME: tempFolder(), ...overrides });
  const store = await openStore(settings);
  const workflowFor = async (kind) => workflows.find((workflow) => workflow.kind === kind);
  const worker = createWorker({ store, workflowFor, settings: () => settings });
  onTestFinished(async () => {
    await worker.stop();
    await store.close();
  });

  const get = async (id) => ({
    ...(await findRun(store, id)),
    output: await readOutput(store, id),
    events: await readEvents(store, id, 0),
  });
  const work = (id) => worker.work(id).then(() => get(id));
  const create = (input = {}, { budget = {}, attachments = [], workflow = workflows[0] } = {}) =>
    createRun(store, { workflow, title: "test", input, caps: { ...ROOMY_BUDGET, ...budget }, attachments });

  return {
    store,
    worker,
    settings,
    workflowFor,
    get,
    create,
    work,
    start: async (input = {}, options = {}) => work(await create(input, options)),
    async answer(id, text) {
      await answerRun(store, await findRun(store, id), text);
      return work(id);
    },
    async resume(id, { budget = {}, input = undefined } = {}) {
      const run = await findRun(store, id);
      await resumeRun(store, run, { caps: { ...run.caps, ...budget }, input });
      return work(id);
    },
    steps: (id) => listSteps(store, id),
    attachment: (id, name) => readAttachment(store, id, name),
  };
}

/** Runs `body(run, settings)` as a workflow, and returns its value or throws its error. */
export async function inRun(body, { budget = {}, settings = {}, attachments = [] } = {}) {
  let outcome;
  const run = (handle, _input, current) => {
    outcome = Promise.resolve().then(() => body(handle, current));
    return outcome.then(() => null);
  };
  const engine = await openTestEngine([{ kind: "test", version: 1, run }], { settings });
  await engine.start({}, { budget, attachments });
  return outcome;
}
