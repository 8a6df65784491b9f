import { setMaxListeners } from "node:events";
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Run, StepOptions } from "../engine/types.ts";
import type { Settings } from "../settings.ts";
import { type StartedApp, serveApp } from "./app.ts";
import { type CommandPlace, Commands } from "./commands.ts";
import { Databases } from "./databases.ts";
import { execute } from "./execute.ts";
import { openFiles } from "./files.ts";
import { deliverBranch } from "./git/deliver.ts";
import * as history from "./git/history.ts";
import { fetchMissingFiles } from "./git/partial.ts";
import { PrivateGit } from "./git/private.ts";
import { openObjects } from "./git/repository.ts";
import { findSubmodules } from "./git/submodules.ts";
import type { Recipe } from "./recipe/schema.ts";
import { findToolchain } from "./sandbox/toolchain.ts";
import { makeScratch, removeFolder, SHORT_TMP, sweepScratch } from "./scratch.ts";
import { Setup } from "./setup.ts";
import { runProjectChecks } from "./tests/project-checks.ts";
import { brokenRun, runSuites } from "./tests/run.ts";
import { AppFailure, type ExecOptions, type Files, type Workspace, type WorkspaceOptions } from "./types.ts";
import { Worktree } from "./worktree.ts";

interface ForkOptions extends WorkspaceOptions {
  /** What the commit that the whole run began with names. A fork's own base may be an agent's work. */
  baseAddresses(): Promise<string[]>;
  objects: Awaited<ReturnType<typeof openObjects>>;
  /** The revisions that are kept and whole. Checks fork the same one many times. */
  secured: Set<string>;
}

const worktreesOf = (runId: string, settings: Settings) => join(settings.CONDUCTOR_HOME, "worktrees", runId);

/** A fresh worktree for this owner of the run. Files are checked out at their first use. */
export async function openWorkspace(options: WorkspaceOptions): Promise<Workspace> {
  const parent = worktreesOf(options.runId, options.settings);
  await Promise.all([...new Set([parent, tmpdir(), SHORT_TMP])].map(sweepScratch));
  let addresses: Promise<string[]> | undefined;
  const baseAddresses = async () => {
    addresses ??= (await import("./browser/assets.ts")).addressesIn(options.repo, options.base);
    return addresses;
  };
  return open({ ...options, baseAddresses, objects: await openObjects(options.repo), secured: new Set() }, parent);
}

/** Removes a run's worktrees and recorded trees. A delivered branch stays. */
export async function removeWorkspaces(runId: string, repo: string, settings: Settings): Promise<void> {
  await removeFolder(worktreesOf(runId, settings));
  if (existsSync(join(repo, ".git"))) await history.dropRefs(repo, runId);
}

async function open(options: ForkOptions, parent: string, sharedCache?: string): Promise<PrivateWorkspace> {
  const { repo, runId, base, settings, secured } = options;
  const tree = await history.treeOf(repo, base);
  if (!secured.has(base ?? tree)) {
    await history.keep(repo, runId, base ?? tree);
    await fetchMissingFiles(repo, tree);
    secured.add(base ?? tree);
  }
  const submodules = await findSubmodules(repo, tree);

  const folder = await makeScratch(parent);
  const closing = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, closing.signal]) : closing.signal;
  setMaxListeners(0, signal);
  const root = join(folder, "tree");
  const cache = sharedCache ?? join(folder, "cache");
  const toolchain = findToolchain(["git"], settings);
  const git = new PrivateGit({
    ...options,
    signal,
    root,
    gitFolder: join(folder, "git"),
    submodules,
    toolchain,
  });
  await Promise.all([git.create(), mkdir(cache, { recursive: true })]);
  const place = {
    root,
    scratch: folder,
    repo,
    cache,
    settings,
    signal,
    databases: new Databases(folder, repo, settings, signal),
  };
  return new PrivateWorkspace(
    { ...options, signal },
    folder,
    place,
    closing,
    new Worktree(root, git, tree, options.onOutsideChange),
    tree,
  );
}

class PrivateWorkspace implements Workspace {
  readonly files: Files;
  private recipe?: Recipe;
  private commands?: Commands;
  private setup?: Setup;
  private readonly forks = new Set<Promise<PrivateWorkspace>>();
  private serving?: Promise<unknown>;
  private closed?: Promise<void>;

  constructor(
    private readonly options: ForkOptions,
    private readonly folder: string,
    private readonly place: CommandPlace,
    private readonly closing: AbortController,
    private readonly worktree: Worktree,
    public tree: string,
  ) {
    this.files = openFiles(worktree);
  }

  useRecipe(recipe: Recipe): void {
    if (JSON.stringify(recipe) === JSON.stringify(this.recipe)) return;
    this.recipe = recipe;
    this.commands = new Commands(this.place, recipe);
    this.setup = new Setup(this.options.repo, this.worktree, this.commands, recipe, () => this.tree);
  }

