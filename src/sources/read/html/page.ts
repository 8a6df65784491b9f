import { wordSet } from "../../../text.ts";
import type { Content } from "../content.ts";
import { articleOf } from "./article.ts";
import { blocksOf, documentBlock } from "./blocks.ts";
import { metadataOf } from "./metadata.ts";
import { applyStyles } from "./styles.ts";
import { parseTree } from "./tree.ts";

/** What the reader looks at. Most of a page's markup is other attributes, and drawings. */
const WANTED = {
  attributes: wordSet(`class id role itemprop href hidden style alttext colspan rowspan
    property name content datetime type start value itemtype checked disabled aria-expanded`),
  emptied: wordSet("svg style select"),
};

export function readHtml(html: string): Content {
  const tree = parseTree(html, WANTED);
  applyStyles(tree, html);
  const metadata = metadataOf(tree.elements);
  const article = articleOf(tree, metadata);
  const blocks = article.length > 0 ? article : blocksOf(tree.root);
  const base = tree.elements.find(({ tag, attributes }) => tag === "base" && attributes.href)?.attributes.href;
  // The copy lets go of the markup, which every slice of it would otherwise keep in memory.
  return structuredClone({ title: metadata.title, date: metadata.date, base, blocks: blocks.map(documentBlock) });
}
