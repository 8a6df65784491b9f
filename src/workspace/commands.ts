import { delimiter, join } from "node:path";
import type { Settings } from "../settings.ts";
import type { Database, Databases } from "./databases.ts";
import type { Recipe } from "./recipe/schema.ts";
import { runSandboxed } from "./sandbox/sandbox.ts";
import { findToolchain, type Toolchain } from "./sandbox/toolchain.ts";
import type { SandboxSpec } from "./sandbox/types.ts";
import type { CommandResult } from "./types.ts";

const MIGRATE_SECONDS = 300;
/** What these stand for in a recipe's values while no app is being started. */
const WITHOUT_APP: Record<string, string> = { PORT: "3000", APP_URL: "http://127.0.0.1:3000" };

export interface CommandOptions extends Omit<SandboxSpec, "command" | "cwd"> {
  readOnly?: boolean;
}

export interface CommandPlace {
  repo: string;
  root: string;
  /** Package and compiler caches, which outlast one command. */
  cache: string;
  databases: Databases;
  settings: Settings;
  signal: AbortSignal;
}

/** The recipe's `migrate` command failed, so what needed the database did not run. */
export class MigrationFailure extends Error {
  constructor(readonly result: CommandResult) {
    super(`The recipe's migrate command failed:\n${result.output}`);
  }
}

/** Turns shell commands into sandboxes, with the recipe's toolchain, variables and databases. */
export class Commands {
  private readonly toolchain: Toolchain;

  constructor(
    readonly place: CommandPlace,
    private readonly recipe: Recipe | undefined,
  ) {
    const { setup = [], test, start, migrate, seed } = recipe ?? {};
    const commands = [...setup, test?.command ?? "sh", start?.command, migrate, seed?.command];
    this.toolchain = findToolchain(
      commands.filter((command) => command !== undefined),
      place.settings,
    );
  }

  spec(command: string, options: CommandOptions = {}): SandboxSpec {
    const { root, repo, cache, settings, signal } = this.place;
    const { readOnly, read = [], write = [] } = options;
    const given = { ...this.standardVariables(), ...options.env };
    const fromRecipe = Object.entries(this.recipe?.env ?? {})
      .filter(([name, value]) => !options.env?.[name] || value.includes("$"))
      .map(([name, value]) => [
        name,
        value.replace(/\$\{?(\w+)\}?/g, (whole, other) => given[other] ?? WITHOUT_APP[other] ?? whole),
      ]);
    return {
      ...options,
      command: ["sh", "-c", `exec 2>&1\n${command}`],
      cwd: root,
      env: { ...given, ...Object.fromEntries(fromRecipe) },
      read: [...this.toolchain.read, ...read, ...(readOnly ? [root] : [])],
      hide: [repo, settings.CONDUCTOR_HOME],
      write: [cache, ...write, ...(readOnly ? [] : [root])],
      signal: options.signal ? AbortSignal.any([signal, options.signal]) : signal,
    };
  }

  async run(command: string, options: CommandOptions, limits: Parameters<typeof runSandboxed>[1]) {
    const result = await runSandboxed(this.spec(command, options), limits);
    return { ...result, output: this.withoutRoot(result.output) };
  }

  /** The worktree's place differs from one worker to the next, and is of no use to an agent. */
  withoutRoot(text: string): string {
    const { root } = this.place;
    return text.replaceAll(`file://${root}/`, "").replaceAll(`${root}/`, "").replaceAll(root, ".");
  }

  /** Runs `work` with new, migrated databases added to `options`, and drops them afterwards. */
  async withDatabases<T>(options: CommandOptions, work: (options: CommandOptions) => Promise<T>): Promise<T> {
    const databases: Database[] = [];
    try {
      for (const kind of this.recipe?.databases ?? []) databases.push(await this.place.databases.create(kind));
      const joined = {
        ...options,
        env: Object.assign({}, options.env, ...databases.map(({ env }) => env)),
        reach: [...(options.reach ?? []), ...databases.flatMap(({ port }) => port ?? [])],
        write: [...(options.write ?? []), ...databases.flatMap(({ folder }) => folder ?? [])],
      };
      if (this.recipe?.migrate) {
        const result = await this.run(this.recipe.migrate, joined, { timeoutSeconds: MIGRATE_SECONDS });
        if (result.exitCode !== 0) throw new MigrationFailure(result);
      }
      return await work(joined);
    } finally {
      await Promise.allSettled(databases.map((database) => database.drop()));
    }
  }

  private standardVariables(): Record<string, string> {
    const { root, cache } = this.place;
    const { env } = this.toolchain;
    return {
      ...env,
      PATH: [join(root, ".venv/bin"), join(root, "node_modules/.bin"), env.PATH].join(delimiter),
      CI: "true",
      NO_COLOR: "1",
      DO_NOT_TRACK: "1",
      XDG_CACHE_HOME: cache,
      npm_config_cache: join(cache, "npm"),
      XDG_DATA_HOME: join(cache, "data"),
      npm_config_update_notifier: "false",
      npm_config_audit: "false",
      npm_config_fund: "false",
      YARN_GLOBAL_FOLDER: join(cache, "yarn"),
      PIP_DISABLE_PIP_VERSION_CHECK: "1",
      // Python trusts a cached module whose source has the same size and second, as it may after a restore.
      PYTHONDONTWRITEBYTECODE: "1",
      PYTHONUNBUFFERED: "1",
      GOPATH: join(cache, "go"),
      GOCACHE: join(cache, "go-build"),
      CARGO_HOME: join(cache, "cargo"),
      BUNDLE_USER_HOME: join(cache, "bundler"),
    };
  }
}
