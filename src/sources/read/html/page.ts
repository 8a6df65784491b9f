import { type Content, pageOf } from "../content.ts";
import { articleOf } from "./article.ts";
import { blocksOf } from "./blocks.ts";
import { metadataOf } from "./metadata.ts";
import { parseTree } from "./tree.ts";

export function readHtml(html: string): Content {
  const tree = parseTree(html);
  const metadata = metadataOf(tree.elements);
  const article = articleOf(tree, metadata);
  const blocks = article.length > 0 ? article : blocksOf(tree.root);
  return { title: metadata.title, date: metadata.date, pages: [pageOf(blocks)] };
}
