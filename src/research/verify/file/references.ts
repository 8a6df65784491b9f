// Tells a report's references and footnotes from its prose.
import { type FlatReport, LINK_END, LINK_START, type TextBlock } from "./blocks.ts";

export interface Bibliography {
  /** The addresses behind each `1`, `^note` or `#id`. A reference that has none stands for itself. */
  references: Map<string, string[]>;
  /** Every reference in order, for a citation that names its author and year. */
  entries: Entry[];
  /** The other blocks. Those in the `appendix` come after the list of references. */
  prose: (TextBlock & { appendix: boolean })[];
}

export interface Entry {
  words: string;
  sources: string[];
}

export const LINK = new RegExp(`${LINK_START}([^${LINK_START}${LINK_END}]*)${LINK_END}\\[@(\\d+)\\]`, "g");
export const BARE_ADDRESS =
  /\b(?:https?|file):\/\/(?:[^\s<>()[\]"\u3000-\u9fff\uff00-\uffef\ue000-\ue003`]|\([^\s()]{0,100}\)){1,2000}(?<![.,;:!?'’”])/g;

export const REFERENCES_HEADING =
  /^(?:\d+\.? )?(?:references?|sources?|bibliography|citations|works cited|reference list|literature cited|key citations|(?:foot|end)?notes|quellen|literatur|références|referencias|fuentes|参考文献|参考资料|来源|注释)\s?[:：]?$/i;
const LEADING_MARKER = /^[[【]\^{0,2}?(\^[^\s\]^]{1,40}|\d{1,4})[\]】][:.]?\s*/;
const LEADING_NUMBER = /^(\d{1,4})[.)]\s+/;
const FILE_ENDING = String.raw`\.(?:md|markdown|txt|html?|pdf|docx?|[ct]sv|rst|xlsx?|pptx|odt|rtf|epub|eml|ipynb)`;
const FILE = new RegExp(String.raw`(?<![^\s("“])[^\s("“]{1,300}${FILE_ENDING}(?!\w)`, "gi");
const OWN_FILE = /^[^§]*\.[a-z][a-z\d]{0,8}$/i;
const IDENTIFIER = /\bdoi: ?10\.\d{4,9}\/\S*[^\s.,;]|\barXiv: ?\d{4}\.\d{4,5}(?:v\d+)?/gi;
const SAME_AS_LAST = /^(?:see )?(?:ibid(?:em)?\b|id\.|idem\b|ebd\.|ebenda\b|同上)/i;
const ONLY_A_PATH = /^(?:[~.]{0,2}\/\S{1,300}|\.\w\S{0,300})$/;

/** `isOwn` says that Conductor wrote the report, so that a file's name stands between commas and may hold spaces. */
export function separateReferences({ blocks: whole, links }: FlatReport, isOwn: boolean): Bibliography {
  const split = whole.flatMap((block) => splitEntries({ ...block, text: withPlainMarker(block.text) }));
  const blocks = withAddressesJoined(split);
  const targets = new Set(links.filter((link) => link.startsWith("#")).map((link) => link.slice(1)));
  const closingList = closingListOf(blocks, links);
  const { references, entries, prose }: Bibliography = { references: new Map(), entries: [], prose: [] };
  let inList = false;
  // Footnotes may stand between paragraphs. Only a list under a heading ends the report's body.
  let hasEnded = false;
  for (const block of blocks) {
    if (block.type === "code" || block.type === "quote") {
      prose.push({ ...block, appendix: references.size > 0 && hasEnded });
      continue;
    }
    const text = block.text.replace(/\s+/g, " ").trim();
    if (block.type === "heading" || REFERENCES_HEADING.test(text)) inList = REFERENCES_HEADING.test(text);
    hasEnded ||= inList;
    const marker = LEADING_MARKER.exec(text) ?? (inList ? LEADING_NUMBER.exec(text) : null);
    const entry = text.slice(marker?.[0].length);
    const addresses = (isOwn && ownFileIn(entry)) || addressesIn(entry, links);
    const ids = block.type === "heading" ? [] : block.ids.filter((id) => targets.has(id));
    const isNote = ids.length > 0 && (block.type === "item" || addresses.length > 0);
    const number = marker?.[1] ?? (inList || isNote || closingList.has(block) ? block.number : undefined);
    if (number === undefined && !isNote) {
      // Under a heading such as "Notes", a sentence with a marker is still a claim.
      const isEntry = inList && !/\[\^?\d{1,4}\]/.test(text);
      if (!isEntry) prose.push({ ...block, text, appendix: references.size > 0 && hasEnded });
      else if (!REFERENCES_HEADING.test(text)) entries.push(...entriesIn(block.text, links));
      continue;
    }
    const words = entry
      .replace(LINK, "$1")
      .replace(/ ?[↑↩]\ufe0e?$/, "")
      .trim();
    const sources = addresses.length > 0 ? addresses : (citedBefore(words, entries) ?? [words]);
    entries.push({ words, sources });
    for (const key of [...ids.map((id) => `#${id}`), String(number)]) references.set(key, sources);
  }
  return { references, entries, prose };
}

