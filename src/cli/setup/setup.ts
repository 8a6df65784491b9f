import { text } from "node:stream/consumers";
import { UsageError } from "../../errors.ts";
import { PROVIDERS } from "../../models/catalog.ts";
import {
  chooseModel,
  FREE_TIER_NOTICE,
  HOST,
  isHost,
  modelRefusal,
  parseModel,
  withDefaultId,
} from "../../models/choice.ts";
import { commandHint } from "../../package.ts";
import { loadSettings, readSavedSettings, type Settings, saveSettings } from "../../settings.ts";
import { FREE_KEY_OFFER, offersSearchKey } from "../../sources/web/choice.ts";
import { hasTerminal, note, print, printJson } from "../output.ts";

export interface SetupAnswers {
  model: string;
  fastModel?: string;
  url?: string;
  key?: string;
  searchKey?: string;
}

export interface SetupOptions extends Partial<Omit<SetupAnswers, "searchKey">> {
  searchKey?: boolean;
  keyStdin?: boolean;
  check: boolean;
  json?: boolean;
}

type Changes = Record<string, string | undefined>;

export async function setUp(options: SetupOptions): Promise<void> {
  const settings = loadSettings();
  if (options.searchKey) return saveSearchKey(options, settings);
  const answers = await gatherAnswers(options, settings);
  const changes = changesFor(answers, settings);
  // With no data folder, the choice is made as if the old file were already replaced.
  const proposed = { ...settings, ...changes, CONDUCTOR_HOME: "" };
  const choice = chooseModel(proposed);
  const refusal = modelRefusal(choice, proposed);
  if (refusal) {
    const command = commandHint(`setup --model ${answers.model} --key-stdin`);
    throw new UsageError(`${refusal.split(". ")[0]}. Pipe it in: ${command} < key.txt`);
  }
  const isCalled = choice && !isHost(choice);
  if (isCalled && options.check) {
    note(`Sending ${choice.model} a test message...`);
    const { probeModels } = await import("../../models/probe.ts");
    const problem = await probeModels(choice, proposed);
    if (problem) throw new Error(`${problem}\nNothing was saved. --no-check saves without the test.`);
  }

  const file = saveSettings(settings, changes);
  const notes = isCalled && parseModel(choice.model).provider !== "ollama" ? [FREE_TIER_NOTICE] : [];
  for (const [name, value] of Object.entries(changes)) {
    if (process.env[name] && process.env[name] !== value) {
      notes.push(`${name} is set in your environment, which wins over the saved file.`);
    }
  }
  const saved = { model: choice?.model ?? "none", fast_model: choice?.fastModel ?? "none", file, notes };
  const lines = [`Saved ${saved.model} in ${file}, which only you can read.`, ...notes];
  if (options.json) printJson(saved);
  else
    print(
      [
        ...lines,
        ...(offersSearchKey(proposed) ? [`${FREE_KEY_OFFER}: ${commandHint("setup --search-key")}`] : []),
      ].join("\n"),
    );
}

async function saveSearchKey({ model, json }: SetupOptions, settings: Settings): Promise<void> {
  if (model !== undefined)
    throw new UsageError("--search-key saves only that key. Choose the model in another command.");
  const key = process.stdin.isTTY ? await (await import("./interview.ts")).askForSearchKey() : await readKey();
  if (!key) throw new UsageError("No key was given, so nothing was saved.");
  const file = saveSettings(settings, { TAVILY_API_KEY: checkedKey(key) });
  if (json) printJson({ file });
  else print(`Saved the key in ${file}, which only you can read. Web searches now go to Tavily first.`);
}

async function gatherAnswers(
  { model, fastModel, url, keyStdin }: SetupOptions,
  settings: Settings,
): Promise<SetupAnswers> {
  if (model !== undefined) return { model, fastModel, url, key: keyStdin ? await readKey() : undefined };
  if (keyStdin || !hasTerminal()) {
    const example = commandHint("setup --model google --key-stdin < key.txt");
    throw new UsageError(`With no terminal to ask on, name the model: ${example}`);
  }
  const { interview } = await import("./interview.ts");
  return { fastModel, ...(await interview(settings, url)) };
}

async function readKey(): Promise<string> {
  if (process.stdin.isTTY) throw new UsageError("--key-stdin reads a pipe or a file. To type the key, drop all flags.");
  const key = (await text(process.stdin)).trim();
  if (!key) throw new UsageError("Standard input held no key.");
  return key;
}

function checkedKey(key: string): string {
  if (/^[!-~]{1,8192}$/.test(key)) return key;
  throw new UsageError("That is not an API key: a key is one line of plain ASCII (not UTF-16), with no spaces.");
}

function changesFor({ model: named, fastModel, url, key, searchKey }: SetupAnswers, settings: Settings): Changes {
  const model = withDefaultId(named.trim());
  if (model.startsWith("compatible:") && !url) {
    throw new UsageError(`${model} needs its server's address, as in --url http://127.0.0.1:8080/v1`);
  }
  const changes: Changes = { CONDUCTOR_MODEL: model, CONDUCTOR_FAST_MODEL: fastModel, CONDUCTOR_MODEL_URL: url };
  const saved = readSavedSettings(settings.CONDUCTOR_HOME);
  // The key of one server must not go to the next.
  if (saved.CONDUCTOR_MODEL_KEY && saved.CONDUCTOR_MODEL_URL !== url) changes.CONDUCTOR_MODEL_KEY = undefined;
  const keyName = model === "none" || model === HOST ? undefined : PROVIDERS[parseModel(model).provider].keyNames[0];
  if (key && keyName) changes[keyName] = checkedKey(key);
  if (searchKey) changes.TAVILY_API_KEY = checkedKey(searchKey);
  return changes;
}
