import { CsvError, type Options, parse } from "csv-parse/sync";
import { tableText } from "../tables.ts";
import type { Block } from "../types.ts";
import type { Content } from "./content.ts";
import { UnreadableError } from "./errors.ts";

/** A comma is also a decimal mark and common in prose, so it loses a tie. */
const DELIMITERS = ["\t", ";", "|", ","];
const SAMPLE_ROWS = 50;
const LENIENT: Options = { relax_column_count: true, relax_quotes: true, skip_empty_lines: true };

/** Cells stay as they are written: nothing is read as a number or a date. */
export function readCsv(saved: string): Content {
  // A table copied from a chat keeps its fence.
  const file = saved.startsWith("```") ? saved.replace(/^.*\n|\n```\s*$/g, "") : saved;
  const [hint = "", declared] = file.match(/^sep=(.)\n/i) ?? [];
  const text = file.slice(hint.length);
  const rows = rowsOf(text, declared ?? delimiterOf(text))
    .map(withoutEmptyTail)
    .filter((cells) => cells.length > 0);
  // Spreadsheets often carry a title or a note above the header.
  const sample = rows.slice(0, SAMPLE_ROWS).map((cells) => cells.length);
  const usualWidth = sample.toSorted((a, b) => a - b)[Math.floor(sample.length / 2)] ?? 0;
  const header = sample.findIndex((width) => width > usualWidth / 2);
  const notes = rows.slice(0, header).map((cells): Block => ({ type: "text", text: cells.join(" ") }));
  return { blocks: [...notes, { type: "table", text: tableText(withOneHeader(rows.slice(header))) }] };
}

/** Joins a row of group names above the header, or of units below it, so that every passage carries both. */
function withOneHeader(rows: string[][]): string[][] {
  const [first = [], second = [], third = []] = rows;
  const hasFigures = (cells: string[]): boolean => cells.some((cell) => /\d/.test(cell));
  if (hasFigures(second) || !hasFigures(third)) return rows;
  const isGrouped = first.slice(1).includes("") && second.length >= first.length && second.every(Boolean);
  const hasUnits = second[0] === "" && third[0] !== "";
  if (!isGrouped && !hasUnits) return rows;
  const names = Array.from({ length: Math.max(first.length, second.length) }, (_, column) => {
    const upper = isGrouped ? first.slice(0, column + 1).findLast(Boolean) : first[column];
    return `${upper ?? ""} ${second[column] ?? ""}`;
  });
  return [names, ...rows.slice(2)];
}

function rowsOf(text: string, delimiter: string): string[][] {
  try {
    return parse(text, { ...LENIENT, delimiter, ltrim: true }) as string[][];
  } catch (error) {
    if (error instanceof CsvError) throw new UnreadableError("broken", `broken CSV: ${error.message.slice(0, 200)}`);
    throw error;
  }
}

/** The delimiter that splits the most rows into the same number of cells. */
function delimiterOf(text: string): string {
  const agreement = DELIMITERS.map((delimiter) => {
    const sample = parse(text.slice(0, 100_000), {
      ...LENIENT,
      delimiter,
      to: SAMPLE_ROWS,
      skip_records_with_error: true,
    });
    const widths = (sample as string[][]).map((cells) => cells.length).filter((width) => width > 1);
    return Math.max(0, ...widths.map((width) => widths.filter((other) => other === width).length));
  });
  return DELIMITERS[agreement.indexOf(Math.max(...agreement))] ?? ",";
}

function withoutEmptyTail(cells: string[]): string[] {
  return cells.slice(0, cells.findLastIndex((cell) => cell.trim()) + 1);
}
