import { END, Send, START, StateGraph } from "@langchain/langgraph/web";
import { node, subgraph } from "../engine/graph.ts";
import { planner } from "./planner.ts";
import { publisher } from "./publisher.ts";
import { researcher } from "./researcher.ts";
import { roundsDone, router } from "./router.ts";
import { ResearchState, SectionState, type State, type Task, type Writing } from "./state.ts";
import { assignments, synthesizer } from "./synthesizer.ts";
import { needsTranslation, translator } from "./translator.ts";
import { verifier } from "./verifier.ts";
import { writer } from "./writer.ts";

const byTask = { key: (task: Task) => task.id };
const byPosition = { key: ({ assignment }: Writing) => assignment.position + 1 };

/** One researcher for each open question, all at once. With none open, the research is over. */
function researchOrMoveOn({ tasks }: State): Send[] | "synthesizer" {
  return tasks.length > 0 ? tasks.map((task) => new Send("researcher", task)) : "synthesizer";
}

/** One writer for each section, all at once. With nothing to write, the report is made of extracts. */
function writeOrPublish(state: State): Send[] | "publisher" {
  const writers = assignments(state).map((assignment) => new Send("section", { assignment }));
  if (writers.length === 0) return "publisher";
  return needsTranslation(state.plan) ? [...writers, new Send("translator", state.plan)] : writers;
}

const section = new StateGraph(SectionState)
  .addNode("writer", node("writer", writer, byPosition))
  .addNode("verifier", node("verifier", verifier, byPosition))
  .addEdge(START, "writer")
  .addEdge("writer", "verifier")
  .addEdge("verifier", END)
  .compile();

export const researchGraph = new StateGraph(ResearchState)
  .addNode("planner", node("planner", planner))
  .addNode("router", node("router", router, { key: ({ findings }) => roundsDone(findings) + 1 }))
  .addNode("researcher", node("researcher", researcher, byTask))
  .addNode("synthesizer", node("synthesizer", synthesizer))
  .addNode("section", subgraph(section), { subgraphs: [section] })
  .addNode("translator", node("translator", translator))
  .addNode("publisher", node("publisher", publisher))
  .addEdge(START, "planner")
  .addEdge("planner", "router")
  .addConditionalEdges("router", researchOrMoveOn, ["researcher", "synthesizer"])
  .addEdge("researcher", "router")
  .addConditionalEdges("synthesizer", writeOrPublish, ["section", "translator", "publisher"])
  .addEdge("section", "publisher")
  .addEdge("translator", "publisher")
  .addEdge("publisher", END)
  .compile();
