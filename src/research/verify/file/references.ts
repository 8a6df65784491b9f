// Tells a report's references and footnotes from its prose.
import { LINK_END, LINK_START, type Outline, type TextBlock } from "./blocks.ts";

export interface Bibliography {
  /** The addresses behind each `1`, `^note` or `#id`. A reference that has none stands for itself. */
  references: Map<string, string[]>;
  /** The other blocks. Those in the `appendix` come after the list of references. */
  prose: (TextBlock & { appendix: boolean })[];
}

export const LINK = new RegExp(`${LINK_START}([^${LINK_START}${LINK_END}]*)${LINK_END}\\[@(\\d+)\\]`, "g");
export const BARE_ADDRESS =
  /\b(?:https?|file):\/\/(?:[^\s<>()[\]"\u3000-\u9fff\uff00-\uffef\ue000]|\([^\s()]{0,100}\)){1,2000}(?<![.,;:!?'’”])/g;

const HEADING =
  /^(?:\d+\.? )?(?:references?|sources?|bibliography|citations|works cited|(?:foot|end)?notes|quellen|literatur|références|referencias|fuentes|参考文献|参考资料|来源|注释)\s?[:：]?$/i;
const LEADING_MARKER = /^[[【]\^{0,2}?(\^[^\s\]^]{1,40}|\d{1,4})[\]】][:.]?\s*/;
const LEADING_NUMBER = /^(\d{1,4})[.)]\s+/;
const FILE_ENDING = String.raw`\.(?:md|markdown|txt|html?|pdf|docx|csv|tsv|rst)`;
const FILE = new RegExp(String.raw`(?<![^\s("“])[^\s("“]{1,300}${FILE_ENDING}(?!\w)`, "gi");
const ENDS_AS_FILE = new RegExp(`${FILE_ENDING}$`, "i");
const ONLY_A_PATH = /^(?:[~.]{0,2}\/\S{1,300}|\.\w\S{0,300})$/;

/** `isOwn` says that Conductor wrote the report, so that a file's name stands between commas and may hold spaces. */
export function separateReferences({ blocks: whole, links }: Outline, isOwn: boolean): Bibliography {
  const blocks = whole.flatMap((block) => splitEntries({ ...block, text: withPlainMarker(block.text) }));
  const targets = new Set(links.filter((link) => link.startsWith("#")).map((link) => link.slice(1)));
  const closingList = closingListOf(blocks, links);
  const { references, prose }: Bibliography = { references: new Map(), prose: [] };
  let inList = false;
  for (const block of blocks) {
    const text = block.text.replace(/\s+/g, " ");
    if (block.type === "heading" || HEADING.test(text)) inList = HEADING.test(text);
    const marker = LEADING_MARKER.exec(text) ?? (inList ? LEADING_NUMBER.exec(text) : null);
    const entry = text.slice(marker?.[0].length);
    const addresses = (isOwn && ownSourceIn(entry, links)) || addressesIn(entry, links);
    const ids = block.type === "heading" ? [] : block.ids.filter((id) => targets.has(id));
    const isNote = ids.length > 0 && (block.type === "item" || addresses.length > 0);
    const number = marker?.[1] ?? (inList || isNote || closingList.has(block) ? block.number : undefined);
    if (number === undefined && !isNote) {
      // Under a heading such as "Notes", a sentence with a marker is still a claim.
      const isEntry = inList && !/\[\^?\d{1,4}\]/.test(text);
      if (!isEntry) prose.push({ ...block, text, appendix: references.size > 0 });
      continue;
    }
    const sources = addresses.length > 0 ? addresses : [entry.replace(LINK, "").trim()];
    for (const key of [...ids.map((id) => `#${id}`), String(number)]) references.set(key, sources);
  }
  return { references, prose };
}

/** A reference's own number may be a link, to its source or back to the text. */
function withPlainMarker(text: string): string {
  const linkedNumber = new RegExp(`^${LINK_START}\\[?(\\d{1,4})\\]?${LINK_END}(\\[@\\d+\\])`);
  return text.replace(linkedNumber, `[$1] ${LINK_START}${LINK_END}$2`);
}

/** References are often typed one to a line, with no blank line between them. */
function splitEntries(block: TextBlock): TextBlock[] {
  const [first = "", ...rest] = block.text.split(/\n(?=[[【]\^?\w{1,40}[\]】]|\d{1,4}[.)] )/);
  if (rest.length === 0 || !(HEADING.test(first.trim()) || LEADING_MARKER.test(first))) return [block];
  return [first, ...rest].map((text) => ({ ...block, text: text.trim() }));
}

/** A numbered list of addresses that ends a report with markers is its references, whatever its heading says. */
function closingListOf(blocks: TextBlock[], links: string[]): Set<TextBlock> {
  const list = blocks.slice(blocks.findLastIndex(({ number }) => number === undefined) + 1);
  const hasMarkers = blocks.some(({ text }) => /\[(?:\^\^)?\d/.test(text));
  return new Set(hasMarkers && list.some(({ text }) => addressesIn(text, links).length > 0) ? list : []);
}

/** All the links of one reference lead into one source. */
function ownSourceIn(entry: string, links: string[]): string[] | undefined {
  const name = entry.includes(LINK_START)
    ? addressesIn(entry, links)[0]?.replace(/#.*/, "")
    : entry.split(", ").findLast((field) => ENDS_AS_FILE.test(field));
  return name ? [name] : undefined;
}

function addressesIn(entry: string, links: string[]): string[] {
  const linked = [...entry.matchAll(LINK)].map((match) => links[Number(match[2])] ?? "").filter(isSource);
  if (linked.length > 0) return [...new Set(linked)];
  const words = entry.replace(LINK, "").trim();
  return words.match(BARE_ADDRESS) ?? words.match(ONLY_A_PATH) ?? words.match(FILE) ?? [];
}

export function isSource(link: string): boolean {
  return !/^(?:#|mailto:|tel:|javascript:|$)/i.test(link);
}
