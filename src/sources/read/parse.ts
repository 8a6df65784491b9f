import type { Format } from "../types.ts";
import { type Content, cleanBlocks } from "./content.ts";
import { asBuffer, decodeHtml, decodeText } from "./decode.ts";
import { UnreadableError } from "./errors.ts";
import { unsupported } from "./format.ts";
import { readMarkdown } from "./markdown.ts";
import { readText } from "./text.ts";

/** Hands the bytes to the reader for their format, on whichever thread calls it. */
export async function parse(format: Format, bytes: Uint8Array, contentType?: string): Promise<Content> {
  const content = await read(format, bytes, contentType);
  return { ...content, blocks: cleanBlocks(content.blocks) };
}

async function read(format: Format, bytes: Uint8Array, contentType?: string): Promise<Content> {
  switch (format) {
    case "pdf":
      return (await import("./pdf/pdf.ts")).readPdf(bytes);
    case "docx":
      return (await import("./docx.ts")).readDocx(bytes);
    case "html":
      return (await import("./html/page.ts")).readHtml(htmlText(bytes, contentType));
    case "csv":
      return (await import("./csv.ts")).readCsv(fileText(bytes, contentType));
    case "markdown":
      return readMarkdown(fileText(bytes, contentType));
    case "text":
      return readText(fileText(bytes, contentType));
  }
}

export function htmlText(bytes: Uint8Array, contentType?: string): string {
  return checked(decodeHtml(bytes, contentType), bytes, 0.001);
}

export function fileText(bytes: Uint8Array, contentType?: string): string {
  return checked(decodeText(bytes, contentType), bytes, 0).replace(/\r\n?/g, "\n");
}

/** Refuses text that came out garbled. Web pages often carry a stray byte, so a share of those can be let through. */
function checked(text: string, bytes: Uint8Array, toleratedShare: number): string {
  if (text.slice(0, 1024).split("\0").length > 4) throw unsupported("binary data, or UTF-16 with no byte order mark");
  const lost = text.split("\ufffd").length - 1;
  // A file may hold the replacement character itself.
  if (lost <= text.length * toleratedShare || asBuffer(bytes).includes("\ufffd")) return text;
  const line = text.slice(0, text.indexOf("\ufffd")).split("\n").length;
  throw new UnreadableError(
    "encoding",
    `unknown character encoding: line ${line} is not valid UTF-8; save the file as UTF-8`,
  );
}