  async change<T>(run: Run, key: string, work: (run: Run) => Promise<T> | T, options?: StepOptions): Promise<T> {
    const recorded = async (inner: Run) => {
      this.worktree.openChanges++;
      try {
        const value = await work(inner);
        // Installing now puts an updated lock file into the same tree as the edit that called for it.
        if (await this.setup?.dependenciesDiffer(this.tree, await this.snapshot())) {
          await this.setup?.ensure({ retry: false });
        }
        return { value, tree: await this.snapshot() };
      } finally {
        this.worktree.openChanges--;
      }
    };
    try {
      const { value, tree } = await run.step(key, recorded, options);
      this.tree = tree;
      return value;
    } finally {
      // After a replay this moves the files forward; after a failure, back to the last committed tree.
      await this.worktree.moveTo(this.tree);
    }
  }

  async moveTo(revision: string): Promise<void> {
    this.tree = await history.treeOf(this.options.repo, revision);
    await this.worktree.moveTo(this.tree);
  }

  snapshot = () => this.worktree.snapshot();

  async restorePaths(revision: string, paths: string[]): Promise<void> {
    const entries = await history.indexEntries(this.options.repo, await this.snapshot(), revision, paths);
    if (entries) await this.worktree.writing(() => this.worktree.git.apply(entries));
  }

  setUp = () => this.prepared().setup.ensure({ retry: true });

  async exec(command: string, options: ExecOptions = {}) {
    this.commands ??= new Commands(this.place, undefined);
    const setup = await this.setup?.ensure({ retry: false });
    const result = await execute(this.worktree, this.commands, command, options);
    if (!setup || setup.ok) return result;
    return {
      ...result,
      output: `Set-up failed:\n${setup.output.slice(-4000)}\nThe command printed:\n${result.output}`,
    };
  }

  execWithoutRecipe(command: string) {
    return execute(this.worktree, new Commands(this.place, undefined), command, { readOnly: true });
  }

  async runTests(options: ExecOptions = {}) {
    const { commands, recipe } = this.prepared();
    const setup = await this.setUp();
    if (!setup.ok) return { ...brokenRun("Set-up failed.", setup.output), tree: await this.snapshot() };
    return this.worktree.trying(async (tree) => ({
      ...(await runSuites(commands, recipe, options)),
      tree,
    }));
  }

  async runChecks(options: ExecOptions = {}) {
    const { commands, recipe } = this.prepared();
    if (recipe.checks.length === 0) return [];
    const { ok, output } = await this.setUp();
    if (!ok) return recipe.checks.map((check) => ({ ...check, exitCode: null, output, timedOut: false }));
    return this.worktree.trying(() => runProjectChecks(commands, recipe, options));
  }

  async startApp(commit: string) {
    const instance = await this.fork(commit);
    try {
      const addresses = [...(await this.options.baseAddresses()), ...(this.recipe?.assets ?? [])];
      return { ...(await instance.serve()), commit, addresses, stop: () => instance.close() };
    } catch (error) {
      await instance.close();
      throw error;
    }
  }

  listAt = (revision: string) => history.listAt(this.options.repo, revision);
  readAt = (revision: string, path: string) => history.readAt(this.options.repo, revision, path);
  readAllAt = (revision: string, paths: string[]) => history.readAllAt(this.options.repo, revision, paths);
  changedFiles = (from: string | null, to: string) => history.changedFiles(this.options.repo, from, to);
  diff = (from: string | null, to: string, paths?: string[]) => history.diff(this.options.repo, from, to, paths);
  deliver = (commit: string, name: string) => deliverBranch(this.options.repo, this.options.runId, commit, name);

  async commit(message: string, parent: string | null): Promise<string> {
    const { repo, runId } = this.options;
    const commit = await history.commitTree(repo, await this.snapshot(), parent, message);
    await history.keep(repo, runId, commit);
    return commit;
  }

  async fork(revision: string): Promise<PrivateWorkspace> {
    this.place.signal.throwIfAborted();
    const opening = open({ ...this.options, base: revision }, this.folder, this.place.cache);
    this.forks.add(opening);
    const fork = await opening;
    if (this.recipe) fork.useRecipe(this.recipe);
    return fork;
  }

  close(): Promise<void> {
    this.closing.abort(new Error("The workspace is closed."));
    const forks = [...this.forks].map(async (fork) => (await fork).close());
    const ending = [...forks, this.serving, this.worktree.idle(), this.place.databases.close()];
    this.closed ??= Promise.allSettled(ending).then(() => removeFolder(this.folder));
    return this.closed;
  }

  /** Gives this worktree over to the app, until the workspace closes. */
  private async serve(): Promise<StartedApp> {
    const { commands, recipe } = this.prepared();
    const setup = await this.setUp();
    if (!setup.ok) throw new AppFailure(`Set-up failed:\n${setup.output.slice(-8000)}`);
    return new Promise((resolve, reject) => {
      this.serving = this.worktree.trying(() => serveApp(commands, recipe, resolve)).catch(reject);
    });
  }

  private prepared(): { recipe: Recipe; commands: Commands; setup: Setup } {
    const { recipe, commands, setup } = this;
    if (!recipe || !commands || !setup) throw new Error("The workspace has no recipe yet.");
    return { recipe, commands, setup };
  }
}
