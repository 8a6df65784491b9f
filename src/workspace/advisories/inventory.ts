import { posix } from "node:path";
import type { Workspace } from "../types.ts";
import { FORMATS, UNREAD_FORMATS } from "./lockfiles.ts";

export interface Dependency {
  ecosystem: string;
  name: string;
  version: string;
  /** Used only in development. */
  dev: boolean;
  file: string;
}

export interface Inventory {
  dependencies: Dependency[];
  /** What cannot be looked up, each with the reason. */
  unchecked: { file: string; what: string }[];
}

const NOT_THE_PROJECT = /(^|\/)(node_modules|vendor|fixtures?|testdata)\//;
/** A scope that is fetched from a registry of its own. No advisory names its packages, and asking would give them away. */
const PRIVATE_SCOPE = /^@[\w.-]+(?=:registry *=(?!.*\/\/registry\.npmjs\.org))/gm;

export const idOf = ({ ecosystem, name, version }: Dependency): string => `${ecosystem} ${name} ${version}`;

/** The packages that a commit pins, read from git's objects. Nothing is installed or run. */
export async function inventoryAt(
  workspace: Pick<Workspace, "listAt" | "readAllAt">,
  commit: string,
): Promise<Inventory> {
  const files = (await workspace.listAt(commit)).filter((file) => !NOT_THE_PROJECT.test(file));
  const known = files.flatMap((file) => {
    const format = FORMATS.find((each) => each.file.test(posix.basename(file)));
    return format ? [{ ...format, file, folder: posix.join("/", posix.dirname(file), "/") }] : [];
  });
  const locks = known.filter(({ isManifest }) => !isManifest);
  const unchecked = files
    .filter((file) => UNREAD_FORMATS.test(posix.basename(file)))
    .map((file) => ({ file, what: `${file} (a format that is not read)` }));

  const npmSettings = files.filter((file) => posix.basename(file) === ".npmrc");
  const texts = await workspace.readAllAt(commit, [...known.map(({ file }) => file), ...npmSettings]);
  const privateScopes = npmSettings.flatMap((file) => (texts.get(file) ?? "").match(PRIVATE_SCOPE) ?? []);
  const dependencies = new Map<string, Dependency>();
  for (const { file, folder, ecosystem, isManifest, read } of known) {
    const isLocked = locks.some((lock) => lock.ecosystem === ecosystem && folder.startsWith(lock.folder));
    const text = (texts.get(file) ?? "").replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
    try {
      if (text.includes("\0")) throw new Error("It is not UTF-8.");
      for (const { name, version, dev = false, isUnpublished } of await read(text)) {
        if (isUnpublished || privateScopes.some((scope) => name.startsWith(`${scope}/`))) {
          if (!(isManifest && isLocked)) unchecked.push({ file, what: `${name} (not from a public registry)` });
        } else if (version) {
          const dependency = { ecosystem, name, version, dev, file };
          if (dependencies.get(idOf(dependency))?.dev !== false) dependencies.set(idOf(dependency), dependency);
        } else if (isManifest && !isLocked) unchecked.push({ file, what: `${name} (not pinned in ${file})` });
      }
    } catch {
      unchecked.push({ file, what: `${file} (not valid, or not UTF-8)` });
    }
  }
  return { dependencies: [...dependencies.values()], unchecked };
}
