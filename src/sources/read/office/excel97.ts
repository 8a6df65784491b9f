// SheetJS does not say which font a cell of an XLS file has. This reads just that, from the records of [MS-XLS].
import { CFB, utils, type WorkBook } from "@e965/xlsx";
import { asBuffer } from "../decode.ts";
import { needsCaret } from "../equations.ts";
import { STRUCK_OUT } from "./workbook.ts";

const RECORD = {
  end: 0x0a,
  font: 0x31,
  more: 0x3c,
  sheet: 0x85,
  numbers: 0xbd,
  style: 0xe0,
  strings: 0xfc,
  text: 0xfd,
};
/** Each starts with its row, column and style: shared text, formula, number, own text, truth value and short number. */
const CELL_RECORDS = [RECORD.text, 0x06, 0x203, 0x204, 0x205, 0x27e];
const CONTAINER_SIGNATURE = "d0cf11e0";

interface Entry {
  type: number;
  data: Buffer;
  /** The records that carry a long one on. */
  more: Buffer[];
}

interface Font {
  isStruck: boolean;
  isRaised: boolean;
}

/** From which character on a text has which font. */
type Runs = [start: number, font: number][];

/** Rewrites the cells that are struck out or hold raised digits, as is done for XLSX. Other formats are left alone. */
export function applyExcel97Fonts(book: WorkBook, bytes: Uint8Array): void {
  if (asBuffer(bytes).toString("hex", 0, 4) !== CONTAINER_SIGNATURE) return;
  const stream = Buffer.from(CFB.find(CFB.read(asBuffer(bytes), { type: "buffer" }), "/Workbook")?.content ?? []);
  const shared = recordsFrom(stream, 0);
  const all = (type: number): Entry[] => shared.filter((entry) => entry.type === type);
  const fonts = all(RECORD.font).map(
    ({ data }): Font => ({ isStruck: ((data[2] ?? 0) & 8) > 0, isRaised: data[8] === 1 }),
  );
  if (!fonts.some(({ isStruck, isRaised }) => isStruck || isRaised)) return;
  // No font has the number 4.
  fonts.splice(4, 0, { isStruck: false, isRaised: false });
  const styleFonts = all(RECORD.style).map(({ data }) => data.readUInt16LE(0));
  const [runsOfStrings = []] = all(RECORD.strings).map(runsIn);

  for (const [index, { data }] of all(RECORD.sheet).entries()) {
    const sheet = book.Sheets[book.SheetNames[index] ?? ""] ?? {};
    for (const { address, style, string } of recordsFrom(stream, data.readUInt32LE(0)).flatMap(cellsIn)) {
      const [cell, font, runs = []] = [sheet[address], styleFonts[style] ?? 0, runsOfStrings[string ?? -1]];
      if (!cell || (runs.length === 0 && !fonts[font]?.isStruck)) continue;
      const text = runs.length > 0 ? liveText(String(cell.v), [[0, font], ...runs], fonts) : "";
      Object.assign(cell, { t: "s", v: text.trim() || STRUCK_OUT, w: undefined });
    }
  }
}

function liveText(text: string, runs: Runs, fonts: Font[]): string {
  return runs.reduce((before, [start, font], index) => {
    const piece = fonts[font]?.isStruck ? "" : text.slice(start, runs[index + 1]?.[0]);
    return before + (fonts[font]?.isRaised && needsCaret(before, piece) ? "^" : "") + piece;
  }, "");
}

/** A chart inside a sheet has an end of its own, but comes after the cells. */
function recordsFrom(stream: Buffer, start: number): Entry[] {
  const entries: Entry[] = [];
  for (let at = start; at + 4 <= stream.length && entries.at(-1)?.type !== RECORD.end; ) {
    const [type, data] = [stream.readUInt16LE(at), stream.subarray(at + 4, at + 4 + stream.readUInt16LE(at + 2))];
    if (type === RECORD.more) entries.at(-1)?.more.push(data);
    else entries.push({ type, data, more: [] });
    at += 4 + data.length;
  }
  return entries;
}

function cellsIn({ type, data }: Entry): { address: string; style: number; string?: number }[] {
  const count = type === RECORD.numbers ? (data.length - 6) / 6 : Number(CELL_RECORDS.includes(type));
  return Array.from({ length: count }, (_, offset) => ({
    address: utils.encode_cell({ r: data.readUInt16LE(0), c: data.readUInt16LE(2) + offset }),
    style: data.readUInt16LE(4 + 6 * offset),
    string: type === RECORD.text ? data.readUInt32LE(6) : undefined,
  }));
}

/** The runs of each shared string. Where a record ends inside a string, the next says again how wide its letters are. */
function runsIn({ data, more }: Entry): Runs[] {
  const bytes = Buffer.concat([data, ...more]);
  let end = 0;
  const ends = new Set([data, ...more].map(({ length }) => (end += length)));
  let at = 8;
  function take(size: number): number {
    at += size;
    return at <= bytes.length ? bytes.readUIntLE(at - size, size) : 0;
  }
  const strings: Runs[] = [];
  while (at < bytes.length) {
    const [length, flags] = [take(2), take(1)];
    const [runCount, phoneticBytes] = [flags & 8 ? take(2) : 0, flags & 4 ? take(4) : 0];
    for (let letter = 0, isWide = flags & 1; letter < length && at < bytes.length; letter++) {
      if (ends.has(at)) isWide = take(1) & 1;
      at += isWide ? 2 : 1;
    }
    strings.push(Array.from({ length: runCount }, () => [take(2), take(2)]));
    at += phoneticBytes;
  }
  return strings;
}
