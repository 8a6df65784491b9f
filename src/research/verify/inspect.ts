// All that code can say about a claim, with no model.
import { termsOf } from "../../sources/terms.ts";
import {
  type Exhibit,
  type Given,
  type Line,
  mentions,
  numbersByValue,
  numbersOf,
  rankLines,
  wordedLine,
  wordingIn,
} from "./exhibits.ts";
import { bearsOut } from "./figures/compare.ts";
import { type Figure, figuresIn } from "./figures/read.ts";
import type { Claim } from "./types.ts";
import {
  holdsQuotation,
  isSpeech,
  languageOf,
  mayBeEnglish,
  namesIn,
  quotationsIn,
  repeats,
  wordingOf,
} from "./wording.ts";

export interface Finding {
  /**
   * A `fault` fails the claim, whatever a model says. The others are put to the model. With no model to ask, a
   * `likely` fault is enough to flag a claim in someone's report, but never to remove one.
   */
  weight: "fault" | "likely" | "doubt";
  reason: string;
}

export interface Inspection {
  findings: Finding[];
  /** The lines that share its terms, best first. */
  ranked: Line[];
  /** For each figure that was found, the lines that give it, best first. */
  holders: Line[][];
  /** Lines that say the claim word for word, as a whole sentence or as part of one. */
  repeated: { whole: Line[]; part: Line[] };
}

/** A paraphrase changes words too. A source is suspect when it lacks several terms and keeps at most this share. */
const LEAST_SHARED = { alone: 0.25, withNameMissing: 0.7 };
const SEVERAL_TERMS = 5;
const LINES_COMPARED = 30;

export function inspect(claim: Claim): Inspection {
  const ranked = rankLines(termsOf(claim.text), claim.exhibits);
  const places = new Map(ranked.map((line, place) => [line, place]));
  const byRank = (a: Line, b: Line): number => (places.get(a) ?? places.size) - (places.get(b) ?? places.size);
  const figures = claimedFigures(claim.text, claim.exhibits).map((figure) => ({
    figure,
    given: sourcesOf(figure, claim),
  }));
  const claimed = { text: claim.text, wording: wordingOf(claim.text) };
  const repeated = (how: string): Line[] =>
    ranked.slice(0, LINES_COMPARED).filter((line) => repeats(wordedLine(line), claimed, line.exhibit.language) === how);
  return {
    findings: [
      ...(claim.fault ? [{ weight: "fault" as const, reason: claim.fault }] : []),
      ...figures.flatMap(({ figure, given }) => (given.length > 0 ? [] : missingFigure(figure, claim))),
      ...figures.flatMap(({ figure, given }) => misplacedFigure(figure, given, claim)),
      ...missingQuotations(claim),
      ...missingWords(claim),
    ],
    ranked,
    holders: figures
      .filter(({ figure }) => figure.kind === "amount" || figure.kind === "year")
      .map(({ given }) => given.flatMap(({ line }) => line ?? []).sort(byRank)),
    repeated: { whole: repeated("whole"), part: repeated("part") },
  };
}

export function hasFigures(text: string): boolean {
  return claimedFigures(text).some(({ kind }) => kind === "amount" || kind === "year");
}

function claimedFigures(text: string, exhibits: Exhibit[] = []): Figure[] {
  // A row or a short sentence shows no language, and is read like its sources.
  const likeSources = mayBeEnglish(text) && exhibits.every(({ language }) => language === "english");
  return figuresIn(text, likeSources || languageOf(text) !== "other");
}

function sameNumbers({ readings }: Figure, { exhibits }: Claim): Given[] {
  return exhibits.flatMap((exhibit) => readings.flatMap(({ value }) => numbersByValue(exhibit).get(value) ?? []));
}

/** Most figures stand in the source as they are. Only the others are compared with each of its numbers. */
function sourcesOf(figure: Figure, claim: Claim): Given[] {
  const fits = ({ reading, line }: Given): boolean =>
    bearsOut(reading, figure, { inTable: Boolean(claim.header ?? line?.header) });
  const same = sameNumbers(figure, claim).filter(fits);
  return same.length > 0 ? same : claim.exhibits.flatMap((exhibit) => numbersOf(exhibit).filter(fits));
}

/** A claim in one language may cite a text in another, whose words and spelled-out numbers code cannot match. */
function mayBeTranslated({ text, exhibits }: Claim): boolean {
  const language = languageOf(text);
  const isSame = (exhibit: Exhibit): boolean =>
    exhibit.language === "english" ? mayBeEnglish(text) : language === "chinese" && exhibit.language === language;
  if (exhibits.every(isSame)) return false;
  const words = termsOf(text).filter((term) => !/\d/.test(term));
  return words.filter((term) => exhibits.some(({ index }) => index.has(term))).length <= words.length / 2;
}

