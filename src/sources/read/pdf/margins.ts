import type { Paragraph, Region } from "./regions.ts";

/** Left and right pages may carry different lines. */
const NEARBY = [-2, -1, 1, 2];

/** Drops page numbers, and running heads and feet after their first page, which would cut into sentences. */
export function withoutRunningLines(pages: Region[][]): Region[] {
  const keysOfPages = pages.map((regions) => new Set(outermost(regions).flatMap(keysOf)));
  return pages.flatMap((regions, index) => {
    const isOn = (paragraph: Paragraph, offset: number): boolean =>
      keysOf(paragraph).some((key) => keysOfPages[index + offset]?.has(key));
    const running = outermost(regions).filter((paragraph) => NEARBY.some((offset) => isOn(paragraph, offset)));
    const repeats = running.filter(
      (line) => isOn(line, -1) || isOn(line, -2) || /^\W*\d+\W*$/.test(line.lines.join("")),
    );
    for (const region of regions) if (region.kind === "paragraph") region.isInMargin = running.includes(region);
    return regions.filter((region) => region.kind === "table" || !repeats.includes(region));
  });
}

function outermost(regions: Region[]): Paragraph[] {
  const paragraphs = regions.filter((region) => region.kind === "paragraph");
  return paragraphs.filter((one) => one.lines.length <= 3 && (one.isInMargin || one === regions.at(-1)));
}

/** A line's text, and the same with each number in turn counted from the page's own, as a page number would be. */
function keysOf({ lines, page, isInMargin }: Paragraph): string[] {
  const text = lines.join(" ");
  const numbered = [...text.matchAll(/\d+/g)].map(
    ({ 0: digits, index }) => `${text.slice(0, index)}#${Number(digits) - page}${text.slice(index + digits.length)}`,
  );
  // Amounts on a row of invoices can rise by one a page too, but they do not stand alone or in the margin.
  return isInMargin ? [text, ...numbered] : /^\W*\d+\W*$/.test(text) ? numbered : [];
}
