import { stripVTControlCharacters, styleText } from "node:util";

/** Text from pages and models must not move the cursor, retitle the window or write to the clipboard. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}

/** One line of at most `width` characters. */
export function clipped(text: string, width: number): string {
  const letters = [...plain(text.slice(0, width * 8)).replace(/\s+/g, " ")];
  return letters.length > width ? `${letters.slice(0, width - 1).join("")}…` : letters.join("");
}

/** A result, on standard output. */
export function print(text: string): void {
  process.stdout.write(`${plain(text).trimEnd()}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

/** Progress and advice, on standard error. */
export function note(text: string, style?: "dim" | "yellow" | "bold"): void {
  const coloured = style && process.stderr.isTTY && process.stderr.hasColors();
  process.stderr.write(`${coloured ? styleText(style, plain(text)) : plain(text)}\n`);
}

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}
