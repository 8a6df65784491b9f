import { UsageError } from "../errors.ts";
import { commandHint } from "../package.ts";
import { isClustered, readSavedSettings, type Settings } from "../settings.ts";
import { PROVIDERS, type ProviderName } from "./catalog.ts";
import { isRegistered } from "./custom.ts";
import { readTuning } from "./tuning.ts";

/** The models of a run, as stored with it. It holds no key. */
export interface ModelChoice {
  /** `provider:id`. */
  model: string;
  fastModel: string;
  /** Replaces the address of `model`'s provider. */
  baseUrl?: string;
  /** Nobody named the model: it was picked because its key is set. */
  guessed: boolean;
}

/** In place of a model's name: the user's own coding agent does the work, and Conductor calls no model. */
export const HOST = "host";

export const isHost = (choice: ModelChoice | null | undefined): boolean => choice?.model === HOST;

export const FREE_TIER_NOTICE = "On a free tier, the provider may train on what it is sent.";

/** The flag wins, then `CONDUCTOR_MODEL`, then the first provider with a key. Null means no model. */
export function chooseModel(settings: Settings, flag?: string): ModelChoice | null {
  const named = (flag ?? settings.CONDUCTOR_MODEL)?.trim();
  const wanted = named ?? hostedProviders().find((provider) => keyFor(provider, settings));
  if (wanted === undefined || wanted === "none") return null;
  if (wanted === HOST) {
    if (isClustered(settings))
      throw new UsageError("A host works beside the run, on one machine, so a cluster needs a model.");
    return { model: HOST, fastModel: HOST, guessed: false };
  }

  const model = withDefaultId(wanted);
  const { provider } = parseModel(model);
  const fastName = settingsFor(provider, settings).CONDUCTOR_FAST_MODEL?.trim();
  const fastModel = withDefaultId(fastName ?? defaultFastModel(model));
  // A compatible server has no address of its own to fall back on.
  const address = (provider === "compatible" ? settings : settingsFor(provider, settings)).CONDUCTOR_MODEL_URL;
  const baseUrl = address && checkBaseUrl(address);
  const choice = { model, fastModel, ...(baseUrl && { baseUrl }), guessed: named === undefined };

  for (const name of [model, fastModel]) {
    if (parseModel(name).provider === "compatible" && !baseUrlFor("compatible", choice)) {
      throw new UsageError(`${name} needs its server's address in CONDUCTOR_MODEL_URL, like http://127.0.0.1:8080/v1.`);
    }
  }
  readTuning(settings);
  return choice;
}

/** Why a process with these settings cannot call the run's models. */
export function modelRefusal(choice: ModelChoice | null, settings: Settings): string | undefined {
  for (const name of choice && !isHost(choice) ? [choice.model, choice.fastModel] : []) {
    const { provider, id } = parseModel(name);
    const { hosted, keyNames } = PROVIDERS[provider];
    if (hosted && !keyFor(provider, settings)) {
      return `${name} needs a key. Set ${keyNames[0]}, or run: ${commandHint("setup")}`;
    }
    if (provider === "custom" && !isRegistered(id)) return `${name} is not registered in this process.`;
  }
  return undefined;
}

const COMPANIONS = ["CONDUCTOR_MODEL_URL", "CONDUCTOR_FAST_MODEL", "CONDUCTOR_MODEL_PRICE"];

/**
 * The settings without those that were set beside another provider's model, in the same file or environment.
 * Otherwise switching models for one run would send the new provider's key to the old one's address.
 */
export function settingsFor(provider: ProviderName, settings: Settings): Settings {
  const saved = settings.CONDUCTOR_HOME ? readSavedSettings(settings.CONDUCTOR_HOME) : {};
  const environmentModel = settings.CONDUCTOR_MODEL === saved.CONDUCTOR_MODEL ? undefined : settings.CONDUCTOR_MODEL;
  const foreign = COMPANIONS.filter((name) => {
    const setBeside = settings[name] === saved[name] ? saved.CONDUCTOR_MODEL : environmentModel;
    return ![undefined, "none", HOST, provider].includes(setBeside?.trim().split(":")[0]);
  });
  return { ...settings, ...Object.fromEntries(foreign.map((name) => [name, undefined])) };
}

export function parseModel(name: string): { provider: ProviderName; id: string } {
  const [, provider = "", id] = /^([a-z]+):(\S+)$/.exec(name) ?? [];
  if (id && isProvider(provider)) return { provider, id };
  throw new UsageError(
    `Unknown model ${JSON.stringify(name.slice(0, 80))}. ` +
      "Write google:ID, anthropic:ID, openai:ID, ollama:ID, compatible:ID, host or none.",
  );
}

export function keyFor(provider: ProviderName, settings: Settings): string | undefined {
  return PROVIDERS[provider].keyNames.map((name) => settings[name]?.trim()).find(Boolean);
}

export function baseUrlFor(provider: ProviderName, choice: ModelChoice): string | undefined {
  return (provider === parseModel(choice.model).provider && choice.baseUrl) || PROVIDERS[provider].baseUrl;
}

function hostedProviders(): ProviderName[] {
  return Object.keys(PROVIDERS)
    .filter(isProvider)
    .filter((provider) => PROVIDERS[provider].hosted);
}

function isProvider(name: string): name is ProviderName {
  return Object.hasOwn(PROVIDERS, name);
}

/** `google` alone stands for that provider's default model. */
export function withDefaultId(name: string): string {
  const hosted = isProvider(name) && PROVIDERS[name].hosted;
  return hosted ? `${name}:${hosted.main}` : name;
}

/** Behind another address the provider's small model may not exist, so only the default model gets it as a partner. */
function defaultFastModel(model: string): string {
  const { provider, id } = parseModel(model);
  const { hosted } = PROVIDERS[provider];
  return hosted?.main === id ? `${provider}:${hosted.fast}` : model;
}

function checkBaseUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new UsageError("CONDUCTOR_MODEL_URL must start with http:// or https://, like http://127.0.0.1:8080/v1.");
  }
  if (url.username || url.password || url.search) {
    throw new UsageError(
      "CONDUCTOR_MODEL_URL is stored with each run, so it cannot hold a password or a query. " +
        "Put the key in CONDUCTOR_MODEL_KEY.",
    );
  }
  return url.origin + url.pathname.replace(/\/(chat\/completions\/?)?$/, "");
}
