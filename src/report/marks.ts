// What a writer puts in square brackets: `[P2]` cites, `[= 3 / 4]` computes, `[reasoned]` infers, `[not found]` admits,
// and `[find: words]` asks for a source.
import { outsideCode } from "./plain.ts";
import type { Sentence } from "./types.ts";

export interface Marks {
  labels: string[];
  formulas: string[];
  reasoned: boolean;
  gap: boolean;
  searches: string[];
}

/** One pair of brackets may hold several marks, as in `[P1, P3]`, `[P1, p. 7]` or `[reasoned from P2]`. */
const MARK = /[[【]\s*\^?(?:P\d+\b|=|reason(?:ed|ing)\b|not found\b|find:)(?:[^[\]【】]|\[[^[\]]*\]){0,400}[\]】]/
  .source;
const LINKED_MARK = String.raw`${MARK}(?:\((?:#|\w+:)[^()\s]*\))?`;
const RUN = String.raw`${LINKED_MARK}(?:[,;，、]?\s?${LINKED_MARK})*`;
/** Models also wrap their marks in brackets or stars, which go with them. */
const MARKS = new RegExp(
  String.raw`\s?(?:[(（](?:(?:sources?|see):? )?${RUN}[)）]|\[${RUN}\]|(?<!\S)(\*{1,2})${RUN}\1|${RUN})`,
  "gi",
);
const LEADING_MARKS = new RegExp(String.raw`^[*_(]*(?:(?:sources?|来源)[:：]?[*_]*\s*)?${RUN}[*_).]*(?=\s|$)`, "i");
const LABEL = /\bP(\d+)(?:\s*[–-]\s*P?(\d+))?((?:\s*[,、]\s*\d+\b)*)/gi;
const SEARCH = /\bfind:(.*).$/is;
const LONGEST_RANGE = 20;

/** Takes the marks out of a text. Those in a code span are code. */
export function takeMarks(raw: string): { text: string; marks: Marks } {
  const found: string[] = [];
  const text = outsideCode(raw, (prose) =>
    prose.replace(MARKS, (run) => {
      found.push(...(run.match(new RegExp(MARK, "gi")) ?? []));
      return "";
    }),
  );
  const all = found.map((mark) => mark.replace(SEARCH, "")).join("");
  const marks = {
    labels: [...all.matchAll(LABEL)].flatMap(labelsIn),
    formulas: found.map((mark) => (SEARCH.test(mark) ? "" : mark)).flatMap(formulaIn),
    reasoned: /\breason(?:ed|ing)\b/i.test(all),
    gap: /\bnot found\b/i.test(all),
    searches: found.flatMap((mark) => SEARCH.exec(mark)?.[1]?.trim() || []),
  };
  return { text, marks };
}

export function hasMarks(raw: string): boolean {
  return takeMarks(raw).text !== raw;
}

/** The marks that open a text, which belong to whatever stands before it. */
export function leadingMarks(raw: string): string {
  return LEADING_MARKS.exec(raw)?.[0] ?? "";
}

/** A sentence's marks as a writer would put them. */
export function marksOf(
  { passageIds, formula, basis, gap, fromMemory, lookFor = [] }: Sentence,
  labelOf: (id: string) => string | undefined,
) {
  const marks = [
    ...passageIds.flatMap((id) => labelOf(id) ?? []),
    ...(formula?.split("; ").map((one) => `= ${one}`) ?? []),
    ...(basis === "reasoned" ? ["reasoned"] : []),
    ...(gap ? ["not found"] : []),
    ...(fromMemory ? lookFor.map((words) => `find: ${words}`) : []),
  ];
  return marks.map((mark) => `[${mark}]`).join("");
}

function labelsIn([, first = "", last = first, others = ""]: RegExpExecArray): string[] {
  const length = Number(last) - Number(first) + 1;
  const range = length > 0 && length <= LONGEST_RANGE ? Array.from({ length }, (_, n) => Number(first) + n) : [first];
  return [...range, ...(others.match(/\d+/g) ?? [])].map((number) => `P${number}`);
}

function formulaIn(mark: string): string[] {
  const formula = /=(.*).$/s.exec(mark)?.[1] ?? "";
  return formula
    .replace(/[\s,;]*\[?\bP\d+\b\]?/g, "")
    .split(";")
    .map((one) => one.replace(/^\s*=/, "").replaceAll("\\*", "*").trim())
    .filter(Boolean);
}
