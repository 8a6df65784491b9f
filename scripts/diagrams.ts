// Draws the diagrams in docs/architecture.md from the compiled graphs. A test fails when they are out of date.
import { readFileSync, writeFileSync } from "node:fs";
import { buildGraph } from "../src/build/workflow.ts";
import { describeGraph, type GraphShape } from "../src/engine/graph.ts";
import { packagePath } from "../src/package.ts";
import { researchGraph } from "../src/research/workflow.ts";

const ENDS: Record<string, string> = { __start__: "Start([start])", __end__: "End([end])" };

function mermaid({ edges }: GraphShape): string {
  const arrows = edges.map(
    ({ from, to, conditional }) => `  ${ENDS[from] ?? from} ${conditional ? "-.->" : "-->"} ${ENDS[to] ?? to}`,
  );
  return ["```mermaid", "flowchart LR", ...arrows, "```"].join("\n");
}

const file = packagePath("docs/architecture.md");
const diagrams = [mermaid(await describeGraph(researchGraph)), mermaid(await describeGraph(buildGraph))];
export const saved = readFileSync(file, "utf8");
export const drawn = saved.replace(/```mermaid\n[^`]*```/g, () => diagrams.shift() ?? "");

if (process.argv.includes("--write")) writeFileSync(file, drawn);
