// A repository's files as agents see them, with credentials masked, and the way back for an edit.
import { credentialsOfFile, holdsMadeUpPasswords, isCredentialStore, LEFT_OUT } from "../../credentials/files.ts";
import { findCredentials } from "../../credentials/find.ts";
import { LABELLED_MASK, maskWithLabels, valuesByMask } from "../../credentials/mask.ts";
import { FileRefusal, type Files } from "../../workspace/types.ts";

const SEED_FILE = /(^|[/._-])seed(s|er|ers)?([/._-]|$)/i;

export const holdsMask = (text: string): boolean => text.search(LABELLED_MASK) >= 0;
export const isSeedFile = (path: string): boolean => SEED_FILE.test(path);

/** A file as agents see it. Undefined for one that is missing, binary, or outside the worktree. */
export async function maskedFile(files: Files, path: string): Promise<string | undefined> {
  const text = await textOf(files, path);
  return text && maskedText(path, text);
}

/** A store of passwords keeps only its number of lines, so that a search can still name it. */
export function maskedText(path: string, text: string): string {
  if (isCredentialStore(path, text) && !holdsMadeUpPasswords(path)) return text.replace(/.+/g, `[${LEFT_OUT}]`);
  return maskWithLabels(text, credentialsOfFile(path, text));
}

/** A hunk can begin in the middle of a key, so the changed files are searched as well as the diff. */
export async function maskedDiff(files: Files, paths: string[], diff: string): Promise<string> {
  const credentials = findCredentials(diff.replace(/^[+-]/gm, ""));
  for (const path of paths) credentials.push(...findCredentials((await textOf(files, path)) ?? ""));
  return maskWithLabels(diff, credentials);
}

/** Puts the real values back into text that is meant for the file that now holds `original`. */
export function unmasked(text: string, original: string): string {
  if (text.includes(`[${LEFT_OUT}]`) && !original.includes(LEFT_OUT)) {
    throw new FileRefusal("That would overwrite passwords or keys with the notice that stands for them.");
  }
  if (!holdsMask(text)) return text;
  const values = valuesByMask(original);
  return text.replace(LABELLED_MASK, (mask) => {
    const value = values.get(mask);
    if (value || original.includes(mask)) return value ?? mask;
    throw new FileRefusal(
      `${mask} stands for no credential of this file. Leave a credential where it is, or read it from the environment.`,
    );
  });
}

export async function textOf(files: Files, path: string): Promise<string | undefined> {
  try {
    return await files.read(path);
  } catch (error) {
    if (error instanceof FileRefusal) return undefined;
    throw error;
  }
}
