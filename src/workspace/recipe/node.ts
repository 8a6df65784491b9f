import { z } from "zod";
import type { TestFormat } from "./schema.ts";
import { databasesFor, type Project, type Proposal } from "./stacks.ts";

const Names = z.record(z.string(), z.string()).catch({});
const Manifest = z.object({ scripts: Names, dependencies: Names, devDependencies: Names });

const MANAGERS = [
  { lockFile: "pnpm-lock.yaml", name: "pnpm", install: "pnpm install --no-frozen-lockfile" },
  { lockFile: "yarn.lock", name: "yarn", install: "YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install" },
  // Not `npm ci`: when a build adds a dependency, the lock file must follow.
  { lockFile: "package-lock.json", name: "npm", install: "npm install" },
];
const NO_LOCK_FILE = { name: "npm", install: "npm install --no-package-lock" };

const RUNNERS: [RegExp, TestFormat, string?][] = [
  [/\bvitest\b/, "vitest"],
  [/\bjest\b|react-scripts test/, "jest"],
  [/--test\b/, "node"],
  [/\bmocha\b/, "junit", '--reporter xunit --reporter-option output="$CONDUCTOR_REPORT"'],
  [/\bava\b/, "tap", "--tap"],
  [/\btape\b/, "tap"],
];

export async function detectNode(project: Project): Promise<(Proposal & { hasTests: boolean }) | undefined> {
  const manifest = parseManifest(await project.read("package.json"));
  if (!manifest) return undefined;
  const { scripts } = manifest;
  const packages = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
  const manager = MANAGERS.find(({ lockFile }) => project.has(lockFile)) ?? NO_LOCK_FILE;
  const script = (...names: string[]) => {
    const name = names.find((candidate) => scripts[candidate]);
    return name && `${manager.name} run ${name}`;
  };

  const hasTests = Boolean(scripts.test) && !scripts.test?.includes("no test specified");
  const test = hasTests ? scriptedTests(scripts, manager.name) : defaultTests(packages);
  if (!test) return undefined;
  const start = startCommand(scripts, packages, script);
  const seed = script("seed", "db:seed");
  const prisma = packages.includes("prisma") ? await project.read("prisma/schema.prisma") : "";
  return {
    hasTests,
    setup: packages.length > 0 || project.has("pnpm-workspace.yaml") || manifest.hasWorkspaces ? [manager.install] : [],
    test,
    start: start ? { command: start } : undefined,
    databases: databasesFor(`${packages.join(" ")} ${prisma.includes('"postgresql"') ? "pg" : ""}`),
    migrate: script("migrate", "db:migrate") ?? (prisma ? "prisma migrate deploy" : undefined),
    seed: seed && start ? { command: seed, accounts: [] } : undefined,
  };
}

function parseManifest(text: string) {
  try {
    const json = JSON.parse(text);
    return { ...Manifest.parse(json), hasWorkspaces: "workspaces" in json };
  } catch {
    return undefined;
  }
}

function scriptedTests(scripts: Record<string, string>, manager: string): Proposal["test"] {
  const own = scripts.test ?? "";
  const called = own.split(/\s+/).map((word) => (Object.hasOwn(scripts, word) ? scripts[word] : ""));
  const [, format, flags] = RUNNERS.find(([pattern]) => pattern.test([own, ...called].join(" "))) ?? [];
  const command = flags ? `${manager} test ${manager === "npm" ? "-- " : ""}${flags}` : `${manager} test`;
  return format && { command, format };
}

function defaultTests(packages: string[]): Proposal["test"] {
  if (packages.includes("vitest")) return { command: "vitest run", format: "vitest" };
  if (packages.includes("jest")) return { command: "jest", format: "jest" };
  return { command: "node --test", format: "node" };
}

/** A `start` script may as well be a command-line program, so it counts only beside a sign of a server. */
function startCommand(
  scripts: Record<string, string>,
  packages: string[],
  script: (...names: string[]) => string | undefined,
): string | undefined {
  const isServer = packages.some((name) =>
    /^(express|fastify|koa|hono|next|nuxt|@nestjs\/core|@hapi\/hapi)$/.test(name),
  );
  if (scripts.start && (isServer || /serve|\bapp\b|react-scripts/.test(scripts.start))) {
    return [script("build"), script("start")].filter(Boolean).join(" && ");
  }
  if (/^vite\b/.test(scripts.dev ?? "")) return "vite --host 127.0.0.1 --port $PORT --strictPort";
  return isServer ? script("dev") : undefined;
}
