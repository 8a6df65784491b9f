import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../../../settings.ts";

const DATA_FILE = /^(\w+)\.traineddata$/;

/** The Tesseract data that the user has added to English. */
export interface Languages {
  folder: string;
  added: { code: string; size: number }[];
}

export function languagesOf(settings: Settings): Languages {
  const folder = join(settings.CONDUCTOR_HOME, "ocr");
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  const added = names.flatMap((name) => {
    const code = name.match(DATA_FILE)?.[1];
    const size = statSync(join(folder, name), { throwIfNoEntry: false })?.size;
    return code && size && code !== "eng" && code !== "osd" ? { code, size } : [];
  });
  return { folder, added };
}
