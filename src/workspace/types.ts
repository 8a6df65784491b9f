import type { Run, StepOptions } from "../engine/types.ts";
import type { Settings } from "../settings.ts";
import type { Account, ProjectCheck, Recipe, SignIn } from "./recipe/schema.ts";

/** The user's repository as a build finds it. Plain JSON. */
export interface Repository {
  /** The real path of its top folder. */
  dir: string;
  /** Null for an empty folder, or a repository with no commits. */
  head: string | null;
  /** Null when HEAD is detached, or the folder is empty. */
  branch: string | null;
  /** Changed and untracked files, which a build leaves out. */
  uncommitted: string[];
}

export interface WorkspaceOptions {
  runId: string;
  /** `Repository.dir`. */
  repo: string;
  /** The commit to start from, or null for nothing. */
  base: string | null;
  settings: Settings;
  /** Aborting it ends every process of the workspace. */
  signal?: AbortSignal;
  /** Has the files compared with the recorded tree before each use. What something else changed is undone, and told. */
  onOutsideChange?(paths: string[]): void;
}

/** A request that crosses the boundary or names no usable file. Its message is fit to hand to the agent. */
export class FileRefusal extends Error {}

/** The app did not become ready. The message ends with its output. */
export class AppFailure extends Error {}

/** Paths are relative to the worktree. Each method may throw `FileRefusal`. */
export interface Files {
  /** The path that a write would really change, with `..` and symlinks resolved. Compare this with locked files. */
  resolve(path: string): Promise<string>;
  read(path: string): Promise<string>;
  /** Creates missing folders. Lasts only inside `Workspace.change`. */
  write(path: string, content: string): Promise<void>;
  remove(path: string): Promise<void>;
  /** Every file that git does not ignore, sorted. `pattern` is a folder or a glob, as in .gitignore. */
  list(pattern?: string): Promise<string[]>;
  /** `pattern` is an extended regular expression. At most `limit` matches, 200 by default. */
  search(pattern: string, options?: { path?: string; ignoreCase?: boolean; limit?: number }): Promise<Match[]>;
}

export interface Match {
  path: string;
  line: number;
  text: string;
}

export interface ExecOptions {
  /** For reviewers: the worktree cannot be written. */
  readOnly?: boolean;
  /** Default: 120 for a command, 900 for tests. */
  timeoutSeconds?: number;
  signal?: AbortSignal;
}

export interface CommandResult {
  /** Null when it was stopped. */
  exitCode: number | null;
  /** Standard output and error together. Past the cap, the middle is cut. */
  output: string;
  timedOut: boolean;
}

export interface SetupResult {
  ok: boolean;
  output: string;
}

export interface TestCase {
  /** The same from run to run, and unique within one: the file, the suites and the name. */
  id: string;
  /** Relative to the worktree, where the runner tells. */
  file?: string;
  status: "passed" | "failed" | "skipped";
  /** This failed entry stands in for a file or package that did not load or compile, whose tests are hidden. */
  unloaded?: true;
  message?: string;
}

export interface TestRun extends CommandResult {
  /** `passed` needs exit 0, a test that passed and none that failed. `broken`: see `problem`. */
  outcome: "passed" | "failed" | "no-tests" | "broken";
  /** Why the results cannot be trusted: set-up failed, time ran out, or the command failed with no failed test. */
  problem?: string;
  tests: TestCase[];
  /** The tree that was tested. */
  tree: string;
}

/** One of the project's own lint, type and format checks, and how it went. It passed if `exitCode` is 0. */
export interface CheckRun extends ProjectCheck, CommandResult {}

export interface FileChange {
  path: string;
  status: "added" | "modified" | "deleted";
}

export interface RunningApp {
  /** `http://127.0.0.1:PORT`, with no slash at the end. */
  url: string;
  commit: string;
  /** The seeded accounts; empty when the recipe seeds none. */
  accounts: Account[];
  signIn?: SignIn;
  /** The addresses on other sites that the run's base commit or the recipe names. Its pages may load those. */
  addresses: string[];
  /** What the app has printed so far. */
  logs(): string;
  /** False once it has crashed or been stopped. */
  isRunning(): boolean;
  /** Ends its processes and removes its worktree and data. Safe to call twice. */
  stop(): Promise<void>;
}

/** A private worktree of the user's repository. A `revision` is the hash of a commit or of a tree. */
export interface Workspace {
  readonly files: Files;
  /** The tree after the last `change` or `moveTo`. The same on replay. */
  readonly tree: string;
  /** Sets the recipe for `setUp`, `exec`, `runTests` and `startApp`. Call it outside steps, so that replay does too. */
  useRecipe(recipe: Recipe): void;

  /**
   * A journal step that may change files. It records the resulting tree, and on replay moves the workspace there.
   * Changes made outside one are undone. A step that contains `change` steps must be one too, or be followed by `moveTo`.
   */
  change<T>(run: Run, key: string, work: (run: Run) => Promise<T> | T, options?: StepOptions): Promise<T>;
  /** Makes `revision` the current tree. The files follow at their next use. */
  moveTo(revision: string): Promise<void>;
  /** Records the files as they are now, and returns their tree. For use inside `change`. */
  snapshot(): Promise<string>;
  /** Puts these paths back as they are in `revision`, removing those that it lacks. For use inside `change`. */
  restorePaths(revision: string, paths: string[]): Promise<void>;

  /** Runs the recipe's set-up unless it is up to date. `exec`, `runTests` and `startApp` do so by themselves. */
  setUp(): Promise<SetupResult>;
  /** Runs a shell command in the sandbox, with the recipe's variables and new throwaway databases. */
  exec(command: string, options?: ExecOptions): Promise<CommandResult>;
  /** Runs a read-only command with every toolchain that the user has, and with no set-up. */
  execWithoutRecipe(command: string): Promise<CommandResult>;
  /** Runs the tests of all the recipe's parts. Whatever the tests write is undone. */
  runTests(options?: Omit<ExecOptions, "readOnly">): Promise<TestRun>;
  /** Runs the recipe's `checks`. Whatever they write is undone. */
  runChecks(options?: Omit<ExecOptions, "readOnly">): Promise<CheckRun[]>;
  /** Starts an instance with a worktree and data of its own. Throws `AppFailure`. Never a step's result. */
  startApp(commit: string): Promise<RunningApp>;

  listAt(revision: string): Promise<string[]>;
  /** Undefined unless `path` names a file of that revision. */
  readAt(revision: string, path: string): Promise<string | undefined>;
  /** The texts by path, for the cost of one `readAt`. */
  readAllAt(revision: string, paths: string[]): Promise<Map<string, string>>;
  changedFiles(from: string | null, to: string): Promise<FileChange[]>;
  /** A unified diff. `from` may be null, like `base`. */
  diff(from: string | null, to: string, paths?: string[]): Promise<string>;
  /** Commits the current tree, on no branch, and returns the hash. Call it inside a step. */
  commit(message: string, parent: string | null): Promise<string>;
  /**
   * Points this run's one branch at `commit`, and returns its name: `name`, or `name-2` if that is taken.
   * Safe to repeat. A later call moves the same branch, unless the user has checked it out or added to it.
   */
  deliver(commit: string, name: string): Promise<string>;

  /** Another worktree at `revision`, with the same recipe. It closes with this one at the latest. */
  fork(revision: string): Promise<Workspace>;
  /** Ends every process and removes the worktree. Recorded trees stay in the repository. */
  close(): Promise<void>;
}