/** References without numbers, one to a line or each wrapped over several. An address ends one. */
function entriesIn(text: string, links: string[]): Entry[] {
  return text.split(/(?<=\[@\d+\]\.?|:\/\/\S{1,500})\s+(?=\p{Lu}.{2,300}\b(?:19|20)\d\d)/u).map((entry) => {
    const words = entry.replace(LINK, "$1").replace(/\s+/g, " ").trim();
    const addresses = addressesIn(entry, links);
    return { words, sources: addresses.length > 0 ? addresses : [words] };
  });
}

/** "Ibid." is the note before. "Smith, op. cit." and "Smith, Tidal review, 4" are the one earlier work that fits. */
function citedBefore(words: string, entries: Entry[]): string[] | undefined {
  if (SAME_AS_LAST.test(words)) return entries.at(-1)?.sources;
  const names = words
    .replace(/\b(?:op|loc)\.? cit\b.*|,? (?:pp?\. ?)?\d{1,3}(?:[–-]\d+)?\.?$/, "")
    .match(/[\p{L}\d]+/gu);
  const fitting = entries.filter((entry) => names?.every((name) => entry.words.includes(name)));
  return new Set(fitting.map(({ sources }) => sources.join())).size === 1 ? fitting[0]?.sources : undefined;
}

/** A reference's own number may be a link, to its source or back to the text. */
function withPlainMarker(text: string): string {
  const linkedNumber = new RegExp(`^${LINK_START}\\[?(\\d{1,4})\\]?${LINK_END}(\\[@\\d+\\])`);
  return text.replace(linkedNumber, `[$1] ${LINK_START}${LINK_END}$2`);
}

/** References are often typed one to a line, with no blank line between them. */
function splitEntries(block: TextBlock): TextBlock[] {
  if (block.type === "code" || block.type === "quote") return [block];
  const [first = "", ...rest] = block.text.split(
    /\n(?=[[【]\^?\w{1,40}[\]】]|\d{1,4}[.)] )|(?<=\[@\d+\]|:\/\/\S{1,500}) (?=\[\d{1,4}\] )/,
  );
  if (rest.length === 0 || !(REFERENCES_HEADING.test(first.trim()) || LEADING_MARKER.test(first))) return [block];
  return [first, ...rest].map((text) => ({ ...block, text: text.trim() }));
}

/** A reference's address may stand in a paragraph of its own, under its title. */
function withAddressesJoined(blocks: TextBlock[]): TextBlock[] {
  const joined: TextBlock[] = [];
  for (const block of blocks) {
    const last = joined.at(-1);
    const isAddress = block.type === "paragraph" && /^\ue000?https?:\/\/\S+$/.test(block.text);
    if (last && isAddress && LEADING_MARKER.test(last.text)) last.text += ` ${block.text}`;
    else joined.push({ ...block });
  }
  return joined;
}

/** A numbered list of addresses that ends a report with markers is its references, whatever its heading says. */
function closingListOf(blocks: TextBlock[], links: string[]): Set<TextBlock> {
  const list = blocks.slice(blocks.findLastIndex(({ number }) => number === undefined) + 1);
  const hasMarkers = blocks.some(({ text }) => /\[(?:\^\^)?\d/.test(text));
  return new Set(hasMarkers && list.some(({ text }) => addressesIn(text, links).length > 0) ? list : []);
}

function ownFileIn(entry: string): string[] | undefined {
  const name = entry.includes(LINK_START) ? undefined : entry.split(", ").findLast((field) => OWN_FILE.test(field));
  return name ? [name] : undefined;
}

function addressesIn(entry: string, links: string[]): string[] {
  const linked = [...entry.matchAll(LINK)].map((match) => links[Number(match[2])] ?? "").filter(isSource);
  if (linked.length > 0) return [...new Set(linked)];
  const words = entry.replace(LINK, "").replaceAll("`", "").trim();
  return words.match(BARE_ADDRESS) ?? words.match(IDENTIFIER) ?? words.match(ONLY_A_PATH) ?? words.match(FILE) ?? [];
}

export function isSource(link: string): boolean {
  return !/^(?:#|mailto:|tel:|javascript:|$)/i.test(link);
}

/** A `#` that comes before a file's ending is part of its name. */
export const withoutFragment = (address: string): string => address.replace(/(?<=:\/\/.*|\.\w+)#.*/s, "");
