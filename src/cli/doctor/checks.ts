import { execFile } from "node:child_process";
import { mkdir, mkdtemp, rm, statfs } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import which from "which";
import { messageOf } from "../../errors.ts";
import { chooseModel, isHost, modelRefusal } from "../../models/choice.ts";
import { commandHint } from "../../package.ts";
import { isClustered, loadSettings, redactKeys, type Settings } from "../../settings.ts";
import { languagesOf } from "../../sources/read/ocr/languages.ts";
import { isWebOff, resolveProviders } from "../../sources/web/choice.ts";
import { plural } from "../../text.ts";
import { browserRefusal, installedEngines } from "../../workspace/browser/engines.ts";
import { sandboxRefusal } from "../../workspace/sandbox/canaries.ts";
import { broken, type DoctorResult, missing, ok } from "./result.ts";

interface CheckOptions {
  offline: boolean;
}

/** A check that throws is `broken`, with the error's message. */
type Check = (settings: Settings, options: CheckOptions) => DoctorResult | Promise<DoctorResult>;

const CHECKS: Record<string, Check> = {
  Node: checkNode,
  "Data folder": checkDataFolder,
  Store: checkStore,
  Model: checkModel,
  Search: checkSearch,
  OCR: checkOcr,
  Git: checkGit,
  Sandbox: checkSandbox,
  Browser: checkBrowser,
  Scanners: checkScanners,
};

export function runChecks(options: CheckOptions): Promise<({ name: string } & DoctorResult)[]> {
  const settings = loadSettings();
  return Promise.all(
    Object.entries(CHECKS).map(async ([name, check]) => {
      const { status, detail } = await resultOfCheck(check, settings, options);
      return { name, status, detail: redactKeys(detail, settings) };
    }),
  );
}

/** The checks that cost money. `announce` is told how much before any is made. */
export async function runModelTrials(announce: (text: string) => void): Promise<({ name: string } & DoctorResult)[]> {
  const settings = loadSettings();
  const choice = chooseModel(settings);
  if (!choice || isHost(choice)) return [];
  const { describeCost, tryAbilities } = await import("./abilities.ts");
  announce(describeCost(choice, settings));
  return tryAbilities(choice, settings);
}

async function resultOfCheck(check: Check, settings: Settings, options: CheckOptions): Promise<DoctorResult> {
  try {
    return await check(settings, options);
  } catch (error) {
    return broken(messageOf(error));
  }
}

function checkNode(): DoctorResult {
  const { node } = process.versions;
  const isRecent = node.localeCompare("20.19.0", "en", { numeric: true }) >= 0;
  return isRecent ? ok(node) : broken(`${node} is too old. Install Node 20.19 or later.`);
}

async function checkDataFolder({ CONDUCTOR_HOME: home }: Settings): Promise<DoctorResult> {
  try {
    await mkdir(home, { recursive: true, mode: 0o700 });
    await rm(await mkdtemp(join(home, "check-")), { recursive: true });
  } catch (error) {
    return broken(`Cannot write to ${home} (${messageOf(error)}). Mend that, or set CONDUCTOR_HOME to another folder.`);
  }
  const { bavail, bsize } = await statfs(home);
  const freeMb = Math.floor((bavail * bsize) / 1e6);
  return freeMb < 100 ? broken(`${home} has only ${freeMb} MB free. Make room on that disk.`) : ok(home);
}

async function checkStore(settings: Settings): Promise<DoctorResult> {
  const service = await (await import("../../service.ts")).openService();
  const workers = await service.checkStore().then(service.countWorkers).finally(service.close);
  if (!isClustered(settings)) return ok("SQLite, in the data folder.");
  if (workers === 0) {
    return missing(`Postgres and Redis answer, but no worker is up. Start one: ${commandHint("worker")}`);
  }
  return ok(`Postgres and Redis answer, with ${plural(workers, "worker")}.`);
}

async function checkModel(settings: Settings, { offline }: CheckOptions): Promise<DoctorResult> {
  const choice = chooseModel(settings);
  if (!choice) {
    return missing(`Reports quote their sources, and builds cannot run. To add one: ${commandHint("setup")}`);
  }
  if (isHost(choice)) return ok("Your coding agent does the work, and Conductor calls no model.");
  const refusal = modelRefusal(choice, settings);
  if (refusal) return broken(refusal);

  const [{ probeModels }, { priceWarning, resolveEndpoint }] = await Promise.all([
    import("../../models/probe.ts"),
    import("../../models/endpoint.ts"),
  ]);
  const problem = offline ? undefined : await probeModels(choice, settings);
  if (problem) return broken(problem);
  const names = choice.fastModel === choice.model ? choice.model : `${choice.model} (fast: ${choice.fastModel})`;
  const notes = [`${names} ${offline ? "is set, and was not called" : "answers"}.`];
  if (choice.guessed) notes.push(`It was guessed from a key; "${commandHint("setup")}" confirms it.`);
  const aboutPrice = priceWarning(resolveEndpoint(choice, "main", settings));
  if (aboutPrice) notes.push(aboutPrice);
  return ok(notes.join(" "));
}

function checkSearch(settings: Settings): DoctorResult {
  if (isWebOff(settings)) return ok("The web is off, because CONDUCTOR_SEARCH is none. Research needs --docs.");
  const providers = resolveProviders(settings).map((entry) => entry.replaceAll(">", ", then "));
  return ok(`${providers.join("; ")} (settings only: no search was sent)`);
}

function checkOcr(settings: Settings): DoctorResult {
  const { folder, added } = languagesOf(settings);
  const codes = ["eng", ...added.map(({ code }) => code)].join(", ");
  const data = "its file from github.com/tesseract-ocr/tessdata_fast, such as deu.traineddata";
  return ok(`Reads scans in ${codes}. To add a language, put ${data}, in ${folder}`);
}

async function checkGit(): Promise<DoctorResult> {
  if (!(await which("git", { nothrow: true }))) return missing("Builds need git. Install it from git-scm.com.");
  return ok((await promisify(execFile)("git", ["--version"])).stdout.trim());
}

async function checkSandbox(): Promise<DoctorResult> {
  const refusal = await sandboxRefusal();
  return refusal
    ? missing(`Builds need one. ${refusal}`)
    : ok("A test command could not read, write or connect outside it.");
}

async function checkBrowser(settings: Settings): Promise<DoctorResult> {
  const refusal = await browserRefusal(settings);
  return refusal ? missing(`Design and QA need one. ${refusal}`) : ok((await installedEngines(settings)).join(", "));
}

function checkScanners(): DoctorResult {
  const scanners = ["nmap", "sqlmap", "wapiti", "ffuf"];
  const absent = scanners.filter((name) => !which.sync(name, { nothrow: true }));
  if (absent.length === 0) return ok(scanners.join(", "));
  return missing(`The Security team works without these. On Debian or Kali: sudo apt install ${absent.join(" ")}`);
}
