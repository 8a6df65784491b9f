import { lstat, readFile, readlink } from "node:fs/promises";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { isEnvFile } from "./secrets.ts";
import { FileRefusal } from "./types.ts";

const MOST_LINKS = 40;
// The spellings that git itself refuses, as some file system takes them for `.git`.
const GIT_FOLDER = /^(\.git[. ]*|git~1)$/i;

/** Resolves `path` as the kernel would, also where it does not exist yet, and refuses it unless it stays in `root`. */
export async function confine(root: string, path: string): Promise<string> {
  if (path.includes("\0") || path.length > 4096) throw new FileRefusal("That is not a usable path.");
  const outside = new FileRefusal(`${path} is outside the worktree.`);
  const partsOf = (target: string) => (isAbsolute(target) ? relative(root, target) : target).split(sep);
  const pending = partsOf(path);
  let current = root;
  let links = 0;
  for (let part = pending.shift(); part !== undefined; part = pending.shift()) {
    if (part === ".." && current === root) throw outside;
    if (GIT_FOLDER.test(part)) throw new FileRefusal(`${path} is git's own data, which Conductor manages.`);
    current = join(current, part);
    const target = await readlink(current).catch(() => undefined);
    if (target === undefined) continue;
    if (++links > MOST_LINKS) throw new FileRefusal(`${path} is a loop of symbolic links.`);
    current = isAbsolute(target) ? root : dirname(current);
    pending.unshift(...partsOf(target));
  }
  if (current !== root && isEnvFile(relative(root, current))) {
    throw new FileRefusal(`${path} is for the user's own secrets. Test values belong in the recipe.`);
  }
  return current;
}

/** Reads a regular file that a sandboxed command may have made. No such command may be running. */
export async function readConfined(root: string, path: string, megabytes: number): Promise<Buffer> {
  const file = await confine(root, path);
  const stats = await lstat(file).catch(() => undefined);
  if (!stats) throw new FileRefusal(`${path} does not exist.`);
  if (!stats.isFile()) throw new FileRefusal(`${path} is ${stats.isDirectory() ? "a folder" : "not a regular file"}.`);
  if (stats.size > megabytes * 2 ** 20) throw new FileRefusal(`${path} is larger than ${megabytes} MB.`);
  return readFile(file);
}
