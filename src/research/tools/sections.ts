// Moving around one document: its outline, and the stretch of it that a researcher asks for.
import { sum } from "../../lists.ts";
import { rankPassages } from "../../sources/ranking.ts";
import type { DocumentPassage } from "../../sources/types.ts";
import { oneLine } from "../../text.ts";

const OUTLINE_CHARACTERS = 3000;
/** A section shorter than this comes with what follows it. */
const SHORTEST_STRETCH = 1200;

const headingsOf = ({ heading }: DocumentPassage): string[] => heading?.split(" › ") ?? [];
const lengthOf = (passages: DocumentPassage[]): number => sum(passages.map(({ text }) => text.length));
const folded = (text: string): string => oneLine(text.replace("§", "")).toLowerCase();

/** The headings, as many levels deep as fit. A document without any is outlined by the start of each page or slide. */
export function outlineOf(passages: DocumentPassage[]): string {
  const entries = passages.flatMap((passage, index) => {
    const before = passages[index - 1];
    const [own, earlier] = [headingsOf(passage), before ? headingsOf(before) : []];
    const firstNew = own.findIndex((heading, depth) => heading !== earlier[depth]);
    const page = passage.page ? ` (p. ${passage.page})` : "";
    const added = firstNew < 0 ? [] : own.slice(firstNew);
    return added.map((heading, more) => ({ depth: firstNew + more, line: `${heading.slice(0, 80)}${page}` }));
  });
  const starts = passages
    .filter(({ location }, index) => location && location !== passages[index - 1]?.location)
    .map(({ location, text }) => ({ depth: 0, line: `${location}: ${oneLine(text).slice(0, 50)}` }));
  const all = entries.length > 0 ? entries : starts;
  const downTo = (deepest: number): string =>
    all.flatMap(({ depth, line }) => (depth <= deepest ? `${" ".repeat(depth)}${line}` : [])).join("\n");
  const outline = [5, 4, 3, 2, 1].map(downTo).find(({ length }) => length <= OUTLINE_CHARACTERS) ?? downTo(0);
  if (outline.length <= 2 * OUTLINE_CHARACTERS) return outline || "It has no headings.";
  return `${outline.slice(0, 2 * OUTLINE_CHARACTERS)}…\nThe rest is left out. Search within the document.`;
}

/** A page, a heading, or any words to look for. */
export function passageAt(
  passages: DocumentPassage[],
  at: string,
): { start: DocumentPassage; depth?: number; isGuess?: true } | undefined {
  const page = Number(/^(?:p\.?|page)?\s*(\d+)$/i.exec(at.trim())?.[1]);
  const onPage = passages.find((passage) => passage.page === page || folded(passage.location ?? "") === folded(at));
  if (onPage) return { start: onPage };
  const wanted = folded(at);
  for (const fits of [(heading: string) => heading === wanted, (heading: string) => heading.includes(wanted)]) {
    for (const start of passages) {
      const depth = headingsOf(start).findIndex((heading) => fits(folded(heading)));
      if (depth >= 0) return { start, depth: depth + 1 };
    }
  }
  const [best] = rankPassages(at, passages, 1);
  const start = passages.find(({ position }) => position === best?.position);
  return start && { start, isGuess: true };
}

/**
 * The page or section that holds `focus`, with its subsections, as far as `room` allows. `depth` names an outer section.
 * What was shown before takes no room, so opening the same place again reads on.
 */
export function stretchAround(
  passages: DocumentPassage[],
  { start: focus, depth = headingsOf(focus).length }: { start: DocumentPassage; depth?: number },
  room: number,
  wasShown: (passage: DocumentPassage) => boolean,
): { stretch: DocumentPassage[]; isCut: boolean } {
  const unread = passages.filter((passage) => !wasShown(passage));
  if (lengthOf(unread) <= room / 2) return { stretch: unread, isCut: false };

  const section = headingsOf(focus).slice(0, depth).join();
  const isInside = (passage: DocumentPassage): boolean =>
    focus.page ? passage.page === focus.page : headingsOf(passage).slice(0, depth).join() === section;
  const index = passages.indexOf(focus);
  const first = passages.findLastIndex((passage, at) => at < index && !isInside(passage)) + 1;
  const before = passages.slice(first, index).filter((passage) => !wasShown(passage));
  const after = unread.filter(({ position }) => position >= focus.position);
  const end = passages.find((passage, at) => at > index && !isInside(passage))?.position ?? Infinity;

  const own = after.filter(({ position }) => position < end);
  const lead = takeWhile(before.toReversed(), Math.max(room / 3, room - lengthOf(own))).toReversed();
  const body = takeWhile(own, room - lengthOf(lead), 1);
  const stretch = [...lead, ...body];
  const isCut = body.length < own.length;
  const next = isCut
    ? []
    : takeWhile(after.slice(own.length), SHORTEST_STRETCH - lengthOf(stretch), stretch.length ? 0 : 1);
  return { stretch: [...stretch, ...next], isCut };
}

function takeWhile(passages: DocumentPassage[], room: number, least = 0): DocumentPassage[] {
  let used = 0;
  return passages.filter(({ text }, index) => {
    used += text.length;
    return used <= room || index < least;
  });
}
