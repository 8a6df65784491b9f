// Turns a document's bytes into text, in the encoding that it declares or else the one that jschardet finds.
import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import { decodeBuffer, getEncoding } from "encoding-sniffer";
import { asBuffer, charsetOf } from "./decode.ts";
import { UnreadableError, unsupported } from "./errors.ts";

export interface Decoded {
  text: string;
  /** Unless it is UTF-8. */
  encoding?: string;
}

/** The encodings that are looked for: the detector's name for each, in lower case, and the standard one. */
const ENCODINGS: Record<string, string> = {
  "utf-16-le": "UTF-16LE",
  "utf-16-be": "UTF-16BE",
  cp932: "Shift_JIS",
  "euc-jp": "EUC-JP",
  cp949: "EUC-KR",
  gb18030: "gb18030",
  big5: "Big5",
  "koi8-r": "KOI8-R",
  "koi8-u": "KOI8-U",
  cp866: "IBM866",
  cp874: "windows-874",
  "iso-8859-2": "ISO-8859-2",
  ...Object.fromEntries([0, 1, 2, 3, 4, 5, 6, 7, 8].map((page) => [`windows-125${page}`, `windows-125${page}`])),
};
/**
 * The detector is sure when its first choice scores this much, and leads any that gives another text by this factor. In
 * a table of figures it scores the Latin encodings nearly alike, so a rare one must lead by more than the usual one.
 */
const SURE = { score: 0.005, lead: 1.4 };
const BOM_BYTES = 3;
const SAMPLE_BYTES = 65_536;
const FILE = { declarationBytes: BOM_BYTES, strayShare: 0, leadOfWindows1252: 1.15 };
/** A web page often carries a stray byte, so a share of its characters may be lost. Browsers assume windows-1252. */
const PAGE = { declarationBytes: 65_536, strayShare: 0.001, leadOfWindows1252: 1 };
const NOT_TEXT = /[\0\x80-\x9f\ufffd]/;

export function decodeFile(bytes: Uint8Array, contentType?: string): Decoded {
  const { text, encoding } = decode(bytes, charsetOf(contentType), FILE);
  return { text: text.replace(/\r\n?/g, "\n"), encoding };
}

/** A page may also declare its own charset, though a header outranks that. */
export function decodePage(bytes: Uint8Array, contentType?: string): Decoded {
  return decode(bytes, charsetOf(contentType), PAGE);
}

function decode(bytes: Uint8Array, charset: string | undefined, rules: typeof FILE): Decoded {
  const { declarationBytes: maxBytes, strayShare, leadOfWindows1252 } = rules;
  const buffer = asBuffer(bytes);
  // Other encodings are valid UTF-8 only by rare chance, whereas a page that was saved again often keeps its old label.
  if (isUtf8(buffer) && !buffer.includes(0)) return { text: buffer.toString().replace(/^\ufeff/, "") };
  const declared = getEncoding(buffer, { transportLayerEncodingLabel: charset, defaultEncoding: "utf-8", maxBytes });
  const text = decodeAs(declared, buffer);
  const asDeclared = { text, encoding: declared === "UTF-8" ? undefined : declared };
  const isBinary = text.slice(0, 1024).split("\0").length > 4;
  // A file may hold the replacement character itself.
  if (!isBinary && (!text.includes("\ufffd") || buffer.includes("\ufffd"))) return asDeclared;

  const lost = text.split("\ufffd").length - 1;
  // UTF-8 with a few damaged bytes would be garbled throughout by any other encoding.
  const isDamaged = !isBinary && text.replace(/[\0-\x7f\ufffd]+/g, "").length >= lost;
  const encoding = isDamaged ? undefined : detect(buffer, isBinary, leadOfWindows1252);
  const detected = encoding && decodeAs(encoding, buffer);
  if (detected && !NOT_TEXT.test(detected)) return { text: detected, encoding };
  if (isBinary) throw unsupported("binary data, or UTF-32");
  if (lost <= text.length * strayShare) return asDeclared;
  const line = text.slice(0, text.indexOf("\ufffd")).split("\n").length;
  throw new UnreadableError(
    "encoding",
    `unknown character encoding: line ${line} is not valid ${declared}, and no other encoding clearly fits; save the file as UTF-8`,
  );
}

function decodeAs(encoding: string, bytes: Buffer): string {
  return decodeBuffer(bytes, { userEncoding: encoding, maxBytes: BOM_BYTES });
}

function detect(bytes: Buffer, isBinary: boolean, leadOfWindows1252: number): string | undefined {
  // Loaded here, since it takes a tenth of a second and few files need it.
  const { detectAll } = createRequire(import.meta.url)("jschardet") as typeof import("jschardet");
  const start = isBinary ? 0 : Math.max(0, bytes.findIndex((byte) => byte > 0x7f) - 1000);
  const sample = bytes.subarray(start, start + SAMPLE_BYTES);
  const candidates = detectAll(sample, { detectEncodings: Object.keys(ENCODINGS), minimumThreshold: 0 });
  const [best, ...others] = candidates.flatMap(({ encoding: name, confidence }) => {
    const encoding = ENCODINGS[name?.toLowerCase() ?? ""];
    const text = encoding && decodeAs(encoding, sample);
    // The sample may end inside a character.
    return text && !NOT_TEXT.test(text.slice(0, -1)) ? { encoding, confidence, text } : [];
  });
  const rival = others.find(({ text }) => text !== best?.text)?.confidence ?? 0;
  const alike = [best, ...others].filter((other) => other?.text === best?.text);
  const usual = alike.find((other) => other?.encoding === "windows-1252");
  const lead = usual ? leadOfWindows1252 : SURE.lead;
  return best && best.confidence >= Math.max(SURE.score, lead * rival) ? (usual ?? best).encoding : undefined;
}
