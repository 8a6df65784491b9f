// Finds the figures in a sentence, with every way in which each can be read.
import { type Unit, unitsAt } from "./units.ts";
import { CHINESE_NUMBER, chineseValue, ENGLISH_NUMBER, englishValue, IMPLIED, scaleAt } from "./words.ts";

export interface Reading {
  value: number;
  /** The size of its last stated digit: 100,000 for "5.2 million". */
  step: number;
  unit?: Unit;
}

export interface Figure {
  /** As it is written, with its scale and unit. */
  text: string;
  readings: Reading[];
  /** A `count` is a small number in words, and a `label` is part of a name, such as COVID-19 or Table 2. */
  kind: "amount" | "year" | "day" | "count" | "label";
  hedge?: "about" | "over" | "under";
}

const DIGITS = String.raw`\d{1,3}(?:[ '’]\d{3}(?!\d)){1,6}(?:[.,]\d{1,12})?|\d{1,30}(?:[.,]\d{1,30}){0,8}|(?<![\p{L}\d.])\.\d{1,12}`;
const NUMBER = new RegExp(`(${DIGITS})|(${CHINESE_NUMBER})|${ENGLISH_NUMBER}`, "giu");
const CURRENCY = /([$€£¥₹]|\b(?:USD|EUR|GBP|JPY|CNY|RMB|INR)) ?$/;
const LETTER_SCALES: Record<string, number> = { k: 1e3, m: 1e6, b: 1e9, t: 1e12 };
const RANGE = /^ ?(?:[-–—~到至]|to|and|or|bis|à) ?[$€£¥₹]?$/;
const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}";
const MONTH_BEFORE = new RegExp(`\\b${MONTH}\\.? $`);
const MONTH_AFTER = new RegExp(`^(?:(?:st|nd|rd|th|\\.)? (?:of )?${MONTH}\\b|[月日号])`);
const LABEL = /(?:\p{sc=Latin}|\p{Lu}\p{L}{0,20}-|\b(?:Table|Figure|Fig\.|Section|Chapter|Step|Appendix) |[图表第[])$/u;
const HEDGES: [Figure["hedge"], RegExp][] = [
  ["over", /(?:\b(?:over|above|more than|at least|exceed\w*|über|plus de|más de)|[>≥]|超过?|逾|至少) ?\D{0,3}$/i],
  ["under", /(?:\b(?:under|below|less than|fewer than|up to|nearly|almost|fast)|[<≤]|近|不到|不足) ?\D{0,3}$/i],
  ["about", /(?:\b(?:about|around|roughly|approx\w*|some|estimated|etwa|rund|environ)|[~≈]|约) ?\D{0,3}$/i],
];
/** How far around a number its hedge, scale and unit are looked for. */
const REACH = 36;

export const figuresIn = (sentence: string): Figure[] => splitAtFigures(sentence).figures;

/** A sentence's figures, and the words before, between and after them. */
export function splitAtFigures(sentence: string): { figures: Figure[]; words: string[] } {
  const text = withPlainDigits(sentence);
  const figures: Figure[] = [];
  const words: string[] = [];
  let end = 0;
  for (const match of text.matchAll(NUMBER)) {
    if (match.index < end) continue;
    const found = readFigure(text, match);
    const previous = figures.at(-1);
    const between = text.slice(end, match.index);
    if (previous && RANGE.test(between)) shareAcrossRange(previous, found.figure, found.scale);
    figures.push(found.figure);
    words.push(between);
    end = found.end;
  }
  return { figures, words: [...words, text.slice(end)] };
}

/** What a source's sentence gives beside its figures: words such as "half", and the parts of "5 300" or "1.2.2020". */
export function impliedReadings(sentence: string): Reading[] {
  const words = IMPLIED.flatMap(([pattern, values]) => (pattern.test(sentence) ? values : []));
  const compounds = sentence.match(/(?<!\d)(?:\d{1,3}(?: \d{3}\b)+|\d{1,2}\.\d{1,2}\.\d{4}|\d{1,2},\d{4})/g) ?? [];
  const parts = compounds.flatMap((compound) => compound.split(/\D/).map(Number));
  return [...words, ...parts].map((value) => ({ value, step: 1 }));
}

function withPlainDigits(text: string): string {
  return text
    .replace(/(?<!m)[⁰¹²³⁴-⁹]+|[¼½¾]/g, " ")
    .replaceAll("，", "、")
    .normalize("NFKC")
    .replace(/[٠-٩۰-۹]/g, (digit) => String(digit.charCodeAt(0) % 16))
    .replace(/[०-९]/g, (digit) => String(digit.charCodeAt(0) - 0x966))
    .replaceAll("٫", ".")
    .replaceAll("٬", ",")
    .replaceAll("٪", "%");
}

function readFigure(text: string, match: RegExpExecArray) {
  const [written, digits, chinese] = match;
  const before = text.slice(Math.max(0, match.index - REACH), match.index);
  const after = text.slice(match.index + written.length, match.index + written.length + REACH);
  const numbers = digits ? digitValues(digits) : [(chinese ? chineseValue : englishValue)(written)];
  const currency = CURRENCY.exec(before)?.[1];
  const word = scaleAt(after);
  const suffix = unitsAt(after.slice(word.length));
  const prefix = before.endsWith("百分之") ? "%" : currency;
  const units = prefix ? unitsAt(prefix).units : suffix.units;
  const letter = digits && /^[kmbt]\b/i.exec(after)?.[0];
  const letterScale = letter ? LETTER_SCALES[letter.toLowerCase()] : undefined;
  const scale = (currency && letterScale) || word.scale;

  const readings = numbers.flatMap((number): Reading[] => {
    const inUnits = units.length > 0 ? units.map((unit) => scaled(number, scale, unit)) : [scaled(number, scale)];
    // 5m is five metres or five million, and 三成 is three tenths.
    if (letterScale && !currency) return [...inUnits, scaled(number, letterScale)];
    return after.startsWith("成") ? [...inUnits, scaled(number, 10)] : inUnits;
  });
  const tail = after.slice(0, letter ? 1 : word.length + suffix.length);
  const bare = units.length === 0 && tail === "";
  const decade = /^['’]?s\b/.test(after) ? "s" : "";
  const figure: Figure = {
    text: `${currency ?? ""}${written}${tail}${decade}`,
    readings,
    kind: kindOf(written, readings[0]?.value ?? 0, { before, after, bare }),
    hedge: /^[多余+]/.test(after) ? "over" : HEDGES.find(([, pattern]) => pattern.test(before))?.[0],
  };
  return { figure, scale, end: match.index + written.length + tail.length };
}

function kindOf(written: string, value: number, around: { before: string; after: string; bare: boolean }) {
  const { before, after, bare } = around;
  const inDigits = /\d/.test(written);
  // 三四百 is "three or four hundred", and no one number.
  if (/^[一二两三四五六七八九]{2}(?:[十百千万亿]|$)/.test(written)) return "count";
  if (!inDigits) return value > 20 || (!bare && value > 1) ? "amount" : "count";
  if (!bare) return "amount";
  if (/^(?:1\d|20)\d\d$/.test(written)) return "year";
  if (value <= 31 && (MONTH_BEFORE.test(before) || MONTH_AFTER.test(after) || /\d[-/:]$/.test(before))) return "day";
  return LABEL.test(before) || /\..*\./.test(written.replace(/\.\d{3}/g, "")) ? "label" : "amount";
}

/** Readings are compared by the million, which is several times faster when all are made by one literal. */
function scaled({ value, step }: Reading, scale: number, unit?: Unit): Reading {
  return { value: value * scale, step: step * scale, unit };
}

/** 1,234 is over a thousand in one language and just over one in another, so it has both readings. */
function digitValues(digits: string): Reading[] {
  const text = digits.replace(/[ '’]/g, "");
  const withPoint = /^(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?$/.test(text) && text.replaceAll(",", "");
  const withComma =
    /^(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?$/.test(text) && text.replaceAll(".", "").replace(",", ".");
  const valid = [...new Set([withPoint, withComma].filter((form) => form !== false))];
  // What is neither, such as the version 3.10.2, still has to be the same on both sides.
  if (valid.length === 0) valid.push(text.replace(/\D/g, ""));
  return valid.map((form) => ({ value: Number(form), step: 10 ** -(form.split(".")[1]?.length ?? 0) }));
}

/** In "5 to 10 million" the first number borrows from the second. In "2019–20" the second borrows from the first. */
function shareAcrossRange(first: Figure, second: Figure, scale: number): void {
  const [from, to] = [first.readings[0], second.readings[0]];
  if (!from || !to) return;
  if (first.kind === "year" && to.value < 100) {
    second.readings.push({ value: from.value - (from.value % 100) + to.value, step: 1 });
  } else if (scale > 1 && from.step <= 1) {
    first.readings.push(...first.readings.map((reading) => scaled(reading, scale)));
  }
}
