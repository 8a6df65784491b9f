import type { Attachment } from "./types.ts";

export function jsonAttachment(name: string, value: unknown): Attachment {
  return { name, mediaType: "application/json", content: Buffer.from(JSON.stringify(value)) };
}

/** The value in a file that `jsonAttachment` made. Nothing checks that it has the type asked for. */
export function parseAttachment<T>(file: Attachment | undefined): T {
  return JSON.parse(new TextDecoder().decode(file?.content));
}
