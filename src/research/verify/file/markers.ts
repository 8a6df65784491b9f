// Turns every way of citing into a bracketed marker, which stays with its sentence when the text is split.
import { sum } from "../../../lists.ts";
import { type FlatReport, LINK_END, LINK_START } from "./blocks.ts";
import { BARE_ADDRESS, type Bibliography, type Entry, isSource, LINK, withoutFragment } from "./references.ts";

/** A report's references and links. Reading a block adds the addresses that it cites in other ways to `links`. */
export interface Citing extends Pick<Bibliography, "references" | "entries">, Pick<FlatReport, "links"> {
  /** Where its markers stand, if they are raised numbers that have lost their raising. */
  flatNumbers?: keyof typeof FLAT_NUMBERS;
}

/** `[@2]` is `links[2]`, `[#7]` a page, `[^a]` a footnote, `[^^1]` a raised number, and `[1, 2]` what it seems. */
export const MARKER = / ?[[【](@\d+|#\d+|\^[^\s\]^]{1,40}|(?:\^\^)?\d{1,3}(?: ?[,;，、–-] ?\d{1,3}){0,20})[\]】]/g;

const LEAD_IN = "(?:[Ss]ources?|[Ss]ee|来源)[:：]? ?";
const SENTENCE_OVER = "(?=$| (?:The|This|That|These|It|They|He|She|We|In|On|By|But|An?|However),? )";
const LINKS = `(?:${LINK.source}(?:[,;] ?| and | )?){1,20}`;
/** Links in brackets of their own, or after the full stop, are citations whose words are no part of the sentence. */
const ASIDE = new RegExp(
  ` ?[(（[](?:${LEAD_IN})?${LINKS}[)）\\]]|(?<=[.!?。]["”]?) ?(?:${LEAD_IN}${LINKS}(?:\\.|$)|${LINKS}${SENTENCE_OVER})`,
  "g",
);
const MARKER_WORDS =
  /^(?:\W{0,2}\d{1,3}(?:\][a-z]*|\W)?|\W*|source ?\d*|link|ref|here|(?:https?|file):\/\/\S+|www\.\S+)$/i;
const ADDRESS_OR_CODE = new RegExp(`\`[^\`]*\`|${BARE_ADDRESS.source}`, "g");
export const ONLY_A_CITATION = new RegExp(`^(?:${LEAD_IN})?[^\\p{L}\\p{N}]*$`, "u");

const PLACE = String.raw`(?:pp?\. ?\d|第 ?\d|§|slide \d|cell \d|lines? \d|OCR|[^()!]{1,40}![A-Z]+\d)`;
/** As Conductor's DOCX and PDF print it, raised and with no brackets. */
const BARE_PLACE = String.raw`(?:(?:p\.|slide|cell|lines?) \d+(?:[–-]\d+)?|[^.![\]]{1,40}![A-Z]+\d+(?::[A-Z]+\d+)?)`;
const LINKED_PLACE = new RegExp(
  String.raw`(?<=[\]\d],? ?)${LINK_START}(,? ?${BARE_PLACE}(?: OCR)?)${LINK_END}\[@\d+\]`,
  "g",
);
/** What may follow a marker: the letters of sections, and a page or other place. */
const PLACES = new RegExp(
  String.raw`(?<=\[@?\d{1,4}\])(?:[ᵃ-ᶻʰ-ʸⁱⁿˡˢˣ]+|[a-z]{1,3}(?![\p{L}\d]))?((?: ?\(${PLACE}(?:[^()]|\([^()]*\)){0,200}\)|,? ?${BARE_PLACE}(?: OCR)?)*)`,
  "gu",
);

const RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const NUMBERS = String.raw`\d{1,3}(?:, ?\d{1,3})*`;
/** After a digit, ".5" is more likely a decimal, unless the digit ends a year or a new sentence plainly follows. */
const AFTER_STOP = new RegExp(
  String.raw`(?<=(?:[^\d\s]|\b(?:19|20)\d\d)[.!?]["”)]?)\^?(${NUMBERS})(?=$|\ue003| [^\p{Ll}\d]| \d{1,2}\. )|(?<=\d\.)\^?${NUMBERS}${SENTENCE_OVER}`,
  "gu",
);
const BEFORE_STOP = new RegExp(
  String.raw`(?:(?<=\p{L}\p{Ll}|\p{Lu}{3}|[)”"%\x60])|(?<=\b(?:19|20)\d\d)\^)(${NUMBERS})(?=[.,;:](?: |$)|$|\ue003)`,
  "gu",
);
const FLAT_NUMBERS = { "after the stop": AFTER_STOP, "before the stop": BEFORE_STOP };

/** A report cites in one way. The commonest wins, so that "base64." or `rows[1]` here and there does not mislead. */
export function flatNumbersIn(texts: string[]): Citing["flatNumbers"] {
  const count = (pattern: RegExp): number => sum(texts.map((text) => text.match(pattern)?.length ?? 0));
  const [after, before] = [count(AFTER_STOP), count(BEFORE_STOP)];
  if (Math.max(after, before) <= count(/[[【]\^*\d/g)) return undefined;
  return before > after ? "before the stop" : "after the stop";
}

const YEAR = String.raw`(?:1[5-9]|20)\d\d[a-z]?|n\.d\.`;
const NAME = String.raw`\p{Lu}[\p{L}’'-]+`;
const WORK = new RegExp(
  String.raw`^(?:(?:see(?: also)?|cf\.|e\.g\.),? )?(\p{L}[^\d]{1,120}?),? ((?:${YEAR})(?:, (?:${YEAR}))*)(?:[,:] ?(?:pp?\. ?)?(\d{1,4})[\d–-]*)?$`,
  "u",
);
const NARRATIVE = new RegExp(
  String.raw`(${NAME}(?: (?:and|&) ${NAME}| et al\.)?)(?:['’]s)? \((${YEAR})(?:, pp?\. ?[\d–-]+)?\)`,
  "gu",
);

export function withMarkers(text: string, citing: Citing, { isRow = false } = {}): string {
  const { links, references } = citing;
  const asMarkers = (run: string): string => [...run.matchAll(LINK)].map((match) => `[@${match[2]}]`).join("");
  const asLink = (address: string): string => `${LINK_START}${LINK_END}[@${links.push(address) - 1}]`;
  const linked = withAssistantsMarkers(text)
    .replace(LINKED_PLACE, "$1")
    .replace(LINK, (link, words: string, index) => {
      if (!MARKER_WORDS.test(words)) return link;
      // A link to an anchor that the report lacks still has its number.
      const address = links[Number(index)] ?? "";
      const number = !isSource(address) && !references.has(address) && /\d+/.exec(words)?.[0];
      return number ? `[${number}]` : `${LINK_START}${LINK_END}[@${index}]`;
    })
    .replace(ADDRESS_OR_CODE, (found) => (found.startsWith("`") ? found : asLink(found)))
    .replace(ASIDE, asMarkers)
    .replace(LINK, "$1[@$2]")
    .replace(/(\[\d{1,3}), pp?\. ?(\d{1,4})[\d–-]*\]/g, "$1][#$2]")
    .replace(PLACES, (_, places: string) =>
      [...places.matchAll(/(?:p\.|第) ?(\d+)/g)].map(([, page]) => `[#${page}]`).join(""),
    )
    .replace(/(?<=\]),\s?(?=\[[@^\d])/g, "");
  return withAuthorsMarkers(withRaisedMarkers(linked, citing, isRow), citing);
}

/** ChatGPT's `【1†L3-L5】` and its leftovers that name no source, Gemini's `[cite: 1]`, and Copilot's `[^1^]`. */
function withAssistantsMarkers(text: string): string {
  return text
    .replace(/【(\d{1,4})(?::\d+)?†[^】]{0,200}】/g, "[$1]")
    .replace(
      /[\ue200]?(?:file)?cite(?:\ue202?turn\d+[a-z]+\d+)+(?:\ue202L[\dL-]+)?\ue201?/g,
      (run) => `[^${/turn\d+[a-z]+\d+/.exec(run)?.[0]}]`,
    )
    .replace(/:contentReference\[(oaicite:\d+)\]\{index=\d+\}/g, "[^$1]")
    .replace(/\[cite_start\]/g, "")
    .replace(/\[cite: ?([\d, –-]+)\]/g, "[$1]")
    .replace(/\[\^(\d{1,3})\^\]/g, "[^$1]");
}

/** A raised number is a power unless it has a reference. */
function withRaisedMarkers(text: string, { references, flatNumbers }: Citing, isRow: boolean): string {
  const areKnown = (numbers: string): boolean => numbers.split(/\D+/).every((number) => references.has(number));
  const lowered = (raised: string): string => raised.replace(/[^,]/g, (digit) => String(RAISED_DIGITS.indexOf(digit)));
  const marked = text
    .replace(/(?<=[.,;!?”)]|\p{L}{3})[⁰¹²³⁴-⁹]+(?:,[⁰¹²³⁴-⁹]+)*/gu, (raised) =>
      areKnown(lowered(raised)) ? `[${lowered(raised)}]` : raised,
    )
    .replace(/(\d|\b[kc]?m)?\[\^\^(\d+)\]/g, (raised, base = "", number: string) =>
      base || !references.has(number) ? `${base}${/m$/.test(base) ? "" : "^"}${number}` : raised,
    );
  if (!flatNumbers) return marked;
  return marked.replace(FLAT_NUMBERS[flatNumbers], (whole, afterWord?: string) => {
    // In a table, a number after a digit and a point is a decimal.
    const numbers = afterWord ?? (isRow ? undefined : whole.replace("^", ""));
    return numbers && areKnown(numbers) ? `[${numbers}]` : whole;
  });
}

/** "(Smith & Jones, 2023; Acme, 2025, p. 4)" and "Smith et al. (2023)". */
function withAuthorsMarkers(text: string, { entries, links }: Citing): string {
  if (entries.length === 0) return text;
  const markersOf = (sources: string[]): string => sources.map((source) => `[@${links.push(source) - 1}]`).join("");
  return text
    .replace(NARRATIVE, (whole, authors: string, year: string) => {
      const sources = findWork(authors, year, entries);
      return sources ? authors + markersOf(sources) : whole;
    })
    .replace(/ ?[([]([^()[\]]{6,400})[)\]]/g, (whole, inside: string) => {
      const markers = inside.split(/; ?/).map((work) => {
        const [, authors = "", years = "", page] = WORK.exec(work) ?? [];
        const found = years.split(", ").flatMap((year) => (year && findWork(authors, year, entries)) || []);
        // "(March 2024)" cites nothing, but "(Brown, 2024)" cites a work that the list lacks.
        const isCitation = /^\p{Lu}/u.test(authors) && work.includes(`, ${years}`);
        if (found.length === 0) return isCitation ? markersOf([`[${work}]`]) : "";
        return markersOf(found) + (page ? `[#${page}]` : "");
      });
      return markers.every(Boolean) ? markers.join("") : whole;
    });
}

/** The references of that year that have all the names, and best of all those that open with the first. */
function findWork(authors: string, year: string, entries: Entry[]): string[] | undefined {
  const names = authors.replace(/['’]s$/, "").match(new RegExp(NAME, "gu")) ?? [];
  const fitting = entries.filter(({ words }) => {
    const own: string[] = words.replace(BARE_ADDRESS, "").match(new RegExp(`${NAME}|${YEAR}`, "gu")) ?? [];
    const byline = own.slice(0, own.indexOf(year) + 1);
    return names.length > 0 && names.every((name) => byline.includes(name));
  });
  const first = fitting.filter(({ words }) => words.startsWith(names[0] ?? ""));
  const sources = (first.length > 0 ? first : fitting).flatMap((entry) => entry.sources);
  return sources.length > 0 ? sources : undefined;
}

/** What a sentence's markers cite, and the places that they name, as fragments such as `page=7`. */
export function citedBy(sentence: string, { links, references }: Citing): { sources: string[]; fragments: string[] } {
  const markers = [...sentence.matchAll(MARKER)].map(([, marker = ""]) => marker);
  const pages = markers.flatMap((marker) => (marker.startsWith("#") ? `page=${marker.slice(1)}` : []));
  const cited = markers.flatMap((marker): string[][] => {
    if (marker.startsWith("#")) return [];
    if (marker.startsWith("@")) {
      const link = links[Number(marker.slice(1))] ?? "";
      return [isSource(link) ? [link] : (references.get(link) ?? [])];
    }
    const keys = /^\^[^^]/.test(marker) ? [marker] : numbersIn(marker);
    return keys.map((key) => references.get(key) ?? references.get(key.replace("^", "")) ?? [`[${key}]`]);
  });
  const linked = cited.flat().flatMap((address) => address.slice(withoutFragment(address).length + 1) || []);
  const fragments = [...pages, ...linked.filter((fragment) => pages.length === 0 || !fragment.startsWith("page="))];
  return { sources: [...new Set(cited.flatMap(eachDocumentOnce))], fragments };
}

/** A reference that links to several places in one document cites that document. */
function eachDocumentOnce(addresses: string[]): string[] {
  const isShared = (address: string): boolean =>
    addresses.some((other) => other !== address && withoutFragment(other) === withoutFragment(address));
  return addresses.map((address) => (isShared(address) ? withoutFragment(address) : address));
}

function numbersIn(marker: string): string[] {
  return [...marker.matchAll(/(\d+)(?: ?[–-] ?(\d+))?/g)].flatMap(([, first, last = first]) =>
    Array.from({ length: Math.max(1, Number(last) - Number(first) + 1) }, (_, index) => String(Number(first) + index)),
  );
}
