import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import which from "which";
import { hashOf } from "../../engine/store/hash.ts";
import { packagePath } from "../../package.ts";
import type { Settings } from "../../settings.ts";
import { createRelayServer, forward } from "../sandbox/ports.ts";
import { searchPath } from "../sandbox/toolchain.ts";
import { makeScratch, removeFolder } from "../scratch.ts";
import type { CommandResult } from "../types.ts";
import { SCAN_SECONDS } from "./commands.ts";

const BUILD_SECONDS = 20 * 60;
const TIMEOUT_EXIT_CODE = 124;
const CONFINEMENT =
  "--network=none --read-only --tmpfs=/tmp --cap-drop=ALL --security-opt=no-new-privileges --pids-limit=256 --memory=1g";

/** Docker or Podman, if one answers. Only on Linux can a container use a socket of the host. */
export async function findEngine(settings: Settings): Promise<string | undefined> {
  const chosen = settings.CONDUCTOR_CONTAINER_ENGINE;
  if (chosen === "none" || (!chosen && process.platform !== "linux")) return undefined;
  for (const name of chosen ? [chosen] : ["docker", "podman"]) {
    const engine = await which(name, { path: searchPath(settings), nothrow: true });
    if (engine && (await call(engine, ["info"], 10)).exitCode === 0) return engine;
  }
  return undefined;
}

/** Builds the image unless it is there, and returns its name, which changes with the files that it is built from. */
export async function ensureImage(engine: string, signal: AbortSignal): Promise<string> {
  const folder = packagePath("docker/kali");
  const sources = ["Dockerfile", "entrypoint.sh"].map((name) => readFileSync(join(folder, name), "utf8"));
  const image = `localhost/conductor-kali:${hashOf(sources).slice(0, 12)}`;
  if ((await call(engine, ["image", "inspect", image], 30, signal)).exitCode === 0) return image;
  const { exitCode, output } = await call(engine, ["build", "--tag", image, folder], BUILD_SECONDS, signal);
  if (exitCode !== 0) throw new Error(`The Kali image did not build: ${output.trim().slice(-300)}`);
  return image;
}

/** Runs a command in a container with no network, in which the host's `port` appears under the same number. */
export async function runInContainer(
  { engine, image }: { engine: string; image: string },
  command: string[],
  port: number,
  signal: AbortSignal,
): Promise<CommandResult> {
  const folder = await makeScratch(tmpdir());
  const relay = createRelayServer().listen(join(folder, "socket"));
  const closeRelay = forward(relay, { host: "127.0.0.1", port });
  const name = `conductor-scan-${randomUUID()}`;
  try {
    await once(relay, "listening");
    const args = [
      "run",
      "--rm",
      "--pull=never",
      `--name=${name}`,
      ...CONFINEMENT.split(" "),
      // The socket's folder is private to this user.
      ...(engine.endsWith("podman") ? ["--userns=keep-id"] : []),
      `--user=${process.getuid?.()}:${process.getgid?.()}`,
      `--volume=${folder}:/gateway:ro`,
      image,
      String(port),
      String(SCAN_SECONDS),
      ...command,
    ];
    const result = await call(engine, args, SCAN_SECONDS + 30, signal);
    // Ending the engine's client leaves its container running.
    if (result.exitCode === null) await call(engine, ["rm", "--force", name], 30);
    signal.throwIfAborted();
    return { ...result, timedOut: result.timedOut || result.exitCode === TIMEOUT_EXIT_CODE };
  } finally {
    closeRelay();
    await removeFolder(folder);
  }
}

function call(engine: string, args: string[], seconds: number, signal?: AbortSignal): Promise<CommandResult> {
  return new Promise((resolve) => {
    execFile(engine, args, { timeout: seconds * 1000, signal, maxBuffer: 2 ** 24 }, (error, stdout, stderr) => {
      const failure = typeof error?.code === "number" ? error.code : null;
      resolve({ exitCode: error ? failure : 0, output: stdout + stderr, timedOut: Boolean(error?.killed) });
    }).stdin?.end();
  });
}
