// Uses Conductor on a small disk of its own, which it fills, and prints what happened.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readdirSync, readFileSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const [disk] = process.argv.slice(2);
const home = join(disk, "home");
const env = { CONDUCTOR_HOME: home };
const program = fileURLToPath(new URL("../../bin/conductor.js", import.meta.url));

function fillDisk() {
  try {
    for (;;) appendFileSync(join(disk, "filler"), Buffer.alloc(2 ** 16));
  } catch (error) {
    if (error.code !== "ENOSPC") throw error;
  }
}

const server = spawn(process.execPath, [program, "serve", "--port", "0", "--no-worker"], { env });
const [url] = String(await once(server.stderr, "data")).match(/http:\/\/[\d.:]+/);
const call = (method, path, body) =>
  fetch(`${url}/api/v1${path}`, {
    method,
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
const request = { topic: "What is in it?", uploads: [{ name: "a.txt", content: btoa("hushword ".repeat(600_000)) }] };

const ids = [];
while (ids.length < 3) {
  ids.push((await (await call("POST", "/runs", request)).json()).run_id);
  await call("POST", `/runs/${ids.at(-1)}/cancel`, {});
}
fillDisk();
const seen = {
  readyWhenFull: (await call("GET", "/ready")).status,
  startWhenFull: (
    await call("POST", "/runs", { ...request, uploads: [...request.uploads, { ...request.uploads[0], name: "b.txt" }] })
  ).status,
  deleteByServer: (await call("DELETE", `/runs/${ids[0]}`)).status,
  readyAfterwards: (await call("GET", "/ready")).status,
};
server.kill();
await once(server, "exit");

fillDisk();
seen.pruneByCommand = String(execFileSync(process.execPath, [program, "prune", "--older-than", "0.001s"], { env }));
const { bavail, bsize } = statfsSync(disk);
seen.freedMostOfIt = bavail * bsize > 8e6;
seen.textRemains = readdirSync(home).some((name) => readFileSync(join(home, name)).includes("hushword"));
console.log(JSON.stringify(seen));
