import { type CellObject, read, SSF, utils, type WorkSheet } from "@e965/xlsx";
import { addToGroup, inBatches } from "../../../lists.ts";
import { oneLine } from "../../../text.ts";
import type { Block, Link } from "../../types.ts";
import type { Content } from "../content.ts";
import { asBuffer } from "../decode.ts";
import { filledCells, type GridRow, hasFigures, rowsText, tableOf } from "../grid.ts";
import { applyExcel97Fonts } from "./excel97.ts";
import { preparedWorkbook } from "./workbook.ts";

/** A long table is cut into blocks, so that a place names rows that one can look through. */
const ROWS_A_BLOCK = 40;
const fitsBlock = (rows: unknown[]): boolean => rows.length <= ROWS_A_BLOCK;

/** Rows of a sheet that belong together, with the number of each. */
interface Part {
  rows: GridRow[];
  numbers: number[];
}

/** Each sheet is a heading, then its tables and notes. Values are as the spreadsheet shows them. */
export function readSpreadsheet(saved: Uint8Array): Content {
  const { bytes, textBoxes } = preparedWorkbook(saved);
  // A date in the default format is shown in the viewer's own order of day and month, so it is given in ISO's.
  const book = read(asBuffer(bytes), {
    dateNF: "yyyy-mm-dd",
    cellHTML: false,
    cellNF: true,
    sheetStubs: true,
    nodim: true,
  });
  applyExcel97Fonts(book, bytes);
  const blocks = book.SheetNames.flatMap((name, index): Block[] => {
    const content = sheetBlocks(name, book.Sheets[name] ?? {}).concat(textBoxes.get(name) ?? []);
    const text = book.Workbook?.Sheets?.[index]?.Hidden ? `${name} (hidden sheet)` : name;
    return content.length > 0 ? [{ type: "heading", text, level: 1, place: name }, ...content] : [];
  });
  const created = book.Props?.CreatedDate && new Date(book.Props.CreatedDate).toJSON();
  return { title: book.Props?.Title, date: created?.slice(0, 10), blocks };
}

function sheetBlocks(name: string, sheet: WorkSheet): Block[] {
  const grid = new Map<number, GridRow>();
  const links = new Map<number, Link[]>();
  const comments: Block[] = [];
  for (const [address, cell] of Object.entries(sheet) as [string, CellObject][]) {
    if (address.startsWith("!")) continue;
    const { r: row, c: column } = utils.decode_cell(address);
    const text = shown(cell);
    if (text) grid.set(row, Object.assign(grid.get(row) ?? [], { [column]: { text } }));
    if (text && cell.l && !cell.l.Target.startsWith("#")) addToGroup(links, row, { text, url: cell.l.Target });
    for (const { t: comment } of cell.c ?? []) {
      if (comment)
        comments.push({
          type: "text",
          text: `Comment on ${address}: ${oneLine(comment)}`,
          place: `${name}!${address}`,
        });
    }
  }
  spreadMerged(grid, sheet);
  return [
    ...partsOf(grid)
      .flatMap(sideBySide)
      .flatMap((part) => partBlocks(name, part, links)),
    ...comments,
  ];
}

function shown({ t: type, v: value, w: formatted, z: format, f: formula }: CellObject): string {
  // A program that writes formulas often leaves working them out to whoever opens the file.
  if (type === "z" || value === undefined) return formula ? `=${formula}` : "";
  // The general format would cut a long number to 1.23457E+11.
  if (typeof value === "number" && format === "General" && formatted?.includes("E")) return String(value);
  // SheetJS gives up on some date formats, such as dd.mm.yyyy, and would leave a count of days.
  if (formatted === undefined && typeof value === "number" && SSF.is_date(String(format))) {
    return SSF.format(/h/i.test(String(format)) ? "yyyy-mm-dd hh:mm" : "yyyy-mm-dd", value);
  }
  return oneLine(formatted ?? String(value));
}

/** A merged cell covers only rows and columns that hold something, since one may span a whole sheet. */
function spreadMerged(grid: Map<number, GridRow>, sheet: WorkSheet): void {
  const width = [...grid.values()].reduce((widest, row) => Math.max(widest, row.length), 0);
  for (const { s: start, e: end } of sheet["!merges"] ?? []) {
    const cell = grid.get(start.r)?.[start.c];
    for (let number = start.r; cell && number <= end.r; number++) {
      const row = grid.get(number);
      for (let column = start.c; row && column <= Math.min(end.c, width - 1); column++) row[column] = cell;
    }
  }
}

