// A command can print a store of passwords, whose plain ones no pattern would catch. So its very lines are looked for.
import { holdsMadeUpPasswords, isCredentialStore, LEFT_OUT, mayBeCredentialStore } from "../../credentials/files.ts";
import type { Files } from "../../workspace/types.ts";
import { textOf } from "./masks.ts";

const EXPORT_NAME = /\.[ct]sv$|(passw|credential|secret|bitwarden|keepass|account)[^/]*\.(json|xml|txt)$/i;
/** A shorter line is a bracket or a keyword, which other output has too. */
const TELLING_LINE = /\w.{6,}\w/;

/** They are found once, since stores come with the repository and agents have no real password to add. */
const linesByWorktree = new WeakMap<Files, string[]>();

export async function withoutStores(files: Files, output: string): Promise<string> {
  const lines = linesByWorktree.get(files) ?? (await storeLines(files));
  linesByWorktree.set(files, lines);
  return lines.reduce((safe, line) => safe.replaceAll(line, `[${LEFT_OUT}]`), output);
}

async function storeLines(files: Files): Promise<string[]> {
  const lines = new Set<string>();
  for (const path of await files.list()) {
    if (!(mayBeCredentialStore(path) || EXPORT_NAME.test(path)) || holdsMadeUpPasswords(path)) continue;
    const text = (await textOf(files, path)) ?? "";
    if (!isCredentialStore(path, text)) continue;
    for (const line of text.split("\n")) if (TELLING_LINE.test(line)) lines.add(line.trim());
  }
  return [...lines].sort((a, b) => b.length - a.length);
}
