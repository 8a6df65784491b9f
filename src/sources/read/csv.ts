import { CsvError, type Options, parse } from "csv-parse/sync";
import { tableText } from "../tables.ts";
import { type Content, pageOf } from "./content.ts";
import { UnreadableError } from "./errors.ts";

/** A comma is also a decimal mark and common in prose, so it loses a tie. */
const DELIMITERS = ["\t", ";", "|", ","];
const SAMPLE_ROWS = 50;
const LENIENT: Options = { relax_column_count: true, relax_quotes: true, skip_empty_lines: true };

/** Cells stay as they are written: nothing is read as a number or a date. */
export function readCsv(file: string): Content {
  const [hint = "", declared] = file.match(/^sep=(.)\n/i) ?? [];
  const text = file.slice(hint.length);
  const rows = rowsOf(text, declared ?? delimiterOf(text))
    .map(withoutEmptyTail)
    .filter((cells) => cells.length > 0);
  // Spreadsheets often carry a title or a note above the header.
  const header = rows.slice(0, SAMPLE_ROWS).findIndex((cells) => cells.length > 1);
  const notes = rows.slice(0, Math.max(0, header)).flat();
  const blocks = [...notes, tableText(rows.slice(notes.length))];
  return { pages: [pageOf(blocks.map((block) => ({ text: block })))] };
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
