import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { decodeText } from "../read/decode.ts";

/** One ignore file, and the folder that its patterns are relative to. Lists of these run from innermost to outermost. */
export interface IgnoreRules {
  folder: string;
  patterns: Ignore;
}

export function rulesIn(folder: string): IgnoreRules[] {
  const files = [join(folder, ".gitignore")];
  if (existsSync(join(folder, ".git", "info"))) files.push(join(folder, ".git", "info", "exclude"));
  return files
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile())
    .map((file) => ({ folder: join(folder, sep), patterns: ignore().add(decodeText(readFileSync(file))) }));
}

/**
 * The rules above a folder, up to its repository's root. A folder in no repository has none, as in git. Naming an ignored
 * folder overrides the rules that hide it.
 */
export function rulesAbove(root: string): IgnoreRules[] {
  const rules: IgnoreRules[] = [];
  for (let folder = root; !existsSync(join(folder, ".git")); ) {
    if (dirname(folder) === folder) return [];
    folder = dirname(folder);
    rules.push(...rulesIn(folder));
  }
  return rules.map((rule) => (isIgnored(root + sep, [rule]) ? withoutHidingPatterns(rule, root) : rule));
}

function withoutHidingPatterns({ folder }: IgnoreRules, root: string): IgnoreRules {
  const file = join(folder, ".gitignore");
  const lines = existsSync(file) ? decodeText(readFileSync(file)).split(/\r?\n/) : [];
  const others = lines.filter((line) => !isIgnored(root + sep, [{ folder, patterns: ignore().add(line) }]));
  return { folder, patterns: ignore().add(others) };
}

/** A folder's path must end in a separator. As in git, the innermost file with an opinion decides. */
export function isIgnored(path: string, rules: IgnoreRules[]): boolean {
  for (const { folder, patterns } of rules) {
    const { ignored, unignored } = patterns.test(path.slice(folder.length).replaceAll(sep, "/"));
    if (ignored || unignored) return ignored;
  }
  return false;
}
