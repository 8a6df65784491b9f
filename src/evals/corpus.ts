import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { hashOf } from "../engine/store/hash.ts";
import type { Settings } from "../settings.ts";
import type { EvalCase } from "./data.ts";

/** Saves a corpus as a folder of Markdown files, as a user's documents would be. One corpus is written once. */
export function saveCorpus(corpus: EvalCase<"corpus">[], settings: Settings): string {
  const folder = join(settings.CONDUCTOR_HOME, "evals", `corpus-${hashOf(corpus).slice(0, 12)}`);
  if (existsSync(folder)) return folder;
  mkdirSync(dirname(folder), { recursive: true });
  const draft = mkdtempSync(`${folder}-`);
  for (const item of corpus) writeFileSync(join(draft, `${item.id}.md`), `# ${item.title}\n\n${item.text}\n`);
  try {
    renameSync(draft, folder);
  } catch (error) {
    // Another evaluation may have saved the same corpus meanwhile.
    rmSync(draft, { recursive: true });
    if (!existsSync(folder)) throw error;
  }
  return folder;
}

/** The corpus id behind a source's URL. */
export const corpusId = ({ url }: { url: string }): string => basename(url, ".md");
