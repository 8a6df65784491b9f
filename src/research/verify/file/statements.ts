// A report's text as statements, each with what it cites.
import { builtInLabels, ENGLISH_LABELS, type Labels } from "../../../report/labels.ts";
import { isCompleteSentence, splitSentences } from "../../../report/sentences.ts";
import { hasWords, oneLine } from "../../../text.ts";
import { hasFigures } from "../inspect.ts";
import type { Claim } from "../types.ts";
import { CELL, CODE_BRACKET, type FlatReport, type TextBlock } from "./blocks.ts";
import { type Citing, citedBy, flatNumbersIn, MARKER, ONLY_A_CITATION, withMarkers } from "./markers.ts";
import { separateReferences } from "./references.ts";

export interface Statement extends Omit<Claim, "exhibits" | "cited" | "others" | "focus"> {
  /** As the report spells them. A marker that has no reference stands for itself. */
  sources: string[];
  /** The places that it names in them, such as `page=7`. */
  fragments?: string[];
  cells?: string[];
  /** It cites something, or may state a fact. The others are kept to show the report whole. */
  isClaim: boolean;
}

export interface ReadBlock extends Pick<TextBlock, "type" | "level" | "number"> {
  /** Of a row: its table's column headings. */
  columns?: string[];
  statements: Statement[];
}

const OWN_LABELS = [ENGLISH_LABELS, builtInLabels("zh") ?? ENGLISH_LABELS];
const ownLabels = (...names: (keyof Labels)[]): string[] =>
  OWN_LABELS.flatMap((labels) => names.map((name) => labels[name].replace(/\{.*/, "").trim()));
/** In Conductor's own reports, these sections and notices describe the run and not the topic. */
const ABOUT_THE_RUN = ownLabels("gaps", "method");
const NOTICES = [
  "†",
  "‡",
  ...ownLabels("oneSource", "extracts", "no-model", "unusable", "budget", "no-answer", "cutShort"),
];
const UNCHECKED = new RegExp(` ?\\((?:${ownLabels("unchecked", "fromMemory", "codeRemoved").join("|")})\\)`, "g");
/** A working may hold full stops and brackets, so it is set aside as `[=n]` while the text is split. */
const WORKING = / ?\(= ([^[\]]{1,1000}?)\)(?= ?(?:[[\ue000†‡]|$))/g;
const FEWEST_WORDS = 3;

export function readBlocks(outline: FlatReport): ReadBlock[] {
  const isOwn = outline.blocks.some(({ text }) => ownLabels("method").includes(text.trim()));
  const isExtracts = outline.blocks.some(({ text }) => ownLabels("extracts").some((label) => text.includes(label)));
  const { prose, ...bibliography } = separateReferences(outline, isOwn);
  const flatNumbers = isOwn
    ? undefined
    : flatNumbersIn(prose.flatMap(({ type, text }) => (type === "code" ? [] : text)));
  const citing = { ...bibliography, links: [...outline.links], flatNumbers };
  const blocks: ReadBlock[] = [];
  let heading: string | undefined;
  for (const block of prose) {
    const { type, level, number, header } = block;
    const statements = statementsIn(block, citing);
    if (type === "heading") heading = statements[0]?.text;
    if (
      isOwn &&
      (ABOUT_THE_RUN.includes(heading ?? "") || NOTICES.some((notice) => block.text.trim().startsWith(notice)))
    )
      continue;
    if (statements.length > 0 && statements.every(({ text }) => ONLY_A_CITATION.test(text))) {
      lendCitations(statements, blocks);
      continue;
    }
    const columns = header?.split(CELL).map((cell) => wordsOf(withMarkers(cell, citing)));
    const own = statements.filter(({ text }) => hasWords(text));
    for (const [index, statement] of own.entries()) {
      const before = own[index - 1] ?? (type === "row" || type === "heading" ? undefined : leadInOf(blocks));
      const quoted = type === "quote" || isExtracts;
      Object.assign(statement, { heading, previous: before?.text, header: columns?.join(" | "), quoted });
      statement.isClaim ||= !block.appendix && mayStateFact(statement.text, type);
    }
    if (own.length > 0) blocks.push({ type, level, number, columns, statements: own });
    if (type === "quote") lendCitations(own.slice(-1), blocks);
  }
  return blocks;
}

function statementsIn({ type, text }: TextBlock, citing: Citing): Statement[] {
  if (type === "code") return [{ text: text.trimEnd(), code: true, sources: [], isClaim: false }];
  const formulas: string[] = [];
  const prepared = text
    .replace(UNCHECKED, "")
    .replace(WORKING, (_, formula: string) => `[=${formulas.push(formula) - 1}]`);
  const marked = (words: string): string =>
    withMarkers(words, citing, { isRow: type === "row" }).replace(/(?<=\]) ?(†?‡|†)/g, (_, sign) =>
      sign === "†" ? "" : "[‡]",
    );
  const lines =
    type === "quote" ? prepared.split("\n").map((line) => line.replace(/^\s*\d{1,3}[.)] /, "")) : [prepared];
  const sentences = lines
    .map(marked)
    .flatMap((line) => (type === "row" || type === "heading" ? line : splitSentences(line)));
  return sentences.map((raw) => {
    const cited = citedBy(raw, citing);
    const formula = formulas[Number(/\[=(\d+)\]/.exec(raw)?.[1])];
    const basis = /‡\]?[.。:]?$/.test(raw) ? "reasoned" : formula ? "computed" : undefined;
    const cells = type === "row" ? raw.split(CELL).map(wordsOf) : undefined;
    const words = cells?.join(" | ").replace(/[ |]{1,20}$/, "") ?? wordsOf(raw);
    return { text: words, cells, ...cited, formula, basis, isClaim: cited.sources.length > 0 };
  });
}

/** "Source: [1]" under a table, quotation or piece of code cites all of it, and so does a quotation's last marker. */
function lendCitations(lenders: Statement[], blocks: ReadBlock[]): void {
  const sources = lenders.flatMap((lender) => lender.sources);
  const fragments = lenders.flatMap((lender) => lender.fragments ?? []);
  const isTable = blocks.at(-1)?.type === "row";
  const above = blocks.slice(isTable ? blocks.findLastIndex(({ type }) => type !== "row") + 1 : -1);
  for (const statement of above.flatMap(({ type, statements }) => (type === "heading" ? [] : statements))) {
    if (sources.length > 0 && statement.sources.length === 0)
      Object.assign(statement, { sources, fragments, isClaim: true });
  }
}

/** The sentence that introduces a list or a piece of code. */
function leadInOf(blocks: ReadBlock[]): Statement | undefined {
  const last = blocks.findLast(({ type }) => type !== "item")?.statements.at(-1);
  return last && !last.code && /[:：]$/.test(last.text) ? last : undefined;
}

/** Only a model can tell a fact from a remark, so all that has the form of a statement counts. */
function mayStateFact(text: string, type: TextBlock["type"]): boolean {
  if (type === "heading" || type === "code" || /[?？]$/.test(text)) return false;
  if (type === "paragraph" && !isCompleteSentence(text)) return false;
  return hasFigures(text) || (text.match(/\p{sc=Han}|[\p{L}\d]+/gu)?.length ?? 0) >= FEWEST_WORDS || type === "row";
}

function wordsOf(raw: string): string {
  const text = raw
    .replace(MARKER, "")
    .replace(/ ?\[(?:=\d+|‡)\]|‡(?=[.。:]?$)|[\ue000\ue001]/g, "")
    .replaceAll(CODE_BRACKET, "[");
  return oneLine(text).replace(/ (?=[.,;。](?: |$))/g, "");
}
