import { hashOf } from "../engine/store/hash.ts";

const digest = (...parts: string[]): string => hashOf(parts).slice(0, 12);

export const sourceId = (url: string): string => `s${digest(url)}`;

/** The same words under another heading, or on another page, are other evidence. */
export function passageId(source: string, { text, location = "" }: { text: string; location?: string }): string {
  return `p${digest(source, location, text)}`;
}
