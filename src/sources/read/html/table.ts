import { oneLine } from "../../../text.ts";
import type { GridRow } from "../grid.ts";
import { childrenOf, type Element } from "./tree.ts";
import { isUnseen, rawText } from "./visible.ts";

/** Merged cells multiply a table's slots, so they stop at sizes that no real table has. */
const MERGED = { span: 50, columns: 100 };

export function rowsOf(table: Element): Element[][] {
  return childrenOf(table, "tr", "thead", "tbody", "tfoot")
    .flatMap((part) => (part.tag === "tr" ? part : childrenOf(part, "tr")))
    .filter((row) => !isUnseen(row))
    .map((row) => childrenOf(row, "td", "th"));
}

/** Older pages use a table to lay out the whole page. Its cells hold articles, code and other tables, not values. */
export function holdsData(table: Element, rows: Element[][]): boolean {
  if (table.attributes.role === "presentation" || rows.length < 2 || rows.every((row) => row.length < 2)) return false;
  const holdsLayout = (element: Element): boolean =>
    element.children.some(
      (child) => typeof child !== "string" && (/^(table|h1|h2)$/.test(child.tag) || holdsLayout(child)),
    );
  const hasHeader = Boolean(headerRowsIn(rows));
  return rows.flat().every((cell) => !holdsLayout(cell) && (hasHeader || oneLine(rawText(cell)).length < 1000));
}

/** How many rows the markup gives as headings, if it says. */
export function headerRowsIn(rows: Element[][]): number | undefined {
  const isHeading = (cell: Element): boolean =>
    cell.tag === "th" || cell.parent?.parent?.tag === "thead" || cell.children.length === 0;
  const count = rows.findIndex((row) => !row.every(isHeading));
  const [name, value] = rows.find((row) => row.length > 1) ?? [];
  // Each row of a fact box has its own heading.
  if (name?.tag === "th" && value && !isHeading(value)) return 0;
  return count > 0 ? count : undefined;
}

export function gridOf(rows: Element[][], textOf: (cell: Element) => string): GridRow[] {
  const grid: GridRow[] = rows.map(() => []);
  const span = (value: string | undefined): number => Math.max(1, Math.min(MERGED.span, Number(value) || 1));
  for (const [top, elements] of rows.entries()) {
    let left = 0;
    for (const element of elements) {
      while (grid[top]?.[left]) left++;
      const cell = { text: isUnseen(element) ? "" : textOf(element) };
      const { colspan, rowspan } = left < MERGED.columns ? element.attributes : { colspan: "1", rowspan: "1" };
      for (const row of grid.slice(top, top + span(rowspan))) {
        for (let across = 0; across < span(colspan); across++) row[left + across] = cell;
      }
    }
  }
  return grid;
}
