import { readdirSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { LEFT_OUT, mayBeCredentialStore } from "../../credentials/files.ts";
import { messageOf } from "../../errors.ts";
import { formatOfName, isDocumentName } from "../read/format.ts";
import { type IgnoreRules, isIgnored, rulesAbove, rulesIn } from "./ignores.ts";
import { pace } from "./pace.ts";

const INSTALLED = ["node_modules", "bower_components", "site-packages", "__pycache__", "__MACOSX"];
const GENERATED_NAME = /[-.]lock\.(json|ya?ml)$|^npm-shrinkwrap\.json$|[-.](min|bundle|chunk)\.(js|css)$/i;
const LARGEST_CODE_BYTES = 1024 * 1024;

export interface FolderListing {
  /** Each document's path, with a stamp that changes whenever the file does. */
  stamps: Map<string, string>;
  /** Paths that could not be listed, with the cause. */
  failures: Map<string, string>;
  skipped: Set<string>;
}

/** Symbolic links are not followed: a target inside the folder is found anyway, and one outside must not be. */
export async function listDocuments(roots: string[]): Promise<FolderListing> {
  const listing: FolderListing = { stamps: new Map(), failures: new Map(), skipped: new Set() };

  function addFile(path: string): void {
    const stats = statSync(path, { throwIfNoEntry: false });
    // The change time catches an edit that keeps the size and restores the modification time.
    if (stats) listing.stamps.set(path, `${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`);
    else if (path.includes("\ufffd")) listing.failures.set(path, "its name is not valid UTF-8; rename it");
  }

  async function addFolder(folder: string, inherited: IgnoreRules[]): Promise<void> {
    try {
      const rules = [...rulesIn(folder), ...inherited];
      const prefix = join(folder, sep);
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        const path = prefix + entry.name;
        if (isHidden(entry.name) || isIgnored(entry.isDirectory() ? path + sep : path, rules)) continue;
        if (entry.isDirectory()) await addFolder(path, rules);
        else if (entry.isFile() && isDocumentName(entry.name) && !isGenerated(path, entry.name)) addFile(path);
        else if (mayBeCredentialStore(path)) listing.failures.set(path, LEFT_OUT);
        else listing.skipped.add(path);
        if (listing.stamps.size % 256 === 0) await pace();
      }
    } catch (error) {
      listing.failures.set(folder, messageOf(error));
    }
  }

  for (const root of roots) {
    if (statSync(root).isDirectory()) await addFolder(root, rulesAbove(root));
    else addFile(root);
  }
  return listing;
}

/** `~$` starts the lock file that Word keeps beside an open document. */
const isHidden = (name: string): boolean => name.startsWith(".") || name.startsWith("~$") || INSTALLED.includes(name);

/** Lock files, bundles, logs and dumps of data would drown what people wrote. */
function isGenerated(path: string, name: string): boolean {
  if (formatOfName(name) !== "code") return false;
  return GENERATED_NAME.test(name) || (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > LARGEST_CODE_BYTES;
}
