import { termsOf } from "../../sources/terms.ts";
import { type Exhibit, rankLines, wholeText } from "./exhibits.ts";
import type { Inspection } from "./inspect.ts";
import type { Line } from "./lines.ts";
import type { Claim } from "./types.ts";

const BEST_LINES = 6;
/** The characters that a model reads for one claim about a whole document, which may draw on several parts of it. */
const ROOM = { cited: 8000, uncited: 3000 };

/** Whole passages: those that a claim cites and, if it cites none or code has a doubt, the likeliest other one. */
export function passagesFor(claim: Claim, { findings }: Inspection): Line[] {
  const cited = claim.cited ? claim.exhibits : [];
  const needsOther = claim.basis !== "reasoned" && (!claim.cited || findings.length > 0);
  const other = needsOther ? likeliestExhibit(claim) : undefined;
  const documenting = claim.code ? exhibitsWithNames(claim, cited) : [];
  const proving = claim.provedInPartBy ?? [];
  return [...new Set([...cited, ...(other ? [other] : []), ...documenting, ...proving])].flatMap(({ lines }) => lines);
}

/** For each option or setting in a block of code that its cited passages lack, another passage that has it. */
function exhibitsWithNames({ text, others = [] }: Claim, cited: Exhibit[]): Exhibit[] {
  const names = [...new Set(text.match(/--[a-z][\w-]+|[a-z]+_\w+/gi))];
  const holds = (name: string) => (exhibit: Exhibit) => wholeText(exhibit).includes(name);
  return names.flatMap((name) => (cited.some(holds(name)) ? [] : (others.find(holds(name)) ?? [])));
}

/** The one that has most of the claim's terms, if it has half. A cited one wins a tie. */
function likeliestExhibit({ text, exhibits, others = [] }: Claim): Exhibit | undefined {
  const terms = [...new Set(termsOf(text))];
  const shared = ({ index }: Exhibit): number => terms.filter((term) => index.has(term)).length;
  const [best] = [...exhibits, ...others].sort((a, b) => shared(b) - shared(a));
  return best && shared(best) * 2 >= terms.length ? best : undefined;
}

/** The lines that a model reads of whole documents: all of a short one, and of a long one the likeliest. */
export function excerptFor(claim: Claim, { ranked, holders }: Inspection): Line[] {
  const focus = new Set(claim.focus);
  const isNamed = ({ part }: Line): boolean => focus.has(part);
  const best = [
    ...ranked.filter(isNamed).slice(0, BEST_LINES),
    ...coveringLines(claim, ranked),
    ...holders.flatMap((lines) => lines.slice(0, 2)),
  ];
  const near = (lines: Line[]): Line[] =>
    lines.flatMap(({ exhibit, position }) => exhibit.lines.slice(Math.max(0, position - 1), position + 2));
  // A page's opening says who and when it is about. An uncited claim gets only what shares its words.
  const opening = (count: number): Line[] =>
    claim.cited ? claim.exhibits.flatMap((e) => e.lines.slice(0, count)) : [];
  const wanted = [
    ...best,
    ...ranked.slice(0, BEST_LINES),
    ...opening(4),
    ...near(best),
    ...(focus.size > 0 ? claim.exhibits.flatMap(({ lines }) => lines.filter(isNamed)) : []),
    ...near(ranked.slice(0, 100)),
    ...opening(200),
  ];
  const chosen = new Set<Line>();
  let left = claim.cited ? ROOM.cited : ROOM.uncited;
  for (const line of wanted.flatMap((next) => [...next.header, next])) {
    if (chosen.has(line) || line.text.length > left) continue;
    chosen.add(line);
    left -= line.text.length;
  }
  return [...chosen];
}

/** For a second look: what the model's own search words find, beside what it saw the first time. */
export function widened(excerpt: Line[], claim: Claim, search: string): Line[] {
  const asked = { ...claim, text: search, focus: undefined };
  const ranked = rankLines(termsOf(search), claim.exhibits);
  const found = ranked.length > 0 ? excerptFor(asked, { ranked, holders: [], findings: [] }) : [];
  return [...new Set([...excerpt, ...found])];
}

/** A claim has several parts, often far apart in its source. Each line is the best for the terms that remain. */
function coveringLines({ text, exhibits }: Claim, ranked: Line[]): Line[] {
  const remaining = new Set(termsOf(text));
  const lines: Line[] = [];
  for (let next = ranked[0]; next && lines.length < BEST_LINES; next = rankLines(remaining, exhibits)[0]) {
    lines.push(next);
    for (const term of termsOf(next.text)) remaining.delete(term);
  }
  return lines;
}
