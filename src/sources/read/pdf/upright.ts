import { drawnLines, isFigure, overlap, type PrintedLine, type Word } from "./lines.ts";

/** As multiples of the font size: the widest step between a heading's lines, and from a heading to its first figure. */
const STEP = { wrapped: 1.45, toFigure: 8 };
const FEWEST_HEADINGS = 3;

/** Narrow columns often have headings that run upwards. Their lines are stacked, level, above the column's first figure. */
export function withHeadingsUpright(words: Word[], angle: number): Word[] {
  const rising = words.filter((word) => word.angle === (angle + 90) % 360);
  if (rising.length < FEWEST_HEADINGS) return words;
  const figures = words.filter((word) => word.angle === angle && isFigure(word.text));
  const headings = groupsOf(drawnLines(rising)).flatMap((lines) => {
    // What is down for a rising line is along for the page, and what is along is up.
    const [{ baseline: start, size }, { baseline: end }] = [lines[0] as PrintedLine, lines.at(-1) as PrintedLine];
    const box = { text: "", left: start - size, right: end };
    const foot = -Math.min(...lines.map((line) => line.left));
    const below = figures.filter((figure) => figure.baseline > foot && overlap(figure, box) > 0);
    const [first] = below.sort((a, b) => a.baseline - b.baseline);
    if (!first || first.baseline - foot > STEP.toFigure * size) return [];
    const left = (first.left + first.right) / 2;
    const level = lines.map(({ text }, index) => {
      const baseline = first.baseline - (lines.length - index) * first.size;
      return { ...first, text, left, right: left + 1, baseline };
    });
    return { level, parts: lines.flatMap((line) => line.words) };
  });
  if (headings.length < FEWEST_HEADINGS) return words;
  const replaced = new Set(headings.flatMap(({ parts }) => parts));
  return [...words.filter((word) => !replaced.has(word)), ...headings.flatMap(({ level }) => level)];
}

function groupsOf(lines: PrintedLine[]): PrintedLine[][] {
  const groups: PrintedLine[][] = [];
  for (const [index, line] of lines.entries()) {
    const before = lines[index - 1];
    const step = before && overlap(before, line) > 0 ? (line.baseline - before.baseline) / line.size : 0;
    if (step > 0 && step < STEP.wrapped) groups.at(-1)?.push(line);
    else groups.push([line]);
  }
  return groups;
}
