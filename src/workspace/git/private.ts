import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { spawnSandboxed } from "../sandbox/sandbox.ts";
import type { Toolchain } from "../sandbox/toolchain.ts";
import { ENV_FILES, ENV_PATTERNS, SAMPLE_ENV_FILES } from "../secrets.ts";
import type { WorkspaceOptions } from "../types.ts";
import { keep } from "./history.ts";
import { GitFailure, git, splitOnNul } from "./run.ts";
import type { Submodule } from "./submodules.ts";

const OUTPUT_MEGABYTES = 256;
const GIT_SECONDS = 600;

/** Never part of a change, even where the repository has no .gitignore yet. */
const ALWAYS_IGNORED = ["node_modules/", ".venv/", "__pycache__/", ".pytest_cache/", "*.egg-info/", ".DS_Store"];

// `ls-files` leaves the path out if it is ignored, or was made and removed again.
const ADD_ONE = `
git ls-files -z --cached --others --exclude-standard -- "$2" >"$TMPDIR/path"
git update-index -z --add --remove --stdin <"$TMPDIR/path"`;

// `add` would fail on a nested repository, or record it as a link and lose its files. `ls-files` marks one with a slash.
// Without the refresh, `add` would store anew every file that was checked out in the same second as the index.
const ADD_ALL = `
git ls-files -z --others --exclude-standard >"$TMPDIR/new"
xargs -0 sh -c 'for path; do case $path in */) rm -rf "./$path.git";; esac; done' sh <"$TMPDIR/new"
if ! git update-index --refresh >/dev/null 2>&1 || [ -s "$TMPDIR/new" ]; then
  git add --all 2>/dev/null || { chmod -R u+rwX .; git add --all; }
fi`;

const PRINT_TREE_AND_PACK = `
tree=$(git write-tree)
echo $tree
[ $tree = $1 ] || printf '%s\\n^%s\\n' $tree $1 | git pack-objects --quiet --revs --stdout --window=0`;

const RESTORE = `
restore() { git read-tree --reset -u $1 && git clean -ffdq; }
restore $1 2>/dev/null || { rm -f "$GIT_DIR/index.lock"; chmod -R u+rwX .; restore $1; }`;

const DIFFERENCES = `
git diff -z --name-only --no-renames --ignore-submodules $1 --
git ls-files -z --others --exclude-standard`;

// With no .git of its own, a submodule's folder is passed over when the worktree is recorded.
const RESTORE_SUBMODULE = `
[ -d "$1" ] && [ ! -L "$1" ] || exit 0
cd "./$1"
export GIT_WORK_TREE="$PWD" GIT_INDEX_FILE="$GIT_DIR/submodule-$3"
git read-tree --reset -u $2 && git clean -ffdq`;

// By way of a tree, because git's commands that take paths match each of them against every file.
const APPLY = `
cp "$GIT_DIR/index" "$TMPDIR/index"
tree=$(export GIT_INDEX_FILE="$TMPDIR/index"; git update-index -z --index-info && git write-tree)
git read-tree --reset -u $tree`;

interface PrivateGitOptions extends WorkspaceOptions {
  root: string;
  gitFolder: string;
  objects: { folders: string[]; format: string };
  submodules: Submodule[];
  toolchain: Toolchain;
}

/**
 * Git for a worktree that agents write. It runs only in the sandbox, on a git folder of its own that borrows the user's
 * objects read-only. New objects leave as a pack, which is data, and are checked on the way in.
 */
export class PrivateGit {
  constructor(private readonly options: PrivateGitOptions) {}

  async create(): Promise<void> {
    const { root, gitFolder, objects } = this.options;
    const extension = objects.format === "sha1" ? "" : `[extensions]\nobjectFormat=${objects.format}`;
    const files = {
      HEAD: ["ref: refs/heads/private"],
      config: [
        "[core]",
        `repositoryFormatVersion=${extension ? 1 : 0}`,
        "sparseCheckout=true",
        "fsync=none",
        extension,
      ],
      "objects/info/alternates": this.objectFolders(),
      "info/exclude": [...ALWAYS_IGNORED, ...ENV_PATTERNS],
      // A committed .env stays in every tree, but never reaches the disk.
      "info/sparse-checkout": ["/*", ...ENV_FILES.map((name) => `!${name}`), ...SAMPLE_ENV_FILES],
      // Bytes go in and out unchanged, so a file that nobody edited never shows in a diff.
      "info/attributes": ["* -text -filter -ident -working-tree-encoding"],
    };
    await Promise.all([mkdir(root), mkdir(join(gitFolder, "refs"), { recursive: true })]);
    for (const [name, lines] of Object.entries(files)) {
      await mkdir(dirname(join(gitFolder, name)), { recursive: true });
      await writeFile(join(gitFolder, name), `${lines.join("\n")}\n`);
    }
  }

