// All that code can say about a claim, with no model.
import { splitCodeSpans } from "../../report/plain.ts";
import { termsOf } from "../../sources/terms.ts";
import { isAbsent, mayBeWorkedOut } from "./absent.ts";
import { checkWorking, repeatable } from "./computed.ts";
import { type Given, numbersByValue, numbersOf, rankLines, wholeText, wordingIn } from "./exhibits.ts";
import { bearsOut } from "./figures/compare.ts";
import { type Figure, figuresIn } from "./figures/read.ts";
import type { Line } from "./lines.ts";
import { changedFigure } from "./repeats.ts";
import type { Claim, ClaimNote } from "./types.ts";
import { holdsQuotation, quotationsIn, wordingOf } from "./wording.ts";

export interface Inspection {
  findings: ClaimNote[];
  /** The lines that share its terms, best first. */
  ranked: Line[];
  /** For each amount and operand that was found, the lines that give it, best first. */
  holders: Line[][];
}

const NAME = /(?<![\w-])-{0,2}[a-z_][\w-]*/gi;
const COMMENT = /(?:^|\s)(?:#|\/\/|--) .*/gm;
const NAMES_LISTED = 12;

export function inspect(claim: Claim): Inspection {
  const ranked = rankLines(termsOf(claim.text), claim.exhibits);
  if (claim.code) return { findings: missingNames(claim.text, claim), ranked, holders: [] };

  const pieces = splitCodeSpans(claim.text);
  const prose = pieces.filter((_, position) => position % 2 === 0).join(" ");
  const code = pieces.filter((_, position) => position % 2 === 1).join("\n");
  const figures = figuresIn(prose);
  const working = claim.formula ? checkWorking(claim, claim.formula, figures) : undefined;
  const sought = figures
    .filter((figure) => figure.kind !== "count" && !working?.explained.includes(figure))
    .map((figure) => ({ figure, given: sourcesOf(figure, claim) }));
  const missing = sought.flatMap(({ figure, given }) => (given.length === 0 ? figure : []));
  const holders = sought
    .filter(({ figure }) => figure.kind === "amount" && !isRepeatable(figure, claim))
    .map(({ given }) => given.flatMap(({ line }) => line ?? []));
  const places = new Map(ranked.map((line, place) => [line, place]));
  const byRank = (a: Line, b: Line): number => (places.get(a) ?? places.size) - (places.get(b) ?? places.size);
  const changed = claim.basis && claim.basis !== "source" ? [] : changedFigure(claim, ranked, missing);
  return {
    findings: [
      ...(working?.findings ?? []),
      ...(changed.length > 0 ? changed : missingFigures(missing, claim, ranked)),
      ...missingQuotations(prose, claim),
      ...missingNames(code, claim),
    ],
    ranked,
    holders: [...holders, ...(working?.holders ?? [])].map((lines) => lines.sort(byRank)),
  };
}

export function hasFigures(text: string): boolean {
  return figuresIn(text).some(({ kind }) => kind === "amount" || kind === "year");
}

/** Most figures stand in the source as they are. Only the others are compared with each of its numbers. */
function sourcesOf(figure: Figure, { exhibits, header }: Claim): Given[] {
  const fits = ({ reading, line }: Given): boolean =>
    bearsOut(reading, figure, { inTable: Boolean(header) || line?.kind === "laid-out" });
  const same = exhibits
    .flatMap((exhibit) => figure.readings.flatMap(({ value }) => numbersByValue(exhibit).get(value) ?? []))
    .filter(fits);
  return same.length > 0 ? same : exhibits.flatMap((exhibit) => numbersOf(exhibit).filter(fits));
}

function isRepeatable({ readings }: Figure, claim: Claim): boolean {
  const given = repeatable(claim);
  return readings.some(({ value }) => given.some((other) => other.value === value));
}

/** Never a fault: the source may spell a figure in a language, a calendar or a unit that code does not know. */
function missingFigures(missing: Figure[], claim: Claim, ranked: Line[]): ClaimNote[] {
  const own = missing.filter((figure) => !isRepeatable(figure, claim));
  const absent = own.find((figure) => isAbsent(figure, claim, ranked));
  if (absent) {
    const weight = mayBeWorkedOut(absent, claim) ? "doubt" : "conflict";
    return [{ weight, reason: `The source does not give the figure ${absent.text}.`, isAbsence: true }];
  }
  const texts = [...new Set(own.map(({ text }) => text))];
  return texts.length > 0 ? [{ weight: "doubt", reason: `Not found in the source: ${texts.join(", ")}.` }] : [];
}

/** Only a doubt: quotation marks also go around titles, terms and translations. */
function missingQuotations(prose: string, { exhibits, topic = "" }: Claim): ClaimNote[] {
  return quotationsIn(prose)
    .filter(
      (quotation) => ![wordingOf(topic), ...exhibits.map(wordingIn)].some((all) => holdsQuotation(all, quotation)),
    )
    .map((quotation) => ({ weight: "doubt", reason: `The source does not have the words “${quotation}”.` }));
}

/** Only a doubt: code also holds placeholders, and the language's own words. A flag's case matters, a name's does not. */
function missingNames(code: string, { exhibits, topic = "" }: Claim): ClaimNote[] {
  const names = new Set(code.replace(COMMENT, "").match(NAME));
  if (names.size === 0) return [];
  const keyOf = (name: string): string => (name.startsWith("-") ? name : name.toLowerCase());
  const known = new Set([topic, ...exhibits.map(wholeText)].flatMap((text) => text.match(NAME) ?? []).map(keyOf));
  const missing = [...names].filter((name) => !known.has(keyOf(name)));
  const flagsFirst = missing.sort((a, b) => Number(b.startsWith("-")) - Number(a.startsWith("-")));
  const reason = `Names not found in the source: ${flagsFirst.slice(0, NAMES_LISTED).join(" ")}`;
  return missing.length > 0 ? [{ weight: "doubt", reason }] : [];
}
