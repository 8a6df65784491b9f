import { hash } from "node:crypto";

const digest = (text: string): string => hash("sha256", text, "hex").slice(0, 12);

export const sourceId = (url: string): string => `s${digest(url)}`;

export const passageId = (source: string, text: string): string => `p${digest(`${source}\n${text}`)}`;
