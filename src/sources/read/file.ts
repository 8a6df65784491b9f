import { readFileSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Document } from "../types.ts";
import { readDocument } from "./document.ts";
import { refuseOversized } from "./errors.ts";
import type { ReadOptions } from "./format.ts";

export async function readFileDocument(path: string, options?: ReadOptions): Promise<Document> {
  return readDocument(readFileBytes(path), { ...options, url: pathToFileURL(path).href });
}

/** A folder, a pipe or an oversized file is refused before it is opened. */
export function readFileBytes(path: string): Uint8Array {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Error("no such file");
  if (!stats.isFile()) throw new Error(stats.isDirectory() ? "it is a folder, not a file" : "not a regular file");
  refuseOversized(stats.size);
  return readFileSync(path);
}
