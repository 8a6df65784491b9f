import { setTimeout as sleep } from "node:timers/promises";
import { Annotation, Send, START, StateGraph } from "@langchain/langgraph/web";
import { expect, test } from "vitest";
import { node, runGraph, subgraph } from "../../src/engine/graph.ts";
import { openTestEngine } from "../support/engine.ts";

test("once a branch has failed, a subgraph beside it commits the node in hand and starts no other", async () => {
  const started = [];
  const State = Annotation.Root({ name: Annotation({ reducer: (_, next) => next }) });
  const visit = (label) =>
    node(label, async (_run, { name }) => {
      started.push(`${name} ${label}`);
      if (name === "failing") throw new Error("Broken.");
      await sleep(30);
      return {};
    });
  const branch = new StateGraph(State)
    .addSequence({ first: visit("first"), second: visit("second") })
    .addEdge(START, "first")
    .compile();
  const graph = new StateGraph(State)
    .addNode("branch", subgraph(branch))
    .addConditionalEdges(START, () => ["slow", "failing"].map((name) => new Send("branch", { name })))
    .compile();
  // Workflows close what they opened before the engine hears of the failure.
  const run = (handle) => runGraph(graph, {}, handle, null).finally(() => sleep(30));
  const engine = await openTestEngine([{ kind: "test", version: 1, run }]);

  const { id, errorMessage } = await engine.start();
  expect([errorMessage, ...started.sort()]).toEqual(["Broken.", "failing first", "slow first"]);
  expect((await engine.steps(id)).map(({ key }) => key)).toEqual(["first"]);
});
