import { dirname } from "node:path";
import type { z } from "zod";
import type { DatabaseKind, Recipe } from "./schema.ts";

export interface Project {
  paths: string[];
  has(path: string): boolean;
  /** Empty for a file that is missing or is not text. */
  read(path: string): Promise<string>;
}

export type Proposal = z.input<typeof Recipe>;

/** The servers that these dependencies are clients of. */
export function databasesFor(dependencies: string): DatabaseKind[] {
  const kinds: DatabaseKind[] = [];
  if (/\b(pg|pgx|lib\/pq|postgres|psycopg2?|asyncpg)\b/.test(dependencies)) kinds.push("postgres");
  if (/\b(redis|ioredis|bullmq|sidekiq)\b/.test(dependencies)) kinds.push("redis");
  return kinds;
}

export async function detectGo(project: Project): Promise<Proposal | undefined> {
  if (!project.has("go.mod")) return undefined;
  const mains = project.paths.filter((path) => /^(cmd\/[\w-]+\/)?main\.go$/.test(path));
  const texts = await Promise.all(mains.map(project.read));
  const server = mains.find((_, index) => /ListenAndServe|gin-gonic|labstack\/echo|gofiber/.test(texts[index] ?? ""));
  return {
    setup: [goSetup(project)],
    test: { command: "go test ./...", format: "go" },
    start: server ? { command: `go run ${server === "main.go" ? "." : `./${dirname(server)}`}` } : undefined,
    databases: databasesFor(await project.read("go.mod")),
  };
}

function goSetup(project: Project): string {
  if (project.has("vendor/modules.txt")) return "go mod vendor";
  // Unlike `go mod download`, this adds a new dependency's checksums to go.sum. A Go workspace does not allow it.
  return project.has("go.work") ? "go mod download" : "go list -mod=mod -e -deps -test ./... >/dev/null";
}

export async function detectRuby(project: Project): Promise<Proposal | undefined> {
  const isRails = project.has("bin/rails");
  const usesRspec = project.has(".rspec") || project.has("spec/spec_helper.rb");
  if (!project.has("Gemfile") || !(isRails || usesRspec || project.has("Rakefile"))) return undefined;
  const gems = (await project.read("Gemfile")).replace(/#.*/g, "");
  const minitest = { command: isRails ? "bin/rails test" : "bundle exec rake test", format: "rails" } as const;
  const common: Proposal = {
    setup: ["bundle install"],
    test: usesRspec ? { command: "bundle exec rspec", format: "rspec" } : minitest,
    env: { BUNDLE_PATH: "vendor/bundle" },
    databases: databasesFor(gems),
  };
  if (!isRails) return common;
  const hasSchema = project.has("db/schema.rb") || project.has("db/structure.sql");
  return {
    ...common,
    env: { ...common.env, SECRET_KEY_BASE: "test-value-that-is-no-real-secret" },
    start: { command: "bin/rails server -b 127.0.0.1 -p $PORT" },
    migrate: project.has("config/database.yml") ? `bin/rails ${hasSchema ? "db:prepare" : "db:migrate"}` : undefined,
  };
}

export async function detectRust(project: Project): Promise<Proposal | undefined> {
  if (!project.has("Cargo.toml")) return undefined;
  const manifest = await project.read("Cargo.toml");
  const isServer = project.has("src/main.rs") && /^(axum|actix-web|rocket|warp)\b/m.test(manifest);
  return {
    // Made here, target/ counts as a product of set-up and stays out of the change.
    setup: ["cargo fetch && mkdir -p target"],
    test: { command: "cargo test --offline --no-fail-fast", format: "cargo" },
    start: isServer ? { command: "cargo run --offline" } : undefined,
    databases: databasesFor(manifest),
  };
}

export async function detectMake(project: Project): Promise<Proposal | undefined> {
  const makefile = await project.read(["GNUmakefile", "makefile"].find(project.has) ?? "Makefile");
  const target = (...names: string[]) => {
    const name = names.find((candidate) => new RegExp(`^${candidate} *:(?!=)`, "m").test(makefile));
    return name && `make ${name}`;
  };
  const test = target("test", "check");
  if (!test) return undefined;
  const setup = target("setup", "deps");
  const start = target("serve");
  return {
    setup: setup ? [setup] : [],
    test: { command: test, format: "tap" },
    start: start ? { command: start } : undefined,
  };
}
