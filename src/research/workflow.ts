import { END, type LangGraphRunnableConfig, Send, START, StateGraph } from "@langchain/langgraph/web";
import { contextOf, node, subgraph } from "../engine/graph.ts";
import type { ResearchContext } from "./context.ts";
import { planAndSearch, writeAndCheck } from "./head-starts.ts";
import { publisher } from "./publisher.ts";
import { researcher } from "./researcher.ts";
import { roundsDone, router } from "./router.ts";
import { ResearchState, type ResearchTask, SectionState } from "./state.ts";
import { assignments, synthesizer } from "./synthesizer.ts";
import { needsTranslation, translator } from "./translator.ts";
import { verifier } from "./verifier.ts";

const byRound = { key: ({ findings }: ResearchState) => roundsDone(findings) + 1 };
const byTask = { key: (task: ResearchTask) => task.id };
const byPosition = { key: ({ assignment }: SectionState) => assignment.position + 1 };

/** One researcher for each open question, all at once. With none open, the research is over. */
function researchOrMoveOn({ tasks }: ResearchState): Send[] | "synthesizer" {
  return tasks.length > 0 ? tasks.map((task) => new Send("researcher", task)) : "synthesizer";
}

/** One writer for each brief, all at once. With nothing to write, the report is made of extracts. */
function writeOrPublish(state: ResearchState, config: LangGraphRunnableConfig): Send[] | "router" | "publisher" {
  if (state.outline.sendBack) return "router";
  const tasks = assignments(state, contextOf<ResearchContext>(config));
  if (tasks.length === 0) return "publisher";
  const writers = tasks.map((assignment) => new Send("section", { assignment }));
  return needsTranslation(state.plan) ? [...writers, new Send("translator", state.plan)] : writers;
}

const section = new StateGraph(SectionState)
  .addNode("writer", node("writer", writeAndCheck, byPosition))
  .addNode("verifier", node("verifier", verifier, byPosition))
  .addEdge(START, "writer")
  .addEdge("writer", "verifier")
  .addEdge("verifier", END)
  .compile();

export const researchGraph = new StateGraph(ResearchState)
  .addNode("planner", node("planner", planAndSearch))
  .addNode("router", node("router", router, byRound))
  .addNode("researcher", node("researcher", researcher, byTask))
  .addNode("synthesizer", node("synthesizer", synthesizer, byRound))
  .addNode("section", subgraph(section), { subgraphs: [section] })
  .addNode("translator", node("translator", translator))
  .addNode("publisher", node("publisher", publisher))
  .addEdge(START, "planner")
  .addEdge("planner", "router")
  .addConditionalEdges("router", researchOrMoveOn, ["researcher", "synthesizer"])
  .addEdge("researcher", "router")
  .addConditionalEdges("synthesizer", writeOrPublish, ["router", "section", "translator", "publisher"])
  .addEdge("section", "publisher")
  .addEdge("translator", "publisher")
  .addEdge("publisher", END)
  .compile();
