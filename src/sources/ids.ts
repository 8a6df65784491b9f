import { hashOf } from "../engine/store/hash.ts";

const digest = (...parts: string[]): string => hashOf(parts).slice(0, 12);

export const sourceId = (url: string): string => `s${digest(url)}`;

export const passageId = (source: string, text: string): string => `p${digest(source, text)}`;