/** A sentence that cites nothing may speak of a figure that the user gave, in any spelling. */
function isFromTopic({ readings }: Figure, { cited, topic }: Claim): boolean {
  if (cited || !topic) return false;
  const given = figuresIn(topic, mayBeEnglish(topic)).flatMap((figure) => figure.readings);
  return readings.some(({ value }) => given.some((other) => other.value === value));
}

function missingFigure(figure: Figure, claim: Claim): Finding[] {
  const { kind, text, readings } = figure;
  const value = readings[0]?.value ?? 0;
  const reason = `The source does not give the figure ${text}.`;
  if (isFromTopic(figure, claim)) return [{ weight: "doubt", reason }];
  const other = sameNumbers(figure, claim).find(({ reading }) => reading.unit);
  if (other) return [{ weight: "fault", reason: `The source gives ${other.text}, not ${text}.` }];
  // "Three" can be counted from a list, and "7 May" worked out from "on Monday".
  if (kind === "count") return value > 1 ? [{ weight: "doubt", reason }] : [];
  if (kind === "label") return [{ weight: "doubt", reason }];
  if (kind === "day") return [{ weight: "likely", reason }];
  const mayBeSpelled =
    !/\d/.test(text) || (Number.isInteger(value) && value <= 100 && claim.exhibits.some((e) => e.language === "other"));
  return [{ weight: mayBeSpelled && mayBeTranslated(claim) ? "doubt" : "fault", reason }];
}

/** The number is there, but each sentence that gives it speaks of another year or of something else. */
function misplacedFigure(figure: Figure, given: Given[], claim: Claim): Finding[] {
  const lines = new Set(given.map(({ line }) => line));
  if (figure.kind !== "amount" || lines.size === 0 || [...lines].some((line) => !line || line.header)) return [];
  const texts = [...lines].map((line) => line?.text ?? "");
  const yearsIn = (text: string): string[] => text.match(/(?<![\d.,])(?:1[5-9]|20)\d\d(?![\d%]|[.,]\d)/g) ?? [];
  const years = yearsIn(claim.text);
  const isOtherPeriod = (text: string): boolean =>
    yearsIn(text).length > 0 && !yearsIn(text).some((year) => years.includes(year));
  if (years.length > 0 && texts.every(isOtherPeriod)) {
    return [{ weight: "likely", reason: `The source gives ${figure.text} for ${yearsIn(texts[0] ?? "")[0]}.` }];
  }
  const subject = new Set(termsOf(claim.text.replace(figure.text, " ")).filter((term) => !/\d/.test(term)));
  if (mayBeTranslated(claim) || texts.some((text) => termsOf(text).some((term) => subject.has(term)))) return [];
  return [{ weight: "doubt", reason: `The source may give ${figure.text} for something else.` }];
}

function missingQuotations(claim: Claim): Finding[] {
  return quotationsIn(claim.text)
    .filter((quotation) => !claim.exhibits.some((exhibit) => holdsQuotation(wordingIn(exhibit), quotation)))
    .map((quotation) => {
      const language = languageOf(claim.text);
      const isTranslated = claim.exhibits.some((exhibit) => exhibit.language !== language) && mayBeTranslated(claim);
      const isQuotation = isSpeech(quotation, claim.text) && !isTranslated;
      return { weight: isQuotation ? "fault" : "doubt", reason: `The source does not have the words “${quotation}”.` };
    });
}

function missingWords(claim: Claim): Finding[] {
  if (!claim.cited || mayBeTranslated(claim)) return [];
  const isMissing = (term: string): boolean => !claim.exhibits.some((exhibit) => mentions(exhibit, term));
  const terms = [...new Set(termsOf(claim.text))];
  const missing = terms.filter(isMissing).length;
  const shared = 1 - missing / terms.length;
  const names = namesIn(claim.text).filter((name) => termsOf(name).some(isMissing));
  if (names.length > 0) {
    const isLikely = shared <= LEAST_SHARED.withNameMissing && (names.length > 1 || missing >= SEVERAL_TERMS);
    const reason = `The source does not mention ${names.slice(0, 4).join(", ")}.`;
    return [{ weight: isLikely ? "likely" : "doubt", reason }];
  }
  const isUnrelated = missing >= SEVERAL_TERMS && shared <= LEAST_SHARED.alone;
  return isUnrelated ? [{ weight: "likely", reason: "The source has almost none of its words." }] : [];
}