/** Empty rows may part two tables, or only two sections of one. A new table shows itself by its headings. */
function partsOf(grid: Map<number, GridRow>): Part[] {
  const runs: Part[] = [];
  for (const [number, row] of [...grid].sort(([a], [b]) => a - b)) {
    if (runs.at(-1)?.numbers.at(-1) !== number - 1) runs.push({ rows: [], numbers: [] });
    runs.at(-1)?.rows.push(row);
    runs.at(-1)?.numbers.push(number);
  }
  const parts: Part[] = [];
  let lines: Part[] = [];
  for (const run of runs) {
    const opening = run.rows.find(isWide);
    if (!opening) {
      lines.push(run);
      continue;
    }
    const last = parts.at(-1);
    if (!last || startsTable(last, opening, lines.length > 0 || opening !== run.rows[0])) {
      // Only the nearest lines are the table's title. Others are notes on the last one.
      parts.push(...(last ? lines.splice(0, lines.length - 1) : []), { rows: [], numbers: [] });
    }
    for (const piece of [...lines, run]) append(parts.at(-1), piece);
    lines = [];
  }
  return [...parts, ...lines];
}

const isWide = (row: GridRow): boolean => filledCells(row).length > 1;
const firstColumnOf = (row: GridRow): number => row.findIndex(Boolean);

function append(part: Part | undefined, { rows, numbers }: Part): void {
  for (const row of rows) part?.rows.push(row);
  for (const number of numbers) part?.numbers.push(number);
}

function startsTable({ rows }: Part, opening: GridRow, hasTitle: boolean): boolean {
  const lastRow = rows.findLast(isWide) ?? [];
  if (firstColumnOf(opening) >= lastRow.length) return true;
  if (hasFigures(opening) || rows.filter(isWide).length < 2) return false;
  return hasTitle || hasFigures(lastRow) || opening.length !== lastRow.length;
}

/** Parts a table from another that starts further down, beyond an empty column. */
function sideBySide(part: Part): Part[] {
  const { rows, numbers } = part;
  const firstRows: number[] = [];
  for (const [index, row] of rows.entries()) {
    for (const column of Object.keys(row)) firstRows[Number(column)] ??= index;
  }
  const firstData = rows.findIndex(hasFigures);
  const gap = firstRows.findIndex(
    (_, column) =>
      firstRows[column] === undefined && firstData >= 0 && firstRows.slice(column).every((first) => first >= firstData),
  );
  const side = (from: number, to: number): Part => {
    const cut = rows.map((row) => row.map((cell, column) => (column >= from && column < to ? cell : undefined)));
    const isFilled = (_: unknown, index: number): boolean => Boolean(cut[index]?.some(Boolean));
    return {
      rows: cut.filter(isFilled).map((row) => row.slice(0, row.findLastIndex(Boolean) + 1)),
      numbers: numbers.filter(isFilled),
    };
  };
  if (gap < 0) return [part];
  const sides = [side(0, gap), side(gap, Infinity)];
  return sides.every(({ rows }) => rows.filter(isWide).length > 1) ? sides : [part];
}

function partBlocks(name: string, { rows, numbers }: Part, links: Map<number, Link[]>): Block[] {
  const left = rows.reduce((least, row) => Math.min(least, firstColumnOf(row)), Infinity);
  const right = rows.reduce((most, row) => Math.max(most, row.length - 1), 0);
  const about = (from: number, to: number): Pick<Block, "place" | "links"> => ({
    place: `${name}!${utils.encode_range({ r: numbers[from] ?? 0, c: left }, { r: numbers[to] ?? 0, c: right })}`,
    links: numbers.slice(from, to + 1).flatMap((number) => links.get(number) ?? []),
  });
  const lineOf = (row: GridRow): string =>
    filledCells(row)
      .map((cell) => cell.text)
      .join(" ");
  // What stands alone above the first row of several cells is a title, in whichever column.
  const top = rows.findIndex(isWide);
  const isTitle = (row: GridRow): boolean => firstColumnOf(row) === left || row.filter(Boolean).length === 1;
  const titles = top > 0 && rows.slice(0, top).every(isTitle) ? top : 0;
  const { caption, header, body } = tableOf(rows.slice(titles).map((row) => row.slice(left)));
  if (top < 0 || body.length === 0) {
    return inBatches(rows, fitsBlock).map((lines, index) => ({
      type: "text",
      text: lines.map(lineOf).join("\n"),
      ...about(index * ROWS_A_BLOCK, index * ROWS_A_BLOCK + lines.length - 1),
    }));
  }
  return inBatches(body, fitsBlock).map((lines, index) => ({
    type: "table",
    text: rowsText(header, lines),
    caption: [...rows.slice(0, titles).map(lineOf), ...caption].join("\n"),
    ...about(index === 0 ? 0 : titles + (lines[0]?.index ?? 0), titles + (lines.at(-1)?.index ?? 0)),
  }));
}
