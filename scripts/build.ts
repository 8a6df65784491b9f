import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, build } from "esbuild";
import { build as buildPage } from "vite";
import manifest from "../package.json" with { type: "json" };
import { noticesFor } from "./notices.ts";

const threads = readdirSync("src", { recursive: true, encoding: "utf8" })
  .filter((name) => /\.(thread|process)\.ts$/.test(name))
  .map((name) => join("src", name));

rmSync("dist", { recursive: true, force: true });

// First, because a clone counts as built once dist/main.js is there.
await buildPage({ configFile: "web/vite.config.ts" });

// Node spends longer finding and opening these packages' many small files than running them.
const MANY_FILES = /^(zod|kysely|hono|@hono\/.*|@ai-sdk\/provider|htmlparser2)$/;

const options = {
  entryNames: "[name]",
  outdir: "dist",
  bundle: true,
  // LangGraph, Octokit and the model and MCP SDKs are devDependencies, and so bundled: installed whole, they are large.
  external: Object.keys(manifest.dependencies).filter((name) => !MANY_FILES.test(name)),
  platform: "node",
  format: "esm",
  target: "node20.19",
  logLevel: "warning",
} satisfies BuildOptions;

// These run in a sandbox, and the test reporter is copied there alone, so they can share no chunk.
const sandboxed = threads.filter((file) => file.startsWith(join("src", "workspace")));
await build({ ...options, entryPoints: sandboxed });

// Splitting keeps each `import()` a separate file, so a command loads only what it uses.
const entryPoints = ["src/cli/main.ts", "src/index.ts", ...threads.filter((file) => !sandboxed.includes(file))];
const { metafile } = await build({ ...options, entryPoints, splitting: true, metafile: true });
writeFileSync("dist/licenses.txt", noticesFor(Object.keys(metafile.inputs)));
