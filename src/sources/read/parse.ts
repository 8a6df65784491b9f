import type { Format } from "../types.ts";
import { type Content, cleanBlocks } from "./content.ts";
import { type Decoded, decodeFile, decodePage } from "./encoding.ts";
import { readCode, readText } from "./text.ts";

/** Importing it again would take as long as reading a short file. */
let markdown: typeof import("./markdown.ts") | undefined;

/** Hands the bytes to the reader for their format, on whichever thread calls it. */
export async function parse(format: Format, bytes: Uint8Array, contentType?: string): Promise<Content> {
  const content = await read(format, bytes, contentType);
  return { ...content, blocks: cleanBlocks(content.blocks) };
}

async function read(format: Format, bytes: Uint8Array, contentType?: string): Promise<Content> {
  switch (format) {
    case "pdf":
      return (await import("./pdf/pdf.ts")).readPdf(bytes);
    case "image":
      return (await import("./ocr/image.ts")).readImage(bytes);
    case "office":
      return (await import("./office/office.ts")).readOffice(bytes);
    case "email":
      return (await import("./email.ts")).readEmail(bytes);
    case "html":
      return readDecoded(decodePage(bytes, contentType), (await import("./html/page.ts")).readHtml);
    case "csv":
      return readDecoded(decodeFile(bytes, contentType), (await import("./csv.ts")).readCsv);
    case "notebook":
      return readDecoded(decodeFile(bytes, contentType), (await import("./notebook.ts")).readNotebook);
    case "markdown":
      markdown ??= await import("./markdown.ts");
      return readDecoded(decodeFile(bytes, contentType), markdown.readMarkdown);
    case "code":
      return readDecoded(decodeFile(bytes, contentType), readCode);
    case "text":
      return readDecoded(decodeFile(bytes, contentType), readText);
  }
}

function readDecoded({ text, encoding }: Decoded, reader: (text: string) => Content): Content {
  return { ...reader(text), encoding };
}
