import type { Block, Link } from "../types.ts";
import { cleanText } from "./content.ts";

const WEB = /^(https?|mailto):/;

/** Makes links absolute. Those that lead to no document, or from the web to a file, are dropped. */
export function resolveLinks(blocks: Block[], documentUrl: string, declaredBase = ""): void {
  const base = absolute(declaredBase, documentUrl) ?? documentUrl;
  const ownScheme = documentUrl.slice(0, documentUrl.indexOf(":") + 1);
  /** A manual's page links to a few others many times over, and parsing an address is slow. */
  const pages = new Map<string, string | undefined>();

  function resolve({ text, url }: Link): Link | [] {
    const [, path = "", fragment = ""] = url.trim().match(/^([^#]*)(.*)/) ?? [];
    if (!pages.has(path)) pages.set(path, path ? absolute(path, base) : base.split("#", 1)[0]);
    const page = pages.get(path);
    if (!page || !(WEB.test(page) || page.startsWith(ownScheme))) return [];
    return { text: cleanText(text), url: page + cleanText(fragment) };
  }

  for (const block of blocks) {
    if (!block.links) continue;
    block.links = block.links.flatMap(resolve);
    if (block.links.length === 0) delete block.links;
  }
}

function absolute(url: string, base: string): string | undefined {
  return URL.parse(url, base)?.href;
}
