import { type Format, formatFromBytes, toDocument } from "@firecrawl/anydoc";
import { messageOf } from "../../../errors.ts";
import type { Block } from "../../types.ts";
import { type Content, openingHeading } from "../content.ts";
import { asBuffer } from "../decode.ts";
import { UnreadableError, unsupported } from "../errors.ts";
import { blocksOfModel } from "./model.ts";
import { NEW_SLIDE, prepared } from "./prepare.ts";

/** What a program calls a file until its author gives it a title. */
const DEFAULT_TITLE = /^(PowerPoint[ -]Pr\S+|Presentation\d*|Slide 1|(Word )?Document\d*|Untitled.*)$/i;

/** Reads what word processors, spreadsheets, slide programs and publishers save. The content tells which it is. */
export async function readOffice(bytes: Uint8Array): Promise<Content> {
  const buffer = asBuffer(bytes);
  // Office wraps a protected file of its newer formats in the container of its older ones.
  if (buffer[0] === 0xd0 && hasStream(buffer, "EncryptedPackage")) throw encrypted();
  const format = formatFromBytes(bytes);
  if (format === "epub") return (await import("./epub.ts")).readEpub(bytes);
  try {
    if (isSpreadsheet(format, buffer)) return (await import("./spreadsheet.ts")).readSpreadsheet(bytes);
    if (format) return await readText(format, bytes);
  } catch (error) {
    if (error instanceof UnreadableError) throw error;
    const { code } = error as { code?: string };
    if (code === "encrypted" || /password|encrypt/i.test(messageOf(error))) throw encrypted();
    if (code === "resourceLimit") throw new UnreadableError("oversized", `too large: ${messageOf(error)}`);
    throw error;
  }
  if (buffer.includes("PK\x05\x06", -65_557, "latin1")) throw unsupported("a ZIP archive that is no document");
  throw new UnreadableError("broken", "broken file: it is cut short, or is no Word, Excel or PowerPoint file");
}

/** anydoc does not know Excel's XML, nor every file in the format of Excel 97. */
function isSpreadsheet(format: Format | null | undefined, buffer: Buffer): boolean {
  if (format) return format === "xlsx" || format === "ods";
  if (buffer[0] === 0xd0) return hasStream(buffer, "Workbook") || hasStream(buffer, "Book\0");
  return buffer.toString("utf8", 0, 10).includes("<?xml");
}

/** By bytes, since Node's own search for UTF-16 may never end in a buffer that starts at an odd address. */
const hasStream = (buffer: Buffer, name: string): boolean => buffer.includes(Buffer.from(name, "utf16le"));

const encrypted = (): UnreadableError =>
  new UnreadableError("encrypted", "encrypted: the document needs a password; save a copy without one");

async function readText(format: Format, original: Uint8Array): Promise<Content> {
  const { bytes, title = "", date } = await prepared(format, original);
  const blocks = withSlideNumbers(blocksOfModel(await toDocument(bytes, format), format));
  if (blocks.length === 0 && /(word|ppt)\/media\/|Pictures\//.test(asBuffer(original).toString("latin1"))) {
    throw new UnreadableError("image-only", "image-only: the document holds pictures and no text");
  }
  return { title: title && !DEFAULT_TITLE.test(title) ? title : openingHeading(blocks), date, blocks };
}

function withSlideNumbers(blocks: Block[]): Block[] {
  let slide = 0;
  let isFirst = false;
  return blocks.flatMap((block) => {
    if (block.text.includes(NEW_SLIDE)) {
      slide++;
      isFirst = true;
      return [];
    }
    // A slide with no title does not stand under the last one's.
    const closes = isFirst && block.type !== "heading" ? { closes: 1 } : {};
    isFirst = false;
    return slide > 0 ? { ...block, place: `slide ${slide}`, ...closes } : block;
  });
}
