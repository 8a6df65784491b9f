import { basename } from "node:path";
import { stripVTControlCharacters } from "node:util";
import pLimit from "p-limit";
import which from "which";
import { messageOf } from "../../errors.ts";
import type { Settings } from "../../settings.ts";
import { runSandboxed } from "../sandbox/sandbox.ts";
import { findToolchain, searchPath } from "../sandbox/toolchain.ts";
import type { CommandResult } from "../types.ts";
import { commandFor, SCAN_SECONDS, SCANNERS, type Scan, type Scanner } from "./commands.ts";
import { ensureImage, findEngine, runInContainer } from "./container.ts";
import { openGateway, type ScanTarget, type Tally } from "./gateway.ts";

export interface ScanResult extends Tally {
  output: string;
  /** `unreached` and `failed` show nothing about the app, whatever the scanner printed or exited with. */
  outcome: "finished" | "cut short" | "failed" | "unreached";
}

export interface Scanners {
  /** Where they run, in words for the summary. */
  place: string;
  missing: Scanner[];
  scan(scan: Scan, target: ScanTarget): Promise<ScanResult>;
}

interface Place extends Omit<Scanners, "scan"> {
  execute(scanner: Scanner, command: string[], port: number): Promise<CommandResult>;
}

/** The scanners that neither a container engine nor the host can supply. */
export async function missingScanners(settings: Settings): Promise<Scanner[]> {
  const missing = missingOnHost(settings);
  return missing.length > 0 && (await findEngine(settings)) ? [] : missing;
}

export function howToInstall(missing: Scanner[]): string {
  return (
    `The pentest lacks ${missing.join(", ")}. Start Docker or Podman, or install what is missing: ` +
    `\`sudo apt install ${missing.join(" ")}\` (on macOS, \`brew install nmap ffuf sqlmap\` and \`pipx install wapiti3\`).`
  );
}

export async function openScanners(settings: Settings, signal: AbortSignal): Promise<Scanners> {
  const { execute, ...described } = await choosePlace(settings, signal);
  const queues = { disposable: pLimit(2), live: pLimit(1) };

  async function scan(request: Scan, target: ScanTarget): Promise<ScanResult> {
    if (described.missing.includes(request.tool)) throw new Error(howToInstall([request.tool]));
    const gateway = await openGateway(target);
    try {
      const result = await execute(request.tool, commandFor(request, gateway.port, target.disposable), gateway.port);
      const tally = gateway.tally();
      const output = stripVTControlCharacters(result.output).replaceAll(`http://127.0.0.1:${gateway.port}`, "");
      return { ...tally, output, outcome: outcomeOf(result, tally) };
    } finally {
      gateway.close();
    }
  }
  return {
    ...described,
    scan: (request, target) => queues[target.disposable ? "disposable" : "live"](scan, request, target),
  };
}

function outcomeOf({ exitCode, timedOut }: CommandResult, { answered, capped }: Tally): ScanResult["outcome"] {
  if (answered === 0) return "unreached";
  if (timedOut || capped) return "cut short";
  return exitCode === 0 ? "finished" : "failed";
}

async function choosePlace(settings: Settings, signal: AbortSignal): Promise<Place> {
  const engine = await findEngine(settings);
  if (!engine) return onHost(settings, signal, "No container engine was available.");
  try {
    const image = await ensureImage(engine, signal);
    return {
      place: `The scanners ran in a Kali container (${basename(engine)}).`,
      missing: [],
      execute: (_, command, port) => runInContainer({ engine, image }, command, port, signal),
    };
  } catch (error) {
    signal.throwIfAborted();
    return onHost(settings, signal, messageOf(error));
  }
}

function onHost(settings: Settings, signal: AbortSignal, why: string): Place {
  return {
    place: `The host's scanners ran in the sandbox. ${why}`,
    missing: missingOnHost(settings),
    execute(scanner, command, port) {
      const { read, env } = findToolchain([scanner], settings);
      // Debian keeps sqlmap's defaults in /etc.
      const spec = { command, env, read: [...read, "/etc/sqlmap"], reach: [port], signal };
      return runSandboxed(spec, { timeoutSeconds: SCAN_SECONDS });
    },
  };
}

function missingOnHost(settings: Settings): Scanner[] {
  return SCANNERS.filter((name) => !which.sync(name, { path: searchPath(settings), nothrow: true }));
}
