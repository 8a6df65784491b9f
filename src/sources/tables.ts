import { oneLine } from "../text.ts";

const row = (cells: string[]): string => `| ${cells.join(" | ")} |`;

/** Rows as one block of text. The first row is the header. */
export function tableText(rows: string[][]): string {
  const [header = [], ...body] = rows
    .map((cells) => cells.map((cell) => oneLine(cell).replaceAll("|", "\\|")))
    .filter((cells) => cells.some(Boolean));
  if (header.length === 0) return "";
  const width = body.reduce((widest, cells) => Math.max(widest, cells.length), header.length);
  const fullHeader = Array.from({ length: width }, (_, column) => header[column] ?? "");
  return [fullHeader, fullHeader.map(() => "---"), ...body].map(row).join("\n");
}

/** The cells of one row of a Markdown table, whose outer bars may be left out. */
export function cellsIn(line: string): string[] {
  return line
    .replace(/^\||(?<!\\)\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.replaceAll("\\|", "|"));
}

export function isTable(block: string): boolean {
  return block.startsWith("| ") && block.startsWith("| --- |", block.indexOf("\n") + 1);
}
