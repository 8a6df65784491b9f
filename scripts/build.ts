import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { build as buildPage } from "vite";
import manifest from "../package.json" with { type: "json" };
import { noticesFor } from "./notices.ts";

const threads = readdirSync("src", { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".thread.ts"))
  .map((name) => join("src", name));

rmSync("dist", { recursive: true, force: true });

// First, because a clone counts as built once dist/main.js is there.
await buildPage({ configFile: "web/vite.config.ts" });

// Splitting keeps each `import()` a separate file, so a command loads only what it uses.
const { metafile } = await build({
  entryPoints: ["src/cli/main.ts", "src/index.ts", ...threads],
  entryNames: "[name]",
  outdir: "dist",
  bundle: true,
  splitting: true,
  // LangGraph and Octokit are devDependencies, and so bundled: installed whole, they would add 70 MB.
  external: Object.keys(manifest.dependencies),
  metafile: true,
  platform: "node",
  format: "esm",
  target: "node20.19",
  logLevel: "warning",
});
writeFileSync("dist/licenses.txt", noticesFor(Object.keys(metafile.inputs)));
