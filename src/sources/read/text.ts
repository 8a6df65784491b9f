import type { Block } from "../types.ts";
import type { Content } from "./content.ts";

const LONGEST_TITLE = 150;

/** A short first line that stands apart and is no sentence is taken for the title. */
export function readText(text: string): Content {
  const lines = text.split("\n").map((line) => line.trimEnd());
  const blocks = lines.join("\n").trim().split(/\n\n+/);
  const [first = "", underline = "", ...rest] = blocks[0]?.split("\n", 3) ?? [];
  const standsApart = blocks.length > 1 && rest.length === 0 && /^[=-]*$/.test(underline);
  const isTitle = standsApart && first.length <= LONGEST_TITLE && !/[\p{Ll}\d]{4}\.$|[,:;。]$/u.test(first);
  const blockOf = (text: string, index: number): Block =>
    isTitle && index === 0 ? { type: "heading", text, level: 1 } : { type: "text", text };
  return { title: isTitle ? first.replace(/^#+ /, "") : undefined, blocks: blocks.map(blockOf) };
}
