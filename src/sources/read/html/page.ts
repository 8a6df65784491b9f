import { sum } from "../../../lists.ts";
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
  const content = { title: metadata.title, date: metadata.date, base, blocks: blocks.map(documentBlock) };
  // Every slice of the markup keeps all of it in memory. Where that is far more than the text, a copy lets go of it.
  return html.length > 8 * sum(blocks.map(({ text }) => text.length)) ? structuredClone(content) : content;
}
