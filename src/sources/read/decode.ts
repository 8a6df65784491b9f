import { decodeBuffer } from "encoding-sniffer";

const BOM_BYTES = 3;

export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

export const charsetOf = (contentType?: string): string | undefined =>
  contentType?.match(/charset=["']?([\w:.-]+)/i)?.[1];

/** For settings and prompts. Goes by the byte order mark, and is otherwise UTF-8. */
export function decodeText(bytes: Uint8Array): string {
  return decodeBuffer(asBuffer(bytes), { defaultEncoding: "utf-8", maxBytes: BOM_BYTES });
}
