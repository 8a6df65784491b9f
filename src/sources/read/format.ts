import { posix } from "node:path";
import type { Format } from "../types.ts";
import { asBuffer } from "./decode.ts";
import { UnreadableError } from "./errors.ts";

export interface Origin {
  url: string;
  contentType?: string;
  /** Stops a slow reading. */
  signal?: AbortSignal;
}

const NAMES: Record<Format, { extensions: string[]; types: string[] }> = {
  markdown: { extensions: [".md", ".markdown", ".mdx"], types: ["text/markdown", "text/x-markdown"] },
  text: { extensions: [".txt", ".text", ".rst", ".adoc", ".org"], types: [] },
  html: { extensions: [".html", ".htm", ".xhtml"], types: ["text/html", "application/xhtml+xml"] },
  csv: { extensions: [".csv", ".tsv"], types: ["text/csv", "text/tab-separated-values"] },
  pdf: { extensions: [".pdf"], types: ["application/pdf"] },
  docx: { extensions: [".docx"], types: ["application/vnd.openxmlformats-officedocument.wordprocessingml.document"] },
};
const FORMATS = Object.keys(NAMES) as Format[];

/** Documents that have no reader. A user expects them to be read, so they are reported and not passed over. */
const UNSUPPORTED = [".doc", ".rtf", ".odt", ".xls", ".xlsx", ".ods", ".ppt", ".pptx", ".odp", ".epub"];
const DOCUMENT_EXTENSIONS = new Set([...FORMATS.flatMap((format) => NAMES[format].extensions), ...UNSUPPORTED]);

const extensionOf = (name: string): string => posix.extname(name).toLowerCase();

export const isDocumentName = (name: string): boolean => DOCUMENT_EXTENSIONS.has(extensionOf(name));

/** The last part of a URL's path, or its host. */
export function fileNameOf(url: string): string {
  const name = posix.basename(url.split(/[?#]/, 1)[0] ?? "").replace(/^upload:/, "");
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

export const unsupported = (what: string): UnreadableError =>
  new UnreadableError("unsupported", `unsupported format (${what}): use Markdown, text, HTML, PDF, DOCX or CSV`);

/** Leading bytes decide first, then the content type, and last the name. */
export function formatOf(bytes: Uint8Array, { url, contentType }: Origin): Format {
  const head = asBuffer(bytes).toString("latin1", 0, 1024);
  const extension = extensionOf(fileNameOf(url));
  const type = contentType?.split(";", 1)[0]?.trim().toLowerCase() ?? "";
  const claimed =
    FORMATS.find((format) => NAMES[format].types.includes(type)) ??
    FORMATS.find((format) => NAMES[format].extensions.includes(extension));

  if (head.trimStart().startsWith("%PDF-") || (claimed === "pdf" && head.includes("%PDF-"))) return "pdf";
  if (head.startsWith("\xd0\xcf\x11\xe0")) throw oldOfficeError(bytes);
  if (UNSUPPORTED.includes(extension) && claimed === undefined) throw unsupported(extension);
  if (head.startsWith("PK\x03\x04")) return "docx";
  if (/^(image|audio|video|font)\//.test(type)) throw unsupported(type);
  if (/^(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body)\b/i.test(head)) return "html";
  if (claimed === "pdf" || claimed === "docx") {
    throw new UnreadableError("broken", `broken file: it is not a valid ${claimed.toUpperCase()}`);
  }
  return claimed ?? "text";
}

/** Word wraps a password-protected DOCX in the container that its older formats use. */
function oldOfficeError(bytes: Uint8Array): UnreadableError {
  if (!asBuffer(bytes).includes("EncryptedPackage", 0, "utf16le")) return unsupported("an old Office file");
  return new UnreadableError("encrypted", "encrypted: the document needs a password; save a copy without one");
}
