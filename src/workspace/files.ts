import { isUtf8 } from "node:buffer";
import { lstat, mkdir, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import ignore from "ignore";
import { confine, readConfined } from "./boundary.ts";
import { GitFailure, splitOnNul } from "./git/run.ts";
import { isEnvFile } from "./secrets.ts";
import { FileRefusal, type Files, type Match } from "./types.ts";
import type { Worktree } from "./worktree.ts";

const FILE_MEGABYTES = 10;
const LINE_LENGTH = 400;
const SEARCH_SECONDS = 30;
const MOST_GLOBS = 100;
// `grep` exits with 1 when nothing matches, and with 141 when `head` has had enough.
const SEARCH = `unset GIT_LITERAL_PATHSPECS; limit=$1; shift
{ git grep --untracked -I -n -z -E "$@" && code=0 || code=$?; echo $code >"$TMPDIR/code"; } | head -n "$limit"
case $(cat "$TMPDIR/code") in 0|1|141) ;; *) exit 1;; esac`;

export function openFiles(worktree: Worktree): Files {
  const { root } = worktree;
  return {
    resolve: (path) => worktree.reading(async () => relative(root, await confine(root, path))),
    read: (path) => worktree.reading(() => read(root, path).catch(refuse(path))),
    write: (path, content) => worktree.editing(() => write(root, path, content).catch(refuse(path))),
    remove: (path) => worktree.editing(() => remove(root, path).catch(refuse(path))),
    list: (pattern) => worktree.reading(() => list(worktree, pattern)),
    search: (pattern, options) => worktree.reading(() => search(worktree, pattern, options)),
  };
}

/** Turns the system's errors into refusals that name no path outside the worktree. */
const refuse = (path: string) => (error: NodeJS.ErrnoException) => {
  if (!error.syscall || error.code === "ENOSPC") throw error;
  throw new FileRefusal(`${path} cannot be used: ${error.message.split(",")[0]}.`);
};

/** A byte order mark and line ends are kept, so that an edit changes only what it means to. */
async function read(root: string, path: string): Promise<string> {
  const bytes = await readConfined(root, path, FILE_MEGABYTES);
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString();
  throw new FileRefusal(
    `${path} is not UTF-8 text: it is binary, or in another encoding. Use a command such as iconv.`,
  );
}

async function write(root: string, path: string, content: string): Promise<string> {
  const file = await confine(root, path);
  if (Buffer.byteLength(content) > FILE_MEGABYTES * 2 ** 20) {
    throw new FileRefusal(`${path} would be larger than ${FILE_MEGABYTES} MB.`);
  }
  const existing = await lstat(file).catch(() => undefined);
  if (existing && !existing.isFile()) throw new FileRefusal(`${path} is not a regular file.`);
  await mkdir(dirname(file), { recursive: true });
  // A new file, because the old one may be a hard link to another.
  await rm(file, { force: true });
  await writeFile(file, content, { mode: existing?.mode, flag: "wx" });
  return relative(root, file);
}

/** Removes a link itself, and never what it points to. */
async function remove(root: string, path: string): Promise<string> {
  const entry = join(await confine(root, dirname(path)), basename(path));
  const isLink = (await lstat(entry).catch(() => undefined))?.isSymbolicLink();
  const file = isLink && basename(path) !== ".." ? entry : await confine(root, path);
  if ((await lstat(file)).isDirectory()) throw new FileRefusal(`${path} is a folder. Remove its files one by one.`);
  await rm(file);
  return relative(root, file);
}

/** Models write `*.{ts,tsx}`, which git would take literally and match with nothing. */
function withoutBraces(glob: string): string[] {
  const [, before = "", choices, after = ""] = /^(.*?)\{([^{},]*,[^{}]*)\}(.*)$/.exec(glob) ?? [];
  if (!choices) return [glob];
  const ends = withoutBraces(after);
  if (ends.length > MOST_GLOBS) throw new FileRefusal("That glob has too many choices.");
  return choices.split(",").flatMap((choice) => ends.map((end) => before + choice + end));
}

async function list({ git }: Worktree, pattern = ""): Promise<string[]> {
  const tagged = splitOnNul(String(await git.run("git ls-files -z -t --cached --others --deleted --exclude-standard")));
  const deleted = new Set(tagged.filter((entry) => entry.startsWith("R")).map((entry) => entry.slice(2)));
  const paths = tagged.map((entry) => entry.slice(2)).filter((path) => !deleted.has(path) && !isEnvFile(path));
  const glob = pattern.replace(/^\.(\/|$)/, "");
  if (!glob) return paths.sort();
  const wanted = ignore({ allowRelativePaths: true }).add(withoutBraces(glob));
  return paths.filter((path) => wanted.ignores(path)).sort();
}

async function search({ root, git }: Worktree, pattern: string, options: Parameters<Files["search"]>[1] = {}) {
  const { path = ".", ignoreCase = false, limit = 200 } = options;
  if (pattern.includes("\0") || pattern.length > 4096) throw new FileRefusal("That is not a usable pattern.");
  const confined = await Promise.all(withoutBraces(path).map((each) => confine(root, each)));
  const places = confined.map((place) => relative(root, place) || ".");
  const flags = [...(ignoreCase ? ["-i"] : []), "-e", pattern, "--", ...places];
  const output = await git.run(SEARCH, [String(limit), ...flags], { seconds: SEARCH_SECONDS }).catch((error) => {
    throw error instanceof GitFailure ? new FileRefusal(`The search failed. ${error.message}`) : error;
  });
  const matches = String(output)
    .split("\n")
    .map((line): Match => {
      const [file = "", number, text = ""] = line.split("\0");
      return { path: file, line: Number(number), text: text.slice(0, LINE_LENGTH).trimEnd() };
    });
  return matches.filter((match) => match.line > 0 && !isEnvFile(match.path));
}
