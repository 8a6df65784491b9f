// How well PDFs keep their tables and sentences, judged by Poppler's pdftotext.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readFileDocument } from "../../src/sources/read/file.ts";
import type { Block } from "../../src/sources/types.ts";
import { dataFolder, parseLines, readData } from "./shared.ts";

const ROW = /^\s*(\S*\p{L}.*?) {2,}((?:[\s$%()—–-]*\d[\d,.]*){2,}[\s%)—–-]*)$/u;
const YEAR = /\b20[0-2]\d\b/g;

/** Without a label's footnote mark, which pdftotext often sets on a line of its own. */
const squeezed = (text: string): string =>
  text.toLowerCase().replace(/(?<=\p{L} ?)\(\d\)(?= {2})|[^\p{L}\d(),.]|\.{2,}/gu, "");
const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\n]/gu, "");
const pagesOf = (path: string, ...flags: string[]): string[] =>
  execFileSync("pdftotext", [...flags, path, "-"], { encoding: "utf8", maxBuffer: 1e8 }).split("\f");

/** Each row with a label and two figures or more, and the years of the last heading above it. */
function rowsOf(page: string): { row: string; years: string[] }[] {
  let years: string[] = [];
  return page.split("\n").flatMap((row) => {
    const cells = row.trim().split(/ {2,}/).slice(-2);
    if (cells.length === 2 && cells.every((cell) => cell.length < 30 && cell.match(YEAR))) {
      years = row.match(YEAR)?.slice(-2) ?? [];
      return [];
    }
    return ROW.test(row) && !row.includes("Form 10-") ? { row, years } : [];
  });
}

/** The row is on one line of a table, with its years somewhere above it. */
function keepsRow({ type, text }: Block, row: string, years: string[]): boolean {
  const lines = text.split("\n");
  const at = lines.findIndex((line) => squeezed(line).includes(squeezed(row)));
  return type === "table" && at >= 0 && years.every((year) => lines.slice(0, at).join().includes(year));
}

/** The words on both sides of each page break that cuts a sentence. A page's number or running head may stand between. */
function cutSentences(pages: string[]): string[] {
  const proseOf = (page = ""): string[] => page.split("\n").filter((line) => line.split(" ").length > 9);
  return pages.flatMap((page, index) => {
    const [end = "", start = ""] = [proseOf(page).at(-1), proseOf(pages[index + 1])[0]];
    const isAtFoot = page.trimEnd().length - page.lastIndexOf(end) - end.length < 20;
    const isAtHead = (pages[index + 1] ?? "").indexOf(start) < 40;
    const isCut = isAtFoot && isAtHead && /[\p{L},]$/u.test(end) && /^\p{Ll}/u.test(start);
    return isCut ? lettersOf(end).slice(-20) + lettersOf(start.split(" ")[0] ?? "") : [];
  });
}

const gold = parseLines<{ gold_pages: { file: string; page: number }[] }>(readData("filings/questions.jsonl"));
const [rows, sentences]: [boolean[], boolean[]] = [[], []];
for (const file of readdirSync(join(dataFolder, "filings/docs"))) {
  const path = join(dataFolder, "filings/docs", file);
  const { blocks } = await readFileDocument(path);
  const laidOut = pagesOf(path, "-layout");
  const cited = gold.flatMap(({ gold_pages }) => gold_pages).filter((place) => place.file === file);
  for (const page of new Set(cited.map((place) => place.page))) {
    for (const { row, years } of rowsOf(laidOut[page - 1] ?? "")) {
      rows.push(blocks.some((block) => block.page === page && keepsRow(block, row, years)));
      if (!rows.at(-1)) console.log(`${file} p. ${page}: ${row.replace(/\s+/g, " ")} [${years}]`);
    }
  }
  const text = lettersOf(blocks.map((block) => block.text).join("\n"));
  sentences.push(...cutSentences(pagesOf(path)).map((words) => text.includes(words)));
}
console.log(`Table rows kept: ${rows.filter(Boolean).length} of ${rows.length}`);
console.log(`Sentences unbroken across pages: ${sentences.filter(Boolean).length} of ${sentences.length}`);
