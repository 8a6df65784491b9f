import type { Commands } from "./commands.ts";
import { changedFiles } from "./git/history.ts";
import { dependencyMatcher } from "./recipe/dependencies.ts";
import type { Recipe } from "./recipe/schema.ts";
import { startRegistryProxy } from "./sandbox/proxy.ts";
import { findRegistries } from "./sandbox/registries.ts";
import type { SetupResult } from "./types.ts";
import type { Worktree } from "./worktree.ts";

const SETUP_SECONDS = 1200;
const LOCK_FILE = /[.-]lock(b|\.json|\.yaml)?$|\.sum$/;

/** Runs a recipe's set-up in one worktree, and knows when it must run again. */
export class Setup {
  private last?: { tree: string; result: SetupResult };
  private queue: Promise<unknown> = Promise.resolve();
  private readonly isDependencyFile: (path: string) => boolean;

  constructor(
    private readonly repo: string,
    private readonly worktree: Worktree,
    private readonly commands: Commands,
    private readonly recipe: Recipe,
    private readonly committedTree: () => string,
  ) {
    this.isDependencyFile = dependencyMatcher(recipe);
  }

  /** A failure is tried again only on request: it may take minutes, and an agent runs many commands to mend it. */
  ensure({ retry }: { retry: boolean }): Promise<SetupResult> {
    const result = this.queue.then(() => this.refresh(retry));
    this.queue = result.catch(() => {});
    return result;
  }

  async dependenciesDiffer(from: string, to: string): Promise<boolean> {
    if (from === to || this.recipe.setup.length === 0) return false;
    return (await changedFiles(this.repo, from, to)).some(({ path }) => this.isDependencyFile(path));
  }

  private async refresh(retry: boolean): Promise<SetupResult> {
    if (this.recipe.setup.length === 0) return { ok: true, output: "" };
    const tree = await this.worktree.snapshot();
    if (this.last && (this.last.result.ok || !retry) && !(await this.dependenciesDiffer(this.last.tree, tree))) {
      this.last.tree = tree;
      return this.last.result;
    }
    // Set-up may rewrite a lock file. That belongs in the change only when the change itself touched dependencies.
    const isForChange = await this.dependenciesDiffer(this.committedTree(), tree);
    const install = () => this.install(isForChange);
    const result = await (isForChange ? this.worktree.writing(install) : this.worktree.trying(install));
    this.last = { tree: await this.worktree.snapshot(), result };
    return result;
  }

  private async install(isForChange: boolean): Promise<SetupResult> {
    const { settings } = this.commands.place;
    const before = new Set(await this.worktree.git.untracked());
    const registries = await findRegistries(settings);
    const proxy = await startRegistryProxy(registries.hosts, settings);
    const options = {
      env: { ...registries.env, ...proxy.env },
      read: registries.read,
      reach: [proxy.port],
      checksCertificates: true,
    };
    let output = "";
    try {
      for (const command of this.recipe.setup) {
        const result = await this.commands.run(command, options, { timeoutSeconds: SETUP_SECONDS });
        output += `$ ${command}\n${result.output}`;
        if (result.exitCode !== 0) return { ok: false, output: output + explain(result.timedOut, proxy.refused) };
      }
      return { ok: true, output };
    } finally {
      proxy.close();
      await this.ignoreProducts(before, isForChange);
    }
  }

  /** What set-up made is no part of the change, and must outlive a restore. */
  private async ignoreProducts(before: Set<string>, isForChange: boolean): Promise<void> {
    const made = (await this.worktree.git.untracked()).filter((path) => !before.has(path));
    const isSource = (path: string) => this.isDependencyFile(path) && (isForChange || !LOCK_FILE.test(path));
    await this.worktree.git.ignore(made.filter((path) => !isSource(path)));
  }
}

function explain(timedOut: boolean, refused: Set<string>): string {
  if (timedOut) return `\nSet-up was stopped after ${SETUP_SECONDS} s.`;
  if (refused.size === 0) return "";
  return `\nSet-up may reach only package registries, and was refused ${[...refused].join(", ")}. The user can allow a host with CONDUCTOR_REGISTRIES.`;
}
