import { UsageError } from "../../errors.ts";
import { listSetting, type Settings } from "../../settings.ts";
import { type CustomName, isCustomName, registeredSearch } from "./custom.ts";

const PROVIDER_NAMES = ["duckduckgo", "searxng", "tavily", "brave", "wikipedia", "arxiv", "openalex"] as const;
export type BuiltInName = (typeof PROVIDER_NAMES)[number];
export type SearchName = BuiltInName | CustomName;

const REQUIRED_SETTING: Partial<Record<string, string>> = { searxng: "SEARXNG_URL", brave: "BRAVE_API_KEY" };

export const FREE_KEY_OFFER = "A free key from app.tavily.com gives 1,000 web searches a month";

/** The user has chosen nothing, so searches go first to DuckDuckGo, which often refuses programs. */
export function offersSearchKey({ TAVILY_API_KEY, SEARXNG_URL, CONDUCTOR_SEARCH }: Settings): boolean {
  return !(TAVILY_API_KEY || SEARXNG_URL || CONDUCTOR_SEARCH);
}

export function isWebOff(settings: Settings, flag?: string): boolean {
  return (flag ?? settings.CONDUCTOR_SEARCH)?.trim().toLowerCase() === "none";
}

const WEB_IS_OFF =
  "The web is off, because CONDUCTOR_SEARCH or --search is none. Use only your own documents with --docs PATH, or turn the web on with --search web.";

/** Joins providers of which each is asked only if those before it failed. */
const THEN = ">";

function defaultChain(settings: Settings): string {
  const open = settings.TAVILY_API_KEY ? ["tavily", "duckduckgo"] : ["duckduckgo", "tavily"];
  return [...(settings.SEARXNG_URL ? ["searxng"] : []), ...open, "wikipedia"].join(THEN);
}

/**
 * The entries to ask together, from `--search` or the settings. `web` is spelled out as a chain such as
 * `duckduckgo>tavily>wikipedia`, so that a run records who may see its queries, whichever worker takes it.
 */
export function resolveProviders(settings: Settings, flag?: string): string[] {
  if (isWebOff(settings, flag)) throw new UsageError(WEB_IS_OFF);
  const entries = listSetting((flag ?? settings.CONDUCTOR_SEARCH ?? "web").toLowerCase());
  const providers = [...new Set(entries.map((entry) => (entry === "web" ? defaultChain(settings) : entry)))];
  if (providers.length === 0) throw new UsageError("Name at least one search provider, such as web.");
  const refusal = providerRefusal(providers, settings);
  if (refusal) throw new UsageError(refusal);
  return providers;
}

/** Why these settings cannot serve the providers. */
export function providerRefusal(providers: string[], settings: Settings): string | undefined {
  for (const name of providers.flatMap((entry) => entry.split(THEN))) {
    if (!isProviderName(name)) {
      return `Unknown search provider "${name}". Choose from web, ${PROVIDER_NAMES.join(", ")}.`;
    }
    if (isCustomName(name) && !registeredSearch(name)) return `${name} is not registered in this process.`;
    const required = REQUIRED_SETTING[name];
    if (required && !settings[required]) return `Searching with ${name} needs ${required}.`;
    const urlSetting = `${name.toUpperCase()}_URL`;
    const url = settings[urlSetting];
    if (url && !(/^https?:\/\//i.test(url) && URL.canParse(url))) return `${urlSetting} must be an http or https URL.`;
    if (name === "searxng" && !/^[1-9]\d{0,5}$/.test(settings.SEARXNG_RPS ?? "1")) {
      return "SEARXNG_RPS must be a whole number from 1 to 999999.";
    }
  }
  return undefined;
}

export function chainOf(entry: string): SearchName[] {
  return entry.split(THEN).filter(isProviderName);
}

function isProviderName(name: string): name is SearchName {
  return isCustomName(name) || PROVIDER_NAMES.some((known) => known === name);
}
