import pLimit from "p-limit";
import type { PrivateGit } from "./git/private.ts";

/**
 * Keeps the files on disk in step with a tree, lazily, and takes turns: many readers or one writer. So no sandboxed
 * process can swap in a symlink between a file tool's check and its use.
 */
export class Worktree {
  /** `edited`: the files are ahead of `tree`. `stale`: they must be brought back to it before use. */
  private state: "clean" | "edited" | "stale" = "stale";
  /** While `edited`: the one file that differs from `tree`, if that is known. */
  private onlyEdit?: string;
  private readonly turn = pLimit(1);
  private readonly readers = new Set<Promise<unknown>>();
  /** How many `change` steps are running. With none, writes do not last. */
  openChanges = 0;

  constructor(
    readonly root: string,
    readonly git: PrivateGit,
    private tree: string,
    private readonly onOutsideChange?: (paths: string[]) => void,
  ) {}

  async reading<T>(work: () => Promise<T>): Promise<T> {
    const { result } = await this.turn(async () => {
      await this.lookForOutsideChanges();
      if (this.state === "stale") await this.settle();
      const result = work();
      const done: Promise<unknown> = Promise.allSettled([result]).then(() => this.readers.delete(done));
      this.readers.add(done);
      return { result };
    });
    return result;
  }

  writing<T>(work: () => Promise<T>): Promise<T> {
    return this.alone(() => {
      this.beginWrite();
      return work();
    });
  }

  /** Like `writing`, for work that changes one file and returns its path, which makes the next snapshot quick. */
  editing(work: () => Promise<string>): Promise<void> {
    return this.alone(async () => {
      const isFirst = this.state === "clean";
      this.beginWrite();
      const path = await work();
      if (isFirst) this.onlyEdit = path;
    });
  }

  /** Gives `work` the recorded tree, and undoes whatever it writes. */
  trying<T>(work: (tree: string) => Promise<T>): Promise<T> {
    return this.alone(async () => {
      const tree = await this.record();
      this.state = "stale";
      return work(tree);
    });
  }

  snapshot(): Promise<string> {
    return this.turn(() => this.lookForOutsideChanges().then(() => this.record()));
  }

  moveTo(tree: string): Promise<void> {
    return this.turn(() => {
      if (tree !== this.tree || this.state === "edited") this.state = "stale";
      this.tree = tree;
    });
  }

  /** Resolves once all work that was asked for so far has ended. */
  async idle(): Promise<void> {
    await this.turn(() => Promise.all(this.readers));
  }

  private beginWrite(): void {
    this.state = this.openChanges > 0 ? "edited" : "stale";
    this.onlyEdit = undefined;
  }

  private alone<T>(work: () => Promise<T>): Promise<T> {
    return this.turn(async () => {
      await this.lookForOutsideChanges();
      await this.settle();
      return work();
    });
  }

  /** Otherwise the next snapshot would take them for an agent's work, and a reviewer would read what is in no commit. */
  private async lookForOutsideChanges(): Promise<void> {
    if (!this.onOutsideChange || this.state !== "clean") return;
    const paths = await this.git.differences(this.tree);
    if (paths.length === 0) return;
    this.state = "stale";
    this.onOutsideChange(paths);
  }

  private async settle(): Promise<void> {
    await Promise.all(this.readers);
    if (this.state !== "stale") return;
    await this.git.restore(this.tree);
    this.state = "clean";
  }

  private async record(): Promise<string> {
    if (this.state !== "edited") return this.tree;
    this.tree = await this.git.snapshot(this.tree, this.onlyEdit);
    this.state = "clean";
    return this.tree;
  }
}