  /**
   * Records the files, and keeps the tree in the user's repository. `previous` is a tree that is already there.
   * `onlyPath` says that no other file differs from it, which spares a look at the whole worktree.
   */
  async snapshot(previous: string, onlyPath = ""): Promise<string> {
    const { repo, runId } = this.options;
    // A new .gitignore can bring any file to light.
    const add = onlyPath && !onlyPath.endsWith(".gitignore") ? ADD_ONE : ADD_ALL;
    const output = await this.run(add + PRINT_TREE_AND_PACK, [previous, onlyPath]);
    const tree = output.subarray(0, previous.length).toString();
    if (!/^[0-9a-f]+$/.test(tree)) throw new GitFailure("git recorded no tree.");
    if (tree === previous) return tree;
    await git(repo, ["unpack-objects", "-q", "--strict"], output.subarray(tree.length + 1));
    await keep(repo, runId, tree);
    return tree;
  }

  /** Ignored files, such as installed dependencies, stay. */
  async restore(tree: string): Promise<void> {
    await this.run(RESTORE, [tree]);
    for (const [index, { path, commit, objectFolders }] of this.options.submodules.entries()) {
      if (objectFolders.length > 0) await this.run(RESTORE_SUBMODULE, [path, commit, String(index)]);
    }
  }

  /** Changes the recorded files as `indexEntries` says. */
  async apply(entries: string): Promise<void> {
    await this.run(APPLY, [], { input: entries });
  }

  /** The files on disk that are not as `tree` has them, ignored ones aside. */
  async differences(tree: string): Promise<string[]> {
    return splitOnNul(String(await this.run(DIFFERENCES, [tree])));
  }

  /** New files, and new folders as a whole, that git does not ignore. */
  async untracked(): Promise<string[]> {
    return splitOnNul(String(await this.run("git ls-files -z --others --exclude-standard --directory")));
  }

  async ignore(paths: string[]): Promise<void> {
    const lines = paths.map((path) => `/${path.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}\n`);
    await appendFile(join(this.options.gitFolder, "info/exclude"), lines.join(""));
  }

  /** Runs a shell script with git pointed at the worktree, and returns what it prints. Any failure throws. */
  async run(script: string, args: string[] = [], { input = "", seconds = GIT_SECONDS } = {}): Promise<Buffer> {
    const { root, repo, gitFolder, toolchain, settings, signal } = this.options;
    const { stdin, stdout, stderr, exited, stop } = await spawnSandboxed({
      command: ["sh", "-ec", script, "sh", ...args],
      cwd: root,
      env: { ...toolchain.env, GIT_DIR: gitFolder, GIT_WORK_TREE: root, GIT_LITERAL_PATHSPECS: "1" },
      read: [...toolchain.read, ...this.objectFolders()],
      hide: [repo, settings.CONDUCTOR_HOME],
      write: [root, gitFolder],
      signal,
    });
    stdin.end(input);
    const chunks: Buffer[] = [];
    let size = 0;
    stdout.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= OUTPUT_MEGABYTES * 2 ** 20) chunks.push(chunk);
      else stop();
    });
    const timer = setTimeout(stop, seconds * 1000);
    const [errors, exitCode] = await Promise.all([text(stderr), exited]).finally(() => clearTimeout(timer));
    signal?.throwIfAborted();
    if (size > OUTPUT_MEGABYTES * 2 ** 20) throw new GitFailure(`The change is larger than ${OUTPUT_MEGABYTES} MB.`);
    if (exitCode !== 0) throw new GitFailure(`git failed in the worktree: ${errors.trim() || "it ran out of time"}`);
    return Buffer.concat(chunks);
  }

  private objectFolders(): string[] {
    const { objects, submodules } = this.options;
    return [...objects.folders, ...submodules.flatMap(({ objectFolders }) => objectFolders)];
  }
}
