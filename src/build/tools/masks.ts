// Whatever an agent sees goes to the model's provider, so a credential in the repository is shown as a mask. The mask
// names the value by a hash, which lets an edit put the real value back.
import { hashOf } from "../../engine/store/hash.ts";
import { type Credential, findCredentials } from "../../workspace/scanners/credentials.ts";
import { looksLikeTest } from "../../workspace/tests/files.ts";
import { FileRefusal, type Files } from "../../workspace/types.ts";

const MASK = /\[masked:[0-9a-f]+\]/g;
/** A private key is masked line by line, so that line numbers hold and any part of it can be shown. */
const PIECE = /\S{8,}/g;
const SEED_FILE = /(^|[/._-])seed(s|er|ers)?([/._-]|$)/i;

const maskOf = (piece: string): string => `[masked:${hashOf(piece).slice(0, 8)}]`;
const piecesOf = (credentials: Credential[]): string[] => credentials.flatMap(({ value }) => value.match(PIECE) ?? []);

export const holdsMask = (text: string): boolean => text.search(MASK) >= 0;
export const isSeedFile = (path: string): boolean => SEED_FILE.test(path);

/** By default, masks the credentials that the text itself gives away. */
export function masked(text: string, credentials: Credential[] = findCredentials(text)): string {
  const longestFirst = [...new Set(piecesOf(credentials))].sort((a, b) => b.length - a.length);
  if (longestFirst.length === 0) return text;
  const patterns = longestFirst.map((piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return text.replace(new RegExp(patterns.join("|"), "g"), maskOf);
}

/** A file as agents see it. Undefined for one that is missing, binary, or outside the worktree. */
export async function maskedFile(files: Files, path: string): Promise<string | undefined> {
  const text = await textOf(files, path);
  return text && maskedText(path, text);
}

/** Agents sign in with the made-up passwords of tests and seeds, so only an issuer's own format is masked there. */
export function maskedText(path: string, text: string): string {
  const isMadeUp = ({ certain }: Credential) => !certain && (looksLikeTest(path) || isSeedFile(path));
  const credentials = findCredentials(text).filter((credential) => !isMadeUp(credential));
  return masked(text, credentials);
}

/** A hunk can begin in the middle of a key, so the changed files are searched as well as the diff. */
export async function maskedDiff(files: Files, paths: string[], diff: string): Promise<string> {
  const credentials = findCredentials(diff.replace(/^[+-]/gm, ""));
  for (const path of paths) credentials.push(...findCredentials((await textOf(files, path)) ?? ""));
  return masked(diff, credentials);
}

/** Puts the real values back into text that is meant for the file that now holds `original`. */
export function unmasked(text: string, original: string): string {
  if (!holdsMask(text)) return text;
  const values = new Map(piecesOf(findCredentials(original)).map((piece) => [maskOf(piece), piece]));
  return text.replace(MASK, (mask) => {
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
