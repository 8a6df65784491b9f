import { REPORT_ATTACHMENT } from "../../src/report/types.ts";
import { researchWorkflow } from "../../src/research/run.ts";
import { openTestEngine } from "../support/engine.ts";
import { tempFolder } from "../support/folders.ts";
import { startModelServer } from "../support/model-server.ts";
import { agentOf, researchScript } from "../support/research-model.ts";
import { startWebServer } from "../support/web-server.ts";

export const TOPIC = "How do tidal turbines make power?";

export const FILES = {
  "rotors.md": "# Rotors\n\nTidal turbines make power when currents turn their rotors. Blades pitch to suit the flow.",
  "costs.md": "# Costs\n\nPower from tidal turbines cost 178 pounds per megawatt hour in 2022. Prices are falling.",
  "seals.md": "# Wildlife\n\nSeals keep away from tidal turbines while the blades are moving. Fish pass through.",
};

export const PAGES = {
  "/meygen": {
    title: "MeyGen",
    date: "2023-02-20",
    text: "The MeyGen array of tidal turbines has sent 50 gigawatt hours of power to the grid. It lies off Caithness.",
  },
  "/orbital": {
    title: "Orbital",
    date: "2021-07-28",
    text: "Floating tidal turbines make power near the surface, where the water runs fastest. Crews reach them by boat.",
  },
};

/** A few sentences of evidence would go to one writer. Unless a test sets the length, it exercises the team. */
const writersFor = ({ words, depth }) => (words || depth ? {} : { arrangement: { synthesizer: true } });

/**
 * The research workflow on the real engine, with any of files, a loopback web and a scripted model. `model` is a
 * whole script, or overrides for `researchScript`. `start(input, options)` gives the run, with its `report`.
 */
export async function setUp({
  files,
  pages,
  search,
  model: script,
  workflow = researchWorkflow,
  countTokens,
  settings,
}) {
  const web = await startWebServer(pages, { search });
  const replies = typeof script === "function" ? script : researchScript(script);
  const model = script ? await startModelServer(replies, { countTokens }) : undefined;
  const engine = await openTestEngine([workflow], {
    settings: { ...web.settings, ...model?.env, CONDUCTOR_MODEL_PRICE: "3,15", ...settings?.(web) },
  });
  const folder = files && tempFolder(files);
  const base = {
    topic: TOPIC,
    depth: "standard",
    model: model?.choice ?? null,
    docs: folder ? [folder] : [],
    providers: pages ? ["searxng"] : [],
  };

  async function withReport(run) {
    const file = await engine.attachment(run.id, REPORT_ATTACHMENT);
    return {
      ...run,
      markdown: run.fields.final_report,
      report: file && JSON.parse(new TextDecoder().decode(file.content)),
      warnings: run.warnings.map(({ text }) => text),
    };
  }

  return {
    web,
    model,
    engine,
    folder,
    requestsOf: (agent) => model.requests.filter((request) => agentOf(request) === agent),
    start: (input = {}, options = {}) =>
      engine.start({ ...base, ...writersFor(input), ...input }, options).then(withReport),
    answer: (id, text) => engine.answer(id, text).then(withReport),
    resume: (id, options) => engine.resume(id, options).then(withReport),
  };
}
