import { decodeBuffer } from "encoding-sniffer";

const BOM_BYTES = 3;
const DECLARATION_BYTES = 65_536;

export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

function decode(bytes: Uint8Array, contentType: string | undefined, maxBytes: number): string {
  const transportLayerEncodingLabel = contentType?.match(/charset=["']?([\w:.-]+)/i)?.[1];
  return decodeBuffer(asBuffer(bytes), { transportLayerEncodingLabel, defaultEncoding: "utf-8", maxBytes });
}

/** Goes by the byte order mark, then the content type's charset, then UTF-8. */
export const decodeText = (bytes: Uint8Array, contentType?: string): string => decode(bytes, contentType, BOM_BYTES);

/** As `decodeText`, but the page may also declare its own charset. A header outranks that, so the usual one saves looking. */
export function decodeHtml(bytes: Uint8Array, contentType = ""): string {
  return decode(bytes, contentType, /charset=["']?utf-8/i.test(contentType) ? BOM_BYTES : DECLARATION_BYTES);
}
