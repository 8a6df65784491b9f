// Installs and builds whatever is out of date. Plain JavaScript, because it runs before anything is installed.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const newestIn = (folder) =>
  Math.max(...readdirSync(join(root, folder), { recursive: true }).map((name) => changedAt(join(folder, name))));

function npm(...args) {
  // Standard output is kept for the command's own result.
  const { status } = spawnSync(process.execPath, [process.env.npm_execpath, ...args], { cwd: root, stdio: [0, 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  console.error("Installing dependencies…");
  npm("ci", "--include=dev", "--ignore-scripts", "--loglevel=error");
}
if (changedAt("dist/main.js") < Math.max(newestIn("src"), newestIn("web"), changedAt("package-lock.json"))) {
  npm("run", "--silent", "build");
}
