import { realpathSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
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
