import { fileURLToPath } from "node:url";
import manifest from "../package.json" with { type: "json" };

export const VERSION: string = manifest.version;

/** A file that ships with Conductor. This module sits one folder below the root, in `src` and in `dist` alike. */
export function packagePath(relativePath: string): string {
  return fileURLToPath(new URL(`../${relativePath}`, import.meta.url));
}

/** A command for the user to type, spelled the way they started Conductor. */
export function commandHint(args: string): string {
  return `${process.env.CONDUCTOR_COMMAND ?? "conductor"} ${args}`;
}
