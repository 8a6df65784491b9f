import type { Bookmark } from "./pdfium.ts";
import { isAmount, type Paragraph } from "./regions.ts";

const LONGEST = 160;
const LARGER = 1.15;
const DEEPEST = 6;
/** "Item 7A.", "Note 12" or "PART II". */
const NAMED_NUMBER = /^(\p{Lu}\p{L}{2,9}) (?:\d{1,2}[A-Z]?|[IVX]{1,4})(?:[.:]| +[-–—\p{Lu}]|$)/u;
const DOTTED_NUMBER = /^(?:\d{1,2}|[A-Z](?=\.\d))((?:\.\d{1,2})*)\.? +\p{Lu}/u;

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}]+/gu, "");
const textOf = (paragraph: Paragraph): string => paragraph.lines.join(" ");

/** Gives a level to each paragraph that the outline names, or that large or bold type sets apart. */
export function markHeadings(paragraphs: Paragraph[], outline: Bookmark[]): void {
  const short = paragraphs.filter((one) => one.lines.length <= 3 && textOf(one).length <= LONGEST);
  const byPlace = new Map(short.toReversed().map((one) => [`${one.page} ${lettersOf(textOf(one))}`, one]));
  for (const { title, level, page } of outline) {
    const paragraph = lettersOf(title) && byPlace.get(`${page} ${lettersOf(title)}`);
    if (paragraph) paragraph.level ??= level;
  }

  const body = bodyStyle(paragraphs);
  const outlined = short.filter((one) => one.level);
  const others = short.filter((one) => !one.level && isSetApart(one, body));
  const levelOf = outlined.length >= 3 ? levelsBeside(outlined) : levelsByType(others);
  for (const paragraph of others) paragraph.level = Math.min(DEEPEST, levelOf(paragraph));
}

type Style = Pick<Paragraph, "size" | "bold">;
const styleKey = ({ size, bold }: Style): number => Math.round(size) + (bold ? 0.5 : 0);

/** The type that most of the text is set in. */
function bodyStyle(paragraphs: Paragraph[]): Style {
  const lengths = new Map<number, number>();
  for (const one of paragraphs) lengths.set(styleKey(one), (lengths.get(styleKey(one)) ?? 0) + textOf(one).length);
  const [key = 0] = [...lengths].sort((a, b) => b[1] - a[1])[0] ?? [];
  return paragraphs.find((one) => styleKey(one) === key) ?? { size: 0, bold: false };
}

function isSetApart(paragraph: Paragraph, body: Style): boolean {
  const { size, bold, lines, ocr } = paragraph;
  const text = textOf(paragraph);
  const isNumbered = NAMED_NUMBER.test(text) || DOTTED_NUMBER.test(text);
  // OCR only estimates sizes.
  const standsOut = size > (ocr ? 1.4 : LARGER) * body.size || (bold && !body.bold && size > 0.93 * body.size);
  const isPhrase = /\p{L}{2}/u.test(text) && /^[^\p{Ll}(]/u.test(text) && (isNumbered || !/[.,;]$/.test(text));
  return standsOut && isPhrase && (isNumbered || !lines.some((line) => isAmount(line.trim())));
}

/** A heading that the outline leaves out lies below the outline's headings. */
function levelsBeside(outlined: Paragraph[]): (heading: Paragraph) => number {
  return ({ page, size }) => {
    const above = outlined.findLast((one) => one.page <= page);
    const deepest = Math.max(...outlined.filter((one) => one.page === page).map((one) => one.level ?? 0));
    return !above || size > LARGER * Math.max(...outlined.map((one) => one.size))
      ? 1
      : Math.max(above.level ?? 0, deepest) + 1;
  };
}

/** Numbered headings nest as their kinds first appear, Roman ones first. The rest go below them, larger type first. */
function levelsByType(headings: Paragraph[]): (heading: Paragraph) => number {
  const kindOf = (heading: Paragraph): string | undefined =>
    textOf(heading).match(NAMED_NUMBER)?.[1]?.toLowerCase() ??
    textOf(heading).match(DOTTED_NUMBER)?.[1]?.replace(/\d+/g, "");
  const isRoman = (heading: Paragraph): boolean => /^\p{L}+ [IVX]+\b/u.test(textOf(heading));
  const all = [...headings.filter(isRoman), ...headings.filter((one) => !isRoman(one))]
    .map(kindOf)
    .filter((kind) => kind !== undefined);
  const kinds = [...new Set(all)].filter((kind) => all.indexOf(kind) !== all.lastIndexOf(kind)).slice(0, 3);
  const numbered = headings.filter((heading) => kinds.includes(kindOf(heading) ?? "none"));
  const largestNumbered = numbered.length > 0 ? Math.max(...numbered.map(styleKey)) : Infinity;
  const rest = headings.filter((heading) => !numbered.includes(heading) && styleKey(heading) <= largestNumbered + 1);
  const keys = rest.map(styleKey);
  // The many sizes of a cover page would use up the levels.
  const usual = [...new Set(keys)].filter((key) => keys.filter((other) => other === key).length > keys.length / 20);
  return (heading) => {
    if (numbered.includes(heading)) return kinds.indexOf(kindOf(heading) ?? "") + 1;
    return rest.includes(heading) ? kinds.length + usual.filter((key) => key > styleKey(heading)).length + 1 : 1;
  };
}
