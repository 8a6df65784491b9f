import { z } from "zod";
import type { Block } from "../types.ts";
import { type Content, openingHeading } from "./content.ts";
import { UnreadableError } from "./errors.ts";
import { blocksOf, documentBlock } from "./html/blocks.ts";
import { parseTree } from "./html/tree.ts";
import { readMarkdown } from "./markdown.ts";

/** A training log or a printed data set would drown the rest. Its start and end are kept. */
const LONGEST_OUTPUT = 10_000;

const Lines = z.union([z.string(), z.array(z.string()).transform((lines) => lines.join(""))]).optional();
const Output = z.object({
  text: Lines,
  ename: z.string().optional(),
  evalue: z.string().optional(),
  data: z.object({ "text/markdown": Lines, "text/html": Lines, "text/plain": Lines }).optional(),
});
const Notebook = z.object({
  cells: z.array(z.object({ cell_type: z.string(), source: Lines, outputs: z.array(Output).optional() })),
});

/** A Jupyter notebook's text, code and saved results, cell by cell. */
export function readNotebook(json: string): Content {
  const blocks = cellsOf(json).flatMap(({ cell_type: type, source = "", outputs = [] }, index) => {
    const own: Block[] = type === "markdown" ? readMarkdown(source).blocks : [{ type: "code", text: source }];
    return [...own, ...outputs.flatMap(outputBlocks)].map((block) => ({ ...block, place: `cell ${index + 1}` }));
  });
  return { title: openingHeading(blocks), blocks };
}

function cellsOf(json: string): z.infer<typeof Notebook>["cells"] {
  try {
    return Notebook.parse(JSON.parse(json)).cells;
  } catch {
    throw new UnreadableError("broken", "broken notebook: it is not JSON in Jupyter's format 4");
  }
}

function outputBlocks({ text, ename, evalue, data = {} }: z.infer<typeof Output>): Block[] {
  const { "text/markdown": markdown, "text/html": html, "text/plain": plain } = data;
  if (markdown) return readMarkdown(markdown).blocks;
  const shown = html ? blocksOf(parseTree(html).root).map(documentBlock) : [];
  if (shown.length > 0) return shown;
  // A progress bar rewrites its line many times.
  const printed = (ename ? `${ename}: ${evalue}` : (text ?? plain ?? ""))
    .split("\n")
    .map((line) => line.trimEnd().split("\r").at(-1))
    .join("\n");
  const half = LONGEST_OUTPUT / 2;
  return [
    {
      type: "code",
      text: printed.length > LONGEST_OUTPUT ? `${printed.slice(0, half)}\n[…]\n${printed.slice(-half)}` : printed,
    },
  ];
}
