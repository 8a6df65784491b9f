// Plain text and source code, which have lines for their places.
import type { Block } from "../types.ts";
import type { Content } from "./content.ts";

const LONGEST_TITLE = 150;
/** Paragraphs share a place up to about a passage's length. */
const PLACE_LENGTH = 900;
const UNDERLINE = /^([=\-~^*#+"])\1{2,}$/;
/** As AsciiDoc and Markdown mark a heading. Org's stars are bullets in any other text. */
const MARKED_HEADING = /^(={1,6}|#{1,6}) (\S.*[^=#])$/;
const ORG_HEADING = /^(\*{1,6}) (\S.*)$/;
const IS_ORG = /^(#\+\w+[:_ ]|\*\* \w.*[^*\s]$)/m;
const LATEX_HEADING = /^\\(chapter|(?:sub){0,2}section)\*?\{([^{}]+)\}/;
const LATEX_LEVELS = ["chapter", "section", "subsection", "subsubsection"];

/** Lines with no empty one between them, and the number of the first. */
interface Paragraph {
  lines: string[];
  start: number;
}

/** A short first line that stands apart and is no sentence is taken for the title. */
export function readText(text: string): Content {
  const isOrg = IS_ORG.test(text);
  const paragraphs = paragraphsOf(text, /[.!?。]$/, isOrg ? ORG_HEADING : LATEX_HEADING);
  /** Headings rank in the order in which their underlines first appear. */
  const underlines: string[] = [];
  const blocks = groupsOf(paragraphs).flatMap((group) =>
    group
      .flatMap(({ lines }) => textBlocks(lines, underlines, isOrg))
      .map((block) => ({ ...block, place: placeOf(group) })),
  );
  const [first] = blocks;
  if (first && blocks.length > 1 && isTitle(first.text.trim())) Object.assign(first, { type: "heading", level: 1 });
  const declared = isOrg ? text.match(/^#\+title: *(.+)/im)?.[1] : undefined;
  return { title: declared ?? (first?.type === "heading" ? first.text : undefined), blocks };
}

export function readCode(text: string): Content {
  const lines = text.split("\n");
  const blocks = groupsOf(withIndentedParts(paragraphsOf(text, /$/))).map((group): Block => {
    const [first, last] = rangeOf(group);
    return { type: "code", text: lines.slice(first - 1, last).join("\n"), place: placeOf(group) };
  });
  return { blocks };
}

/** An empty line inside a function does not end it. */
function withIndentedParts(paragraphs: Paragraph[]): Paragraph[] {
  const joined: Paragraph[] = [];
  for (const paragraph of paragraphs) {
    const last = joined.at(-1);
    if (last && /^\s/.test(paragraph.lines[0] ?? "") && lengthOf(last) + lengthOf(paragraph) <= PLACE_LENGTH) {
      last.lines = last.lines.concat(Array(paragraph.start - last.start - last.lines.length).fill(""), paragraph.lines);
    } else {
      joined.push(paragraph);
    }
  }
  return joined;
}

const lengthOf = ({ lines }: Paragraph): number => lines.reduce((sum, line) => sum + line.length + 1, 1);

const isTitle = (text: string): boolean =>
  text.length <= LONGEST_TITLE && !/^(\.\. |#\+|[\\%])|\n|[\p{Ll}\d]{4}\.$|[,:;。]$/u.test(text);

function textBlocks(lines: string[], underlines: string[], isOrg: boolean): Block[] {
  const overlines = UNDERLINE.test(lines[0] ?? "") && lines[0] === lines[2] ? 1 : 0;
  const [name = "", underline = ""] = lines.slice(overlines, overlines + 2);
  // A rule under a line with gaps in it belongs to a table.
  if (
    UNDERLINE.test(underline) &&
    name.length <= underline.length + 2 &&
    /\p{L}/u.test(name) &&
    !/\S\s{2}|\|/.test(name)
  ) {
    const style = overlines + underline.charAt(0);
    if (!underlines.includes(style)) underlines.push(style);
    const level = Math.min(6, underlines.indexOf(style) + 1);
    return [
      { type: "heading", text: name.trim(), level },
      { type: "text", text: lines.slice(overlines + 2).join("\n") },
    ];
  }
  const style = isOrg ? ORG_HEADING : lines.length === 1 ? MARKED_HEADING : undefined;
  const [marked, marks = "", heading = ""] = name.match(LATEX_HEADING) ?? (style && name.match(style)) ?? [];
  if (marked && overlines === 0) {
    return [
      { type: "heading", text: heading, level: LATEX_LEVELS.indexOf(marks) + 1 || marks.length },
      { type: "text", text: lines.join("\n").slice(marked.length) },
    ];
  }
  const isIndented = lines.length > 1 && lines.every((line) => /^(\t| {3})/.test(line));
  return [{ type: isIndented ? "code" : "text", text: lines.join("\n") }];
}

/** A long paragraph is cut after a line that matches `mayEnd`, and any before a `heading`. */
function paragraphsOf(text: string, mayEnd: RegExp, heading?: RegExp): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  let length = Infinity;
  for (const [index, raw] of text.split("\n").entries()) {
    const line = raw.trimEnd();
    const isFull = length >= PLACE_LENGTH && mayEnd.test(paragraphs.at(-1)?.lines.at(-1) ?? "");
    if (line && (length === Infinity || isFull || heading?.test(line))) {
      paragraphs.push({ lines: [], start: index + 1 });
      length = 0;
    }
    if (line) paragraphs.at(-1)?.lines.push(line);
    length = line ? length + line.length : Infinity;
  }
  return paragraphs;
}

function groupsOf(paragraphs: Paragraph[]): Paragraph[][] {
  const groups: Paragraph[][] = [];
  let room = 0;
  for (const paragraph of paragraphs) {
    const length = lengthOf(paragraph);
    if (length > room) {
      groups.push([]);
      room = PLACE_LENGTH;
    }
    groups.at(-1)?.push(paragraph);
    room -= length;
  }
  return groups;
}

function rangeOf(group: Paragraph[]): [first: number, last: number] {
  const { start = 1, lines = [] } = group.at(-1) ?? {};
  return [group[0]?.start ?? 1, start + lines.length - 1];
}

function placeOf(group: Paragraph[]): string {
  const [first, last] = rangeOf(group);
  return first === last ? `line ${first}` : `lines ${first}-${last}`;
}
