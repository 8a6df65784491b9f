import { posix } from "node:path";
import { wordList } from "../../text.ts";
import type { Format } from "../types.ts";
import { asBuffer } from "./decode.ts";
import { UnreadableError, unsupported } from "./errors.ts";
import type { Languages } from "./ocr/languages.ts";

export interface Origin extends ReadOptions {
  url: string;
  contentType?: string;
}

export interface ReadOptions {
  /** Stops a slow reading. */
  signal?: AbortSignal;
  /** For OCR, which otherwise knows English alone. */
  languages?: Languages;
}

const NAMES: Record<Format, { extensions: string; types: RegExp }> = {
  markdown: { extensions: "md markdown mdx rmd qmd", types: /^text\/(x-)?markdown$/ },
  text: { extensions: "txt text rst adoc asciidoc org tex srt vtt", types: /^text\/x-rst$/ },
  code: {
    extensions: `c h cc cpp cxx hpp cs java kt kts scala groovy gradle go rs swift m mm dart zig js mjs cjs jsx ts mts cts
      tsx vue svelte css scss less py pyi rb php pl pm lua r jl ex exs erl hs ml clj el lisp f90 vb sh bash zsh fish ps1
      bat sql graphql proto tf nix cmake mk json jsonc jsonl ndjson yaml yml toml ini cfg conf properties xml bib diff
      patch log`,
    types: /^(application|text)\/(json|javascript|yaml|css)$/,
  },
  html: { extensions: "html htm xhtml", types: /^(text\/html|application\/xhtml\+xml)$/ },
  csv: { extensions: "csv tsv", types: /^text\/(csv|tab-separated-values)$/ },
  notebook: { extensions: "ipynb", types: /^application\/x-ipynb\+json$/ },
  email: { extensions: "eml msg mht mhtml", types: /^message\/rfc822$/ },
  office: {
    extensions: "docx docm dotx doc odt rtf xlsx xlsm xlsb xls ods pptx pptm ppsx ppt odp epub",
    types: /^application\/(vnd\.(openxmlformats|oasis\.opendocument)|epub\+zip)/,
  },
  pdf: { extensions: "pdf", types: /^application\/pdf$/ },
  image: { extensions: "png jpg jpeg tif tiff gif webp avif", types: /^image\/(png|jpeg|tiff|gif|webp|avif)$/ },
};
const FORMATS = Object.keys(NAMES) as Format[];
const BY_EXTENSION = new Map(
  FORMATS.flatMap((format) => wordList(NAMES[format].extensions).map((extension) => [`.${extension}`, format])),
);
const BARE_NAMES: [RegExp, Format][] = [
  [/^(readme|licen[cs]e|copying|notice|changelog|changes|news|authors|install|todo)$/i, "text"],
  [/^(make|docker|container|jenkins|gem|rake|just)file$/i, "code"],
];

/** Documents that have no reader. A user expects them to be read, so they are reported and not passed over. */
const UNSUPPORTED = [
  ".pages",
  ".numbers",
  ".one",
  ".pst",
  ".mbox",
  ".mobi",
  ".azw3",
  ".djvu",
  ".xps",
  ".wpd",
  ".heic",
  ".bmp",
];

/** How PNG, JPEG, TIFF, GIF, WebP and AVIF files begin. */
const PICTURE = /^(\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]|GIF8[79]a|RIFF.{4}WEBP|.{4}ftypavif)/s;

const extensionOf = (name: string): string => posix.extname(name).toLowerCase();

export function formatOfName(name: string): Format | undefined {
  return BY_EXTENSION.get(extensionOf(name)) ?? BARE_NAMES.find(([pattern]) => pattern.test(name))?.[1];
}

export const isDocumentName = (name: string): boolean =>
  Boolean(formatOfName(name)) || UNSUPPORTED.includes(extensionOf(name));

/** The last part of a URL's path, or its host. */
export function fileNameOf(url: string): string {
  const name = posix.basename(url.split(/[?#]/, 1)[0] ?? "").replace(/^upload:/, "");
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

/** Leading bytes decide first, then the content type, and last the name. */
export function formatOf(bytes: Uint8Array, { url, contentType }: Origin): Format {
  const head = asBuffer(bytes).toString("latin1", 0, 1024);
  const name = fileNameOf(url);
  const extension = extensionOf(name);
  const type = contentType?.split(";", 1)[0]?.trim().toLowerCase() ?? "";
  const named = formatOfName(name);
  const typed = FORMATS.find((format) => NAMES[format].types.test(type));
  const claimed = typed === "code" && named === "notebook" ? named : (typed ?? named);

  if (head.trimStart().startsWith("%PDF-") || (claimed === "pdf" && head.includes("%PDF-"))) return "pdf";
  if (PICTURE.test(head)) return "image";
  if (UNSUPPORTED.includes(extension) && claimed === undefined) throw unsupported(extension);
  if (head.startsWith("\xd0\xcf\x11\xe0")) return extension === ".msg" ? "email" : "office";
  if (head.startsWith("PK\x03\x04") || head.startsWith("{\\rtf")) return "office";
  if (/^(image|audio|video|font)\//.test(type)) throw unsupported(type);
  if (/^(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body)\b/i.test(head)) return "html";
  if (claimed === "office") return exportedFormat(head, extension);
  if (claimed === "pdf") throw new UnreadableError("broken", "broken file: it is not a valid PDF");
  if (claimed === "image") throw unsupported("not a PNG, JPEG, TIFF, GIF, WebP or AVIF picture");
  if (/^\.([cm]?js|css)$/.test(extension) && claimed === "code" && isMinified(bytes))
    throw unsupported("minified code");
  return claimed ?? "text";
}

/** Many programs export a web page, XML or tab-separated text under the name of an Office file. */
function exportedFormat(head: string, extension: string): Format {
  if (head.includes("urn:schemas-microsoft-com:office:spreadsheet")) return "office";
  if (/^MIME-Version:/im.test(head)) return "email";
  if (/<(table|meta|div)\b/i.test(head)) return "html";
  if (extension === ".xls" && /[\t,;]/.test(head)) return "csv";
  throw new UnreadableError(
    "broken",
    `broken file: it is not a valid ${extension.slice(1).toUpperCase() || "Office file"}`,
  );
}

function isMinified(bytes: Uint8Array): boolean {
  return (
    bytes.length > 2000 && bytes.length > 500 * (1 + bytes.reduce((lines, byte) => lines + Number(byte === 10), 0))
  );
}
