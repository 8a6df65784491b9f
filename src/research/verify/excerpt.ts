import { termsOf } from "../../sources/terms.ts";
import { type Line, rankLines } from "./exhibits.ts";
import type { Inspection } from "./inspect.ts";
import type { Claim } from "./types.ts";

const BEST_LINES = 6;

/** The lines that a model reads for one claim: all of a short source, and of a long one what `room` characters hold. */
export function excerptFor(claim: Claim, { ranked, holders }: Inspection, room: number): Line[] {
  const best = [...coveringLines(claim, ranked), ...holders.flatMap((lines) => lines.slice(0, 2))];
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
    ...near(ranked.slice(0, 100)),
    ...opening(200),
  ];
  const chosen = new Set<Line>();
  let left = room;
  for (const line of wanted.flatMap((next) => (next.header ? [next.header, next] : next))) {
    if (chosen.has(line) || line.text.length > left) continue;
    chosen.add(line);
    left -= line.text.length;
  }
  return [...chosen];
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
