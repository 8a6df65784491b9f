// Choices that every format makes in the same way.
import { fill, type Labels } from "./labels.ts";
import type { Report, Section, Sentence } from "./types.ts";

const SINGLE_SOURCE_SIGN = "†";
const REASONED_SIGN = "‡";

/** The signs that follow a statement's markers. */
export function signsOf({ singleSource, basis }: Pick<Sentence, "singleSource" | "basis">): string {
  return (singleSource ? SINGLE_SOURCE_SIGN : "") + (basis === "reasoned" ? REASONED_SIGN : "");
}

/** Each sign is explained once, under the first section that has it. */
export function signNotes(section: Section, sections: Section[], labels: Labels): { sign: string; meaning: string }[] {
  const firstWith = (sign: string) =>
    sections.find(({ blocks }) => blocks.some(({ sentences }) => sentences.some((one) => signsOf(one).includes(sign))));
  return [
    { sign: SINGLE_SOURCE_SIGN, meaning: labels.singleSource },
    { sign: REASONED_SIGN, meaning: labels.reasoned },
  ].filter(({ sign }) => firstWith(sign) === section);
}

/** The arithmetic behind a computed statement, or nothing. */
export function workingOf({ formula }: Sentence, labels: Labels): string {
  if (!formula) return "";
  const readable = formula
    .replace(/\s*(?<!\*)\*(?!\*)\s*/g, " × ")
    .replace(/(?<![\d.,])\d{5,}/g, (digits) => BigInt(digits).toLocaleString("en"));
  return fill(labels.computed, { formula: readable });
}

/** What follows a statement that is not supported. Why one is unchecked is left to its evidence, if it has any. */
export function doubtOf({ verdict, reason, passageIds, code }: Sentence, labels: Labels): string {
  if (!verdict || verdict === "supported") return "";
  const isExplainedHere = reason && (verdict === "unsupported" || passageIds.length === 0 || code);
  return isExplainedHere ? `(${labels[verdict]}: ${reason.replace(/\.$/, "")})` : `(${labels[verdict]})`;
}

/** Markers go before closing punctuation. An extract keeps its own, so that it stays word for word. */
export function splitAtStop(text: string, { extracts }: Pick<Report, "extracts"> = {}) {
  const stop = !extracts && /[^.]\.$|[。:：;]$/.test(text) ? text.slice(-1) : "";
  return { words: text.slice(0, text.length - stop.length), stop };
}

/** The sentences of each item of a list. */
export function itemsOf(sentences: Sentence[]): Sentence[][] {
  return groups(sentences, ({ continues }) => Boolean(continues));
}

/** A paragraph or an item as stretches of prose, with each block of code alone between them. */
export function stretchesOf(sentences: Sentence[]): Sentence[][] {
  return groups(sentences, (sentence, previous) => !sentence.code && !previous.code);
}

function groups(sentences: Sentence[], joins: (sentence: Sentence, previous: Sentence) => boolean): Sentence[][] {
  const all: Sentence[][] = [];
  for (const [index, sentence] of sentences.entries()) {
    const previous = sentences[index - 1];
    if (previous && joins(sentence, previous)) all.at(-1)?.push(sentence);
    else all.push([sentence]);
  }
  return all;
}

/** A statement, or a cell of a row with its own share of the row's marks. */
export type Cited = Sentence & { row?: Sentence };

/** Each cell is cited for itself. The last also shows the row's verdict. */
export function renderRow<Cell>(row: Sentence, plain: (text: string) => Cell, cite: (cell: Cited) => Cell): Cell[] {
  const { cells = [row.text], cellMarks = [] } = row;
  const hasBasis = (index: number) => cellMarks[index]?.basis !== undefined;
  const lastOf = (fits: (index: number) => boolean) => [...cells.keys()].findLast(fits) ?? cells.length - 1;
  const [last, worked] = [cells.length - 1, lastOf((index) => cellMarks[index]?.basis === "computed")];
  const unclaimed = row.passageIds.filter((id) => !cellMarks.some(({ passageIds }) => passageIds.includes(id)));
  // The verifier may have dropped a cell's citations, and found its proof elsewhere.
  const kept = cells.map((_, index) => cellMarks[index]?.passageIds.filter((id) => row.passageIds.includes(id)) ?? []);
  const isBereft = (index: number) => kept[index]?.length === 0 && Boolean(cellMarks[index]?.passageIds.length);
  // Proof that no cell claims is the whole row's. On the last cell it would pass for that column's own.
  const heir = cellMarks.length === 0 ? last : ([...cells.keys()].findLast(isBereft) ?? 0);
  // After a repair, the row's working is no longer that of its cells.
  const isWorkedByCell = cellMarks.flatMap(({ formula }) => formula ?? []).join("; ") === row.formula;
  return cells.map((text, index) => {
    const inherited = isBereft(index) && unclaimed.length === 0 ? row.passageIds : index === heir ? unclaimed : [];
    const own = [...(kept[index] ?? []), ...inherited];
    const basis = cellMarks[index]?.basis ?? (index === lastOf(hasBasis) ? row.basis : undefined);
    const formula = isWorkedByCell ? cellMarks[index]?.formula : index === worked ? row.formula : undefined;
    const cell = { text, row, basis, evidence: row.evidence, formula };
    if (index === last) return cite({ ...row, ...cell, passageIds: own });
    return own.length > 0 || basis ? cite({ ...cell, passageIds: own }) : plain(text);
  });
}

/** What goes between this sentence and the next. */
export function spaceAfter(text: string): string {
  return /[。！？]$/.test(text) ? "" : " ";
}

/** The gaps to list after the text: those that it does not already state. */
export function gapsToList({ gaps, sections }: Pick<Report, "gaps" | "sections">): string[] {
  const wording = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const sentences = sections.flatMap(({ blocks }) => blocks.flatMap((block) => block.sentences));
  const stated = sentences.filter(({ gap }) => gap).map(({ text }) => wording(text));
  return gaps.filter((gap) => !stated.some((sentence) => sentence.includes(wording(gap))));
}
