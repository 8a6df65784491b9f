import { existsSync } from "node:fs";
import { runGraph } from "../engine/graph.ts";
import type { Run, Workflow } from "../engine/types.ts";
import { modelRefusal } from "../models/choice.ts";
import { renderMarkdown } from "../report/markdown.ts";
import type { Report } from "../report/types.ts";
import { isClustered, type Settings } from "../settings.ts";
import { providerRefusal } from "../sources/web/choice.ts";
import { carryOnResearch } from "./carry-on.ts";
import { type ResearchContext, withContext } from "./context.ts";
import type { ResearchInput } from "./input.ts";
import { assembleReport } from "./publisher.ts";
import type { ResearchState } from "./state.ts";

export const researchWorkflow: Workflow<ResearchInput, void> = {
  kind: "research",
  version: 2,
  carryOn: carryOnResearch,
  async refusal({ model, providers, docs }, settings) {
    // In a cluster, another worker may have them. Alone, the run goes on and says that they have gone.
    const missing = isClustered(settings) && docs.find((path) => !existsSync(path));
    if (missing) return `The run's documents are not on this machine: ${missing}`;
    return (model ? modelRefusal(model, settings) : undefined) ?? providerRefusal(providers, settings);
  },
  async run(run, input, settings) {
    await withContext(run.reading(), input, settings, (context) => runResearchGraph(run.reading(), context));
  },
};

/** Research inside another workflow, which gets the report to keep as it sees fit. */
export function research(
  run: Run,
  input: ResearchInput,
  settings: Settings,
): Promise<{ report: Report; markdown: string }> {
  return withContext(run, input, settings, async (context) => {
    const report = assembleReport(await runResearchGraph(run, { ...context, nested: true }), context);
    return { report, markdown: renderMarkdown(report) };
  });
}

/** LangGraph is slow to load, and a process that only starts or deletes a run has no use for it. */
async function runResearchGraph(run: Run, context: ResearchContext): Promise<ResearchState> {
  const { researchGraph } = await import("./workflow.ts");
  return runGraph(researchGraph, {}, run, context);
}
