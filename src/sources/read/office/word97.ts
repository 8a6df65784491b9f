// anydoc shows a DOC file's deleted and hidden text as live, and does not say which text is raised. So these are turned
// into formats that it does report. In the terms of [MS-DOC], this edits the sprms of each ChpxFkp.
import { CFB } from "@e965/xlsx";
import { asBuffer } from "../decode.ts";

const PROPERTY = { italic: 0x0836, struck: 0x0837, script: 0x2a48, halfPointsUp: 0x4845 };
/** Struck, deleted as a tracked change, hidden, and struck twice. */
const REMOVING = [PROPERTY.struck, 0x0800, 0x083c, 0x2a53];
/** By a property's top three bits. Where it is 0, the first byte of the value gives its length. */
const VALUE_BYTES = [1, 1, 2, 4, 2, 2, 0, 3];
const PAGE_BYTES = 512;

/** Deleted and hidden text becomes struck. Raised text becomes italic, and the author's own italics are taken off. */
export function rewriteWord97(bytes: Uint8Array): Uint8Array {
  const rewritten = Buffer.from(bytes);
  const file = CFB.read(asBuffer(bytes), { type: "buffer" });
  const stream = (name: string): Buffer => Buffer.from(CFB.find(file, `/${name}`)?.content ?? []);
  const document = stream("WordDocument");
  const flags = document.readUInt16LE(0x0a);
  const [isEncrypted, isOlder] = [flags & 0x0100, document.readUInt16LE(2) < 0xc0];
  if (isEncrypted || isOlder) return bytes;
  const table = stream(flags & 0x0200 ? "1Table" : "0Table");
  const [start, pages] = [document.readUInt32LE(0xfa), (document.readUInt32LE(0xfe) - 4) / 8];
  for (let index = 0; index < pages; index++) {
    const at = PAGE_BYTES * (table.readUInt32LE(start + 4 * (pages + 1 + index)) & 0x3fffff);
    // A page is changed where it lies in the file, since anydoc refuses the containers that SheetJS writes.
    const place = rewritten.indexOf(document.subarray(at, at + PAGE_BYTES));
    if (place <= 0) continue;
    const page = rewritten.subarray(place, place + PAGE_BYTES);
    const runs = page[PAGE_BYTES - 1] ?? 0;
    // Runs that look alike share one list of properties.
    for (const half of new Set(page.subarray(4 * (runs + 1), 4 * (runs + 1) + runs))) {
      if (half > 0) rewriteProperties(page.subarray(2 * half));
    }
  }
  return rewritten;
}

/** `chpx` starts with the length of its list. The new list fits, since each property that is added replaces another. */
function rewriteProperties(chpx: Buffer): void {
  const list = Buffer.from(chpx.subarray(1, 1 + (chpx[0] ?? 0)));
  const kept: number[] = [];
  let [isGone, isRaised] = [false, false];
  for (let at = 0, end = 0; at + 2 < list.length; at = end) {
    const [property, value = 0] = [list.readUInt16LE(at), list[at + 2]];
    end = at + 2 + (VALUE_BYTES[property >> 13] || 1 + value);
    if (REMOVING.includes(property)) isGone ||= value % 2 === 1;
    else if (property === PROPERTY.script) isRaised ||= value === 1;
    else if (property === PROPERTY.halfPointsUp) isRaised ||= value >= 4 && list[at + 3] === 0;
    else if (property !== PROPERTY.italic) kept.push(...list.subarray(at, end));
  }
  const turnedOn = (property: number): number[] => [property & 0xff, property >> 8, 1];
  if (isGone) kept.push(...turnedOn(PROPERTY.struck));
  if (isRaised) kept.push(...turnedOn(PROPERTY.italic));
  chpx.set([kept.length, ...kept]);
}
