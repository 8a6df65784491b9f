// Choices that every format makes in the same way.
import type { Labels } from "./labels.ts";
import type { CellPart, Report, Section, Sentence } from "./types.ts";

const SINGLE_SOURCE_SIGN = "†";
const REASONED_SIGN = "‡";

/** The signs that follow a statement's markers. */
export function signsOf({ singleSource, basis, code, passageIds }: Partial<Sentence>): string {
  // Code that cites nothing is plainly the writer's own.
  if (code && !passageIds?.length) return "";
  return (singleSource ? SINGLE_SOURCE_SIGN : "") + (basis === "reasoned" ? REASONED_SIGN : "");
}

/** Each sign is explained once, under the first section that has it. */
export function signNotes(section: Section, sections: Section[], labels: Labels): { sign: string; meaning: string }[] {
  const firstWith = (sign: string) =>
    sections.find(({ blocks }) =>
      blocks.some(({ sentences }) => sentences.some((one) => !one.code && signsOf(one).includes(sign))),
    );
  return [
    { sign: SINGLE_SOURCE_SIGN, meaning: labels.singleSource },
    { sign: REASONED_SIGN, meaning: labels.reasoned },
  ].filter(({ sign }) => firstWith(sign) === section);
}

/** The arithmetic behind a computed statement, or nothing. */
export function workingOf({ formula }: Sentence): string {
  if (!formula) return "";
  const readable = formula
    .replace(/\s*(?<!\*)\*(?!\*)\s*/g, " × ")
    .replace(/(?<![\d.,])\d{5,}/g, (digits) => BigInt(digits).toLocaleString("en"));
  return `= ${readable}`;
}

/** What follows a statement that is not supported. Why one is unchecked is left to its evidence, if it has any. */
export function doubtOf(sentence: Sentence, labels: Labels): string {
  const { verdict, reason, passageIds, code, fromMemory, replacesCode } = sentence;
  if (replacesCode) return `(${labels.codeRemoved})`;
  if (!verdict || verdict === "supported") return "";
  if (fromMemory) return `(${labels.fromMemory})`;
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

/** A statement, or a part of a row with its own share of the row's marks. */
export type Cited = Sentence & { row?: Sentence };

/** The pieces of each cell. Every part is cited for itself, and the last also shows the row's verdict. */
export function renderRow<Piece>(
  row: Sentence,
  plain: (text: string) => Piece,
  cite: (part: Cited) => Piece,
): Piece[][] {
  const { cells = [row.text], evidence, verdict, fromMemory } = row;
  const isLast = (column: number) => column === cells.length - 1;
  const parts: CellPart[] =
    row.parts ?? cells.map((text, column) => ({ column, text, passageIds: isLast(column) ? row.passageIds : [] }));
  const last = parts.at(-1);
  // After a repair, the row's working is no longer that of its parts.
  const isWorkedByPart = parts.flatMap(({ formula }) => formula ?? []).join("; ") === row.formula;
  const worked = parts.findLast(({ basis }) => basis === "computed") ?? last;

  function render(part: CellPart): Piece {
    const { text, passageIds } = part;
    const basis = part.basis ?? (part === last && !parts.some((other) => other.basis) ? row.basis : undefined);
    const formula = isWorkedByPart ? part.formula : part === worked ? row.formula : undefined;
    const own = { text, row, basis, formula, passageIds, evidence };
    if (fromMemory && part.lookFor) return cite({ ...own, verdict, fromMemory, lookFor: part.lookFor });
    if (part === last && !(fromMemory && row.parts)) return cite({ ...row, ...own });
    return passageIds.length > 0 || basis ? cite(own) : plain(text);
  }
  return cells.map((_, column) =>
    parts
      .filter((part) => part.column === column)
      .flatMap((part, index, all) => [render(part), ...(index < all.length - 1 ? [plain(spaceAfter(part.text))] : [])]),
  );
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
