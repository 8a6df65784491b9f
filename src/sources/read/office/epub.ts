import { posix } from "node:path";
import { type Content, dateOf } from "../content.ts";
import { decodeText } from "../decode.ts";
import { decodePage } from "../encoding.ts";
import { UnreadableError } from "../errors.ts";
import { blocksOf, documentBlock } from "../html/blocks.ts";
import { applyStyles } from "../html/styles.ts";
import { parseTree } from "../html/tree.ts";
import { elementsOf, textAt, unpack } from "./archive.ts";

/** A book is web pages in an archive, and a list that puts them in order. */
export function readEpub(bytes: Uint8Array): Content {
  const parts = unpack(bytes, (name) => !/\.(jpe?g|png|gif|webp|svg|[ot]tf|woff2?|mp[34])$/i.test(name));
  const rootFile = elementsOf(parts["META-INF/container.xml"]).find(({ attributes }) => attributes["full-path"]);
  const listPath = rootFile?.attributes["full-path"] ?? "";
  const list = elementsOf(parts[listPath]);
  const files = new Map(list.map(({ attributes: { id, href } }) => [id, href]));
  const locked = new Set(elementsOf(parts["META-INF/encryption.xml"]).map(({ attributes }) => attributes.URI));
  const chapters = new Set(list.flatMap(({ attributes: { idref } }) => (idref && files.get(idref)) || []));

  const blocks = [...chapters].flatMap((href) => {
    const path = posix.join(posix.dirname(listPath), href);
    if (locked.has(path)) throw new UnreadableError("encrypted", "encrypted: the book is protected by DRM");
    const chapter = parts[path] ?? parts[decodeURIComponent(path)];
    if (!chapter) return [];
    const html = decodePage(chapter).text;
    const tree = parseTree(html, { recognizeSelfClosing: true });
    const sheets = tree.elements.flatMap(({ tag, attributes: { href = "" } }) =>
      tag === "link" && href.endsWith(".css") ? (parts[posix.join(posix.dirname(path), href)] ?? []) : [],
    );
    applyStyles(tree, [...sheets.map(decodeText), html].join("\n"));
    return blocksOf(tree.root).map(documentBlock);
  });
  // Only links to the web lead anywhere from outside the archive.
  for (const block of blocks) {
    block.links &&= block.links.filter(({ url }) => /^https?:/i.test(url));
    delete block.anchor;
  }
  return { title: textAt(list, "dc:title"), date: dateOf(textAt(list, "dc:date")), blocks };
}
