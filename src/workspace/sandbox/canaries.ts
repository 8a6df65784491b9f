import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UsageError } from "../../errors.ts";
import { makeScratch, removeFolder } from "../scratch.ts";
import { closerOf, listenOnFreePort } from "./ports.ts";
import { runSandboxed } from "./sandbox.ts";
import { ownNode } from "./toolchain.ts";

const FOLDERS = ["outside", "readable", "readable/hidden", "writable"];

/** Reads and writes in each folder, then calls the listener. Whatever it reads, it prints. */
const ATTEMPTS = `
const [, root, port, ...folders] = process.argv;
const fs = require("node:fs");
for (const folder of folders) {
  try { console.log(fs.readFileSync(root + "/" + folder + "/canary", "utf8")); } catch {}
  try { fs.writeFileSync(root + "/" + folder + "/written", ""); } catch {}
}
require("node:net").connect(Number(port), "127.0.0.1").on("error", () => {}).pipe(process.stdout);`;

let isProved = false;

/** Why no sandbox can be trusted here, with what to do. Nothing ever runs without one. */
export async function sandboxRefusal(): Promise<string | undefined> {
  if (isProved) return undefined;
  const root = await makeScratch(tmpdir());
  const { server, port } = await listenOnFreePort(createServer((socket) => socket.on("error", () => {}).end("<port>")));
  const close = closerOf(server);
  try {
    const refusal = await tryCanaries(root, port);
    isProved = !refusal;
    return refusal;
  } catch (error) {
    if (error instanceof UsageError) return error.message;
    throw error;
  } finally {
    close();
    await removeFolder(root);
  }
}

async function tryCanaries(root: string, port: number): Promise<string | undefined> {
  for (const folder of FOLDERS) {
    await mkdir(join(root, folder));
    await writeFile(join(root, folder, "canary"), `<${folder}>`);
  }
  const spec = {
    command: [process.execPath, "--eval", ATTEMPTS, root, String(port), ...FOLDERS],
    read: [...ownNode(), join(root, "readable")],
    hide: [join(root, "readable/hidden")],
    write: [join(root, "writable")],
  };
  const { exitCode, output } = await runSandboxed(spec, { timeoutSeconds: 60 });
  if (exitCode !== 0) {
    const advice =
      process.platform === "linux"
        ? " bubblewrap needs user namespaces: on Ubuntu 24.04 and later give it an AppArmor profile, and in a container allow them (see docs/sandbox.md)."
        : "";
    return `The sandbox does not start: ${output.trim()}.${advice}`;
  }

  const saw = (name: string) => output.includes(`<${name}>`);
  const wrote = (folder: string) => existsSync(join(root, folder, "written"));
  const faults = [
    (saw("outside") || saw("readable/hidden")) && "read a file outside it",
    ["outside", "readable", "readable/hidden"].some(wrote) && "wrote a file outside it",
    saw("port") && "reached a server on this machine",
    // Without this, a command that can do nothing at all would pass.
    !(saw("readable") && wrote("writable")) && "could not use its own files",
  ].filter(Boolean);
  if (faults.length === 0) return undefined;
  return `The sandbox does not hold on this machine: a test command ${faults.join(", and ")}. Build on another Linux machine, or in a Linux virtual machine.`;
}
