import { maskStrings } from "../../credentials/mask.ts";
import { oneLine } from "../../text.ts";
import { sourceId } from "../ids.ts";
import type { Document, Format } from "../types.ts";
import { type Content, cleanText } from "./content.ts";
import { refuseCredentialStore, refusePasswordSheet } from "./credentials.ts";
import { asBuffer } from "./decode.ts";
import { refuseOversized, UnreadableError } from "./errors.ts";
import { fileNameOf, formatOf, type Origin, type ReadOptions } from "./format.ts";
import type { CitedPassage } from "./job.ts";
import { resolveLinks } from "./links.ts";
import { parse } from "./parse.ts";
import { runReader } from "./pool.ts";

const SECONDS_TO_READ = 60;
const LONGEST_TITLE = 300;
/** Below these sizes, parsing takes less time than handing the file to a reader's process. */
const LIGHT_BYTES: Partial<Record<Format, number>> = { markdown: 1e6, text: 1e6, code: 1e6, csv: 2e5, html: 1e6 };
/** A page's cost lies in its tags, and can grow with their square. Most of a large page is scripts, which cost little. */
const LIGHT_TAGS = 35_000;
const TAG_START = "<".charCodeAt(0);

/** Turns a file or a page into text, with credentials masked. Throws `UnreadableError`, which names the cause. */
export async function readDocument(bytes: Uint8Array, origin: Origin): Promise<Document> {
  if (bytes.length === 0) throw new UnreadableError("empty", "empty file");
  refuseOversized(bytes.length);
  const { url, contentType, signal, languages } = origin;
  const name = fileNameOf(url);
  refuseCredentialStore(name, bytes);
  const format = formatOf(bytes, origin);
  const { title, date, blocks, base, encoding, scannedPages } = isLight(bytes, format)
    ? await parse(format, bytes, contentType)
    : await runReader<Content>({ task: format, bytes, contentType, languages }, SECONDS_TO_READ, signal);
  if (blocks.length === 0) throw new UnreadableError("empty", "empty: it holds no text");
  refusePasswordSheet(name, blocks);
  resolveLinks(blocks, url, base);
  const masked = maskStrings({ title, blocks });

  const source = {
    id: sourceId(url),
    url,
    title: oneLine(cleanText(masked.title?.trim() || name)).slice(0, LONGEST_TITLE),
    ...(date && { date }),
    ...(/^(file|upload):/.test(url) && { kind: "local" }),
  };
  return {
    source,
    blocks: masked.blocks,
    ...(encoding && { encoding }),
    ...(scannedPages?.length ? { scannedPages } : {}),
  };
}

function isLight(bytes: Uint8Array, format: Format): boolean {
  if (bytes.length > (LIGHT_BYTES[format] ?? 0)) return false;
  if (format !== "html") return true;
  const buffer = asBuffer(bytes);
  let tags = 0;
  for (let at = buffer.indexOf(TAG_START); at >= 0; at = buffer.indexOf(TAG_START, at + 1)) tags++;
  return tags <= LIGHT_TAGS;
}

export function textOf({ blocks }: Document): string {
  return blocks.map(({ caption, text }) => (caption ? `${caption}\n\n${text}` : text)).join("\n\n");
}

/** A DOCX as HTML, with its links, and its footnotes as `<li id="footnote-N">`. The HTML is not sanitised. */
export async function docxToHtml(bytes: Uint8Array): Promise<string> {
  refuseOversized(bytes.length);
  formatOf(bytes, { url: "document.docx" });
  return runReader<string>({ task: "docx-html", bytes }, SECONDS_TO_READ);
}

/** A cited page of a PDF as a PNG, with the quoted words marked. */
export async function pictureOfPage(
  bytes: Uint8Array,
  citation: CitedPassage,
  { signal, languages }: ReadOptions = {},
): Promise<Uint8Array> {
  if (formatOf(bytes, { url: "document.pdf" }) !== "pdf")
    throw new UnreadableError("unsupported", "it is not in a PDF");
  return runReader<Uint8Array>({ task: "pdf-page", bytes, languages, ...citation }, SECONDS_TO_READ, signal);
}
