import { readFileSync } from "node:fs";
import wordListPath from "word-list";
import { UNSPACED } from "./lines.ts";

const BROKEN_END = /(\p{L}+)[-‐]$/u;
const BROKEN_START = /^\p{Ll}+/u;

let english: Set<string> | undefined;

function isEnglish(word: string): boolean {
  english ??= new Set(readFileSync(wordListPath, "utf8").split("\n"));
  return english.has(word);
}

/**
 * Joins a document's lines. A hyphen at a line's end may be the word's own ("re-sign") or the typesetter's
 * ("prepa-ration"). The document's spelling elsewhere decides, then a dictionary, then whether it breaks words at all.
 */
export function lineJoiner(lines: string[]): (text: string, line: string) => string {
  const breaks = lines.flatMap((line, index) => {
    const halves = halvesOf(line, lines[index + 1] ?? "");
    return halves ? [halves] : [];
  });
  const spelled = new Set(
    breaks.length > 0
      ? lines
          .join(" ")
          .toLowerCase()
          .match(/\p{L}+(-\p{L}+)*/gu)
      : [],
  );

  function isTypesetters([start, end]: [string, string]): boolean | undefined {
    if (spelled.has(`${start}-${end}`) || start.length === 1) return false;
    if (spelled.has(start + end)) return true;
    const areWords = isEnglish(start) && isEnglish(end);
    if (isEnglish(start + end)) return areWords ? undefined : true;
    return areWords ? false : undefined;
  }
  const known = breaks.map(isTypesetters);
  const breaksWords = known.filter(Boolean).length > known.filter((verdict) => verdict === false).length / 2;

  return (text, line) => {
    const halves = halvesOf(text, line);
    if (halves && (isTypesetters(halves) ?? breaksWords)) return text.slice(0, -1) + line;
    const end = text.slice(-2);
    const isSuspended = halves && /^(and|or|to|und|oder) /.test(line);
    const needsNoSpace = /\n$|\S[-‐–—/]$/.test(end) || UNSPACED.test(end.slice(-1));
    return text === "" || (needsNoSpace && !isSuspended) ? text + line : `${text} ${line}`;
  };
}

function halvesOf(text: string, next: string): [string, string] | undefined {
  if (!/[-‐]/.test(text.slice(-1))) return undefined;
  const [start, end] = [text.slice(-40).match(BROKEN_END)?.[1], next.match(BROKEN_START)?.[0]];
  return start && end ? [start.toLowerCase(), end] : undefined;
}
