import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { hashOf } from "../engine/store/hash.ts";
import type { Settings } from "../settings.ts";
import type { Database, Databases } from "./databases.ts";
import { allCommands } from "./recipe/parts.ts";
import type { Recipe } from "./recipe/schema.ts";
import { runSandboxed } from "./sandbox/sandbox.ts";
import { findToolchain, type Toolchain } from "./sandbox/toolchain.ts";
import type { SandboxSpec } from "./sandbox/types.ts";
import type { CommandResult } from "./types.ts";

const MIGRATE_SECONDS = 300;

/** Such as $API_URL and $API_PORT. */
export function addressVariables(name: string, port: number): Record<string, string> {
  return { [`${name.toUpperCase()}_URL`]: `http://127.0.0.1:${port}`, [`${name.toUpperCase()}_PORT`]: String(port) };
}

export interface CommandOptions extends Omit<SandboxSpec, "command" | "cwd"> {
  readOnly?: boolean;
  /** Where the command runs, within the worktree. */
  folder?: string;
}

export interface CommandPlace {
  repo: string;
  root: string;
  /** A folder beside the worktree, which goes with it. */
  scratch: string;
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
  /** Programs that set-up installs, such as a package manager. No other worktree shares them, or could swap one. */
  private readonly tools: string;
  private readonly keptFiles: string;

  constructor(
    readonly place: CommandPlace,
    private readonly recipe: Recipe | undefined,
  ) {
    const files = recipe?.files ?? {};
    this.toolchain = findToolchain(recipe ? [...allCommands(recipe), ...Object.values(files)] : ["sh"], place.settings);
    this.tools = join(place.scratch, "tools");
    this.keptFiles = join(place.scratch, `kept-${hashOf(files).slice(0, 8)}`);
    for (const folder of [this.tools, this.keptFiles]) mkdirSync(folder, { recursive: true });
    for (const [name, text] of Object.entries(files)) writeFileSync(join(this.keptFiles, name), text);
  }

  spec(command: string, options: CommandOptions = {}): SandboxSpec {
    const { root, repo, cache, settings, signal } = this.place;
    const { readOnly, folder = ".", read = [], write = [] } = options;
    const own = [root, this.tools];
    const standard = this.standardVariables(folder);
    const given = { ...standard, ...options.env };
    const fromRecipe = Object.entries(this.recipe?.env ?? {})
      .filter(([name, value]) => !options.env?.[name] || value.includes("$"))
      .map(([name, value]) => [
        name,
        value.replace(/\$\{?(\w+)\}?/g, (whole, other) => given[other] ?? this.withoutApp(other) ?? whole),
      ]);
    const env = { ...given, ...Object.fromEntries(fromRecipe) };
    const java = [standard, given, env].map((each) => each.JAVA_TOOL_OPTIONS);
    return {
      ...options,
      command: ["sh", "-c", `exec 2>&1\n${enter(folder)}${command}`],
      cwd: root,
      env: { ...env, JAVA_TOOL_OPTIONS: [...new Set(java)].filter(Boolean).join(" ") },
      read: [...this.toolchain.read, this.keptFiles, ...read, ...(readOnly ? own : [])],
      hide: [repo, settings.CONDUCTOR_HOME],
      write: [cache, ...write, ...(readOnly ? [] : own)],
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

  /** What a server's variable stands for in a recipe's values while no app is being started. */
  private withoutApp(variable: string): string | undefined {
    const names = ["app", ...(this.recipe?.parts ?? []).map(({ name }) => name)];
    const addresses = Object.assign({ PORT: "3000" }, ...names.map((name) => addressVariables(name, 3000)));
    return addresses[variable];
  }

  private standardVariables(folder: string): Record<string, string> {
    const { root, cache } = this.place;
    const { env } = this.toolchain;
    const projects = [...new Set([join(root, folder), root])];
    const programs = projects.flatMap((project) => [join(project, ".venv/bin"), join(project, "node_modules/.bin")]);
    return {
      ...env,
      PATH: [...programs, join(this.tools, "bin"), env.PATH].join(delimiter),
      REPOSITORY: root,
      TOOLS: this.tools,
      RECIPE_FILES: this.keptFiles,
      npm_config_prefix: this.tools,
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
      // With CI set, these two would refuse to bring the lock file in step with a new dependency.
      YARN_ENABLE_IMMUTABLE_INSTALLS: "false",
      npm_config_frozen_lockfile: "false",
      BUN_INSTALL_CACHE_DIR: join(cache, "bun"),
      POETRY_VIRTUALENVS_IN_PROJECT: "true",
      // A hard link would let an edit in one worktree reach the others.
      UV_LINK_MODE: "copy",
      UV_PYTHON_DOWNLOADS: "never",
      NEXT_TELEMETRY_DISABLED: "1",
      PIP_DISABLE_PIP_VERSION_CHECK: "1",
      // Python trusts a cached module whose source has the same size and second, as it may after a restore.
      PYTHONDONTWRITEBYTECODE: "1",
      PYTHONUNBUFFERED: "1",
      GOPATH: join(cache, "go"),
      GOCACHE: join(cache, "go-build"),
      CARGO_HOME: join(cache, "cargo"),
      BUNDLE_USER_HOME: join(cache, "bundler"),
      // Java finds its home in the password file, where the sandbox's user has none.
      JAVA_TOOL_OPTIONS: `"-Duser.home=${join(cache, "java")}"`,
      MAVEN_USER_HOME: join(cache, "java/.m2"),
      GRADLE_USER_HOME: join(cache, "gradle"),
    };
  }
}

const enter = (folder: string): string => (folder === "." ? "" : `cd './${folder.replaceAll("'", "'\\''")}' || exit\n`);
