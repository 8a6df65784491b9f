import { decodeBuffer } from "encoding-sniffer";

export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

function decode(bytes: Uint8Array, contentType: string | undefined, maxBytes: number): string {
  const transportLayerEncodingLabel = contentType?.match(/charset=["']?([\w:.-]+)/i)?.[1];
  return decodeBuffer(asBuffer(bytes), { transportLayerEncodingLabel, defaultEncoding: "utf-8", maxBytes });
}

/** Goes by the byte order mark, then the content type's charset, then UTF-8. */
export const decodeText = (bytes: Uint8Array, contentType?: string): string => decode(bytes, contentType, 3);

/** As `decodeText`, but the page may also declare its own charset. */
export const decodeHtml = (bytes: Uint8Array, contentType?: string): string => decode(bytes, contentType, 65_536);
