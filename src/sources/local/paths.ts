import { realpathSync } from "node:fs";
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
