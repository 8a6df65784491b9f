import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { messageOf } from "../../errors.ts";
import { loadSettings } from "../../settings.ts";
import { languagesOf } from "../../sources/read/ocr/languages.ts";
import type { Document } from "../../sources/types.ts";
import { note, print } from "../output.ts";

const AT_ONCE = 8;

export function addReadCommand(program: Command): void {
  program
    .command("read")
    .description("print the text of files or web pages, as research reads them")
    .argument("<sources...>", "documents, spreadsheets, slides, scans, email or code, or http(s) URLs")
    .option("--text", "print plain text")
    .option("--json", "print one line of JSON for each source (the default)")
    .action(read);
}

async function read(sources: string[], options: { text?: boolean; json?: boolean }): Promise<void> {
  const json = options.json || !options.text;
  const { textOf } = await import("../../sources/read/document.ts");
  const { default: pLimit } = await import("p-limit");
  const inTurn = pLimit(AT_ONCE);
  const readings = sources.map((source) => ({ source, reading: inTurn(open, source).catch(messageOf) }));

  for (const { source, reading } of readings) {
    const document = await reading;
    if (typeof document === "string") {
      process.exitCode = 1;
      if (json) print(JSON.stringify({ source, error: document }));
      else note(`Cannot read ${source}: ${document}`);
      continue;
    }
    const { title, date } = document.source;
    const { encoding, scannedPages } = document;
    const text = textOf(document);
    if (scannedPages) note(`${source}: scanned pages not read: ${scannedPages.join(", ")}`);
    const ocr = document.blocks.some((block) => block.ocr) || undefined;
    if (ocr && !json) note(`${source}: recognised by OCR, and may be misread`);
    if (json) print(JSON.stringify({ source, title, date, encoding, ocr, text, scanned_pages: scannedPages }));
    else print(sources.length > 1 ? `\n==> ${source} <==\n${text}` : text);
  }
}

async function open(source: string): Promise<Document> {
  if (source.startsWith("file:") || !/^[a-z][a-z\d+.-]+:\/\//i.test(source)) {
    const { readFileDocument } = await import("../../sources/read/file.ts");
    return readFileDocument(source.startsWith("file:") ? fileURLToPath(source) : resolve(source), {
      languages: languagesOf(loadSettings()),
    });
  }
  const { openDirectWeb } = await import("../../sources/web/web.ts");
  const opened = await openDirectWeb({ providers: [] }, loadSettings()).open(source);
  if (!opened.ok) throw new Error(opened.reason);
  return opened.document;
}
