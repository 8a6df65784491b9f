// The sentences of a report that can be checked, each with what it cites.
import { builtInLabels, ENGLISH_LABELS } from "../../../report/labels.ts";
import { isCompleteSentence, splitSentences } from "../../../report/sentences.ts";
import { hasWords } from "../../../text.ts";
import { hasFigures } from "../inspect.ts";
import { CODE_BRACKET, LINK_END, LINK_START, type Outline } from "./blocks.ts";
import { BARE_ADDRESS, type Bibliography, isSource, LINK, separateReferences } from "./references.ts";

export interface Statement {
  text: string;
  /** As the report spells them. A marker that has no reference stands for itself. Empty for an uncited figure. */
  sources: string[];
  previous?: string;
  header?: string;
}

const OWN_LABELS = [ENGLISH_LABELS, builtInLabels("zh") ?? ENGLISH_LABELS];
/** In Conductor's own reports, these sections describe the run and not the topic. */
const ABOUT_THE_RUN = new Set(OWN_LABELS.flatMap(({ gaps, method }) => [gaps, method]));
const OWN_MARKS = new RegExp(`(?<=\\])†| ?\\((?:${OWN_LABELS.map(({ unchecked }) => unchecked).join("|")})\\)`, "g");
/** What Conductor puts after a marker: its sections' letters, its pages, and its signs. */
const OWN_PLACES = /(?<=\[\d+\])\p{Lm}*(?: \((?:p\.|第|§|slide|OCR|[^()!]{1,40}!)[^()]{0,200}\)(?: (?=\[\d))?)?†?|‡/gu;

const MARKER =
  / ?[[【](@\d+|\^[^\s\]^]{1,40}|(?:\^\^)?\d{1,3}(?: ?[,;，、–-] ?\d{1,3}){0,20})(?:, pp?\. ?[\d–-]{1,12})?[\]】]/g;
const LEAD_IN = "(?:[Ss]ources?|[Ss]ee|来源)[:：]? ?";
const SENTENCE_OVER = "(?=$| (?:The|This|That|These|It|They|He|She|We|In|On|By|But|An?|However),? )";
const LINKS = `(?:${LINK.source}(?:[,;] ?| and | )?){1,20}`;
/** Links in brackets of their own, or after the full stop, are citations whose words are no part of the sentence. */
const ASIDE = new RegExp(
  ` ?[(（[](?:${LEAD_IN})?${LINKS}[)）\\]]|(?<=[.!?。]["”]?) ?(?:${LEAD_IN}${LINKS}(?:\\.|$)|${LINKS}${SENTENCE_OVER})`,
  "g",
);
const MARKER_WORDS = /^(?:\W{0,2}\d{1,3}\W?|\W*|source ?\d*|link|ref|here|(?:https?|file):\/\/\S+|www\.\S+)$/i;

export function statementsOf(outline: Outline): Statement[] {
  const isOwn = outline.blocks.some(({ text }) => OWN_LABELS.some(({ method }) => method === text));
  const { references, prose } = separateReferences(outline, isOwn);
  const links = [...outline.links];
  const statements: Statement[] = [];
  let heading = "";
  for (const { type, header, appendix, ...block } of prose) {
    const text = withMarkers(isOwn ? block.text.replace(OWN_PLACES, "") : block.text, links, references);
    if (type === "heading") heading = text;
    const sentences = (type === "row" ? [text] : splitSentences(text)).map((raw) => ({
      text: wordsOf(raw),
      sources: [...new Set([...raw.matchAll(MARKER)].flatMap(([, marker = ""]) => resolve(marker, links, references)))],
    }));
    for (const [index, sentence] of sentences.entries()) {
      const isBody = type !== "heading" && !appendix && !ABOUT_THE_RUN.has(heading);
      const statesFigure =
        isBody && (type !== "paragraph" || isCompleteSentence(sentence.text)) && hasFigures(sentence.text);
      if (!hasWords(sentence.text) || (sentence.sources.length === 0 && !statesFigure)) continue;
      statements.push({ ...sentence, previous: sentences[index - 1]?.text, header: header && wordsOf(header) });
    }
  }
  return statements;
}

/** Turns every way of citing into a bracketed marker, which stays with its sentence when the text is split. */
function withMarkers(text: string, links: string[], references: Bibliography["references"]): string {
  const asMarkers = (run: string): string => [...run.matchAll(LINK)].map((match) => `[@${match[2]}]`).join("");
  const asLink = (address: string): string => `${LINK_START}${LINK_END}[@${links.push(address) - 1}]`;
  return text
    .replace(OWN_MARKS, "")
    .replace(LINK, (link, words: string, index) =>
      MARKER_WORDS.test(words) ? `${LINK_START}${LINK_END}[@${index}]` : link,
    )
    .replace(BARE_ADDRESS, asLink)
    .replace(ASIDE, asMarkers)
    .replace(LINK, "$1[@$2]")
    .replace(/(?<=\]),\s?(?=\[[@^\d])/g, "")
    .replace(/(\d|\b[kc]?m)?\[\^\^(\d+)\]/g, (raised, base = "", number: string) =>
      // A raised number is a power unless it has a reference.
      base || !references.has(number) ? `${base}${/m$/.test(base) ? "" : "^"}${number}` : raised,
    );
}

function wordsOf(raw: string): string {
  return raw
    .replace(MARKER, "")
    .replace(/[\ue000\ue001]/g, "")
    .replaceAll(CODE_BRACKET, "[")
    .replace(/\s+/g, " ")
    .replace(/ (?=[.,;。](?: |$))|[ |]{1,20}$/g, "")
    .trim();
}

function resolve(marker: string, links: string[], references: Bibliography["references"]): string[] {
  if (marker.startsWith("@")) {
    const link = links[Number(marker.slice(1))] ?? "";
    return isSource(link) ? [link] : (references.get(link) ?? []);
  }
  const keys = /^\^[^^]/.test(marker) ? [marker] : numbersIn(marker);
  return keys.flatMap((key) => references.get(key) ?? references.get(key.replace("^", "")) ?? `[${key}]`);
}

function numbersIn(marker: string): string[] {
  return [...marker.matchAll(/(\d+)(?: ?[–-] ?(\d+))?/g)].flatMap(([, first, last = first]) =>
    Array.from({ length: Math.max(1, Number(last) - Number(first) + 1) }, (_, index) => String(Number(first) + index)),
  );
}
