import { realpathSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import { domainToUnicode } from "node:url";
import { messageOf, UsageError } from "../../errors.ts";

/** The real, absolute form of each file or folder that the user named. */
export function resolveDocPaths(paths: string[]): string[] {
  const real = paths.map((path) => {
    try {
      return realpathSync.native(path);
    } catch (error) {
      const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
      throw new UsageError(
        `Cannot read documents at "${path}": ${isMissing ? "no such file or folder" : messageOf(error)}`,
      );
    }
  });
  return [...new Set(real)];
}

/** Whether `path` lies in `root`, and under no hidden name. A way out starts with "..", so one test finds both. */
export function isVisibleIn(root: string, path: string): boolean {
  const inside = relative(root, path);
  return !isAbsolute(inside) && !inside.split(sep).some((name) => name.startsWith("."));
}

/** A file's path as a report gives it: from its folder, after as much of that folder's path as tells it from the others. */
export function shownPath(file: string, roots: string[]): string {
  const root = roots.find((candidate) => candidate === file || file.startsWith(join(candidate, sep))) ?? file;
  const names = root.split(sep);
  const isShared = (count: number): boolean =>
    roots.some((other) => other !== root && other.endsWith(["", ...names.slice(-count)].join(sep)));
  let count = roots.length === 1 && root !== file ? 0 : 1;
  while (count > 0 && count < names.length - 1 && isShared(count)) count++;
  return [...names.slice(names.length - count), ...relative(root, file).split(sep)].filter(Boolean).join("/");
}

/** Whether an entry of `exclude` names this file: by its name, its ending, its path or a folder that it is in. */
export function isExcludedFile(path: string, exclude: string[]): boolean {
  const framed = `/${path.toLowerCase()}/`;
  // An entry that looks like a domain has been stored as one.
  const names = exclude.flatMap((entry) => [entry, domainToUnicode(entry) || entry]);
  return names.some((name) => framed.includes(`/${name}/`) || framed.endsWith(`.${name}/`));
}
