/** Every model id, price and limit that Conductor knows. Settings override them; see docs/models.md. */

export type ProviderName = "google" | "anthropic" | "openai" | "ollama" | "compatible" | "custom";

export interface Provider {
  label: string;
  /** The settings that can hold its key, the preferred one first. */
  keyNames: string[];
  /** Only a hosted provider needs a key, has list prices, and is guessed from a key. */
  hosted?: { main: string; fast: string; keyPage: string };
  baseUrl?: string;
  /** The context window assumed for its models, in tokens. */
  window: number;
  /** Calls in flight at once, over all runs of a process. */
  concurrency: number;
  timeoutSeconds: number;
}

/** In the order in which a model is guessed from the keys that are set. */
export const PROVIDERS: Record<ProviderName, Provider> = {
  google: {
    label: "Gemini",
    keyNames: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"],
    // The free tier gives Flash-Lite about 500 requests a day and Flash about 20, which one run would use up.
    hosted: {
      main: "gemini-3.5-flash-lite",
      fast: "gemini-3.5-flash-lite",
      keyPage: "https://aistudio.google.com/apikey",
    },
    baseUrl: "https://generativelanguage.googleapis.com/v1beta",
    window: 200_000,
    concurrency: 16,
    timeoutSeconds: 240,
  },
  anthropic: {
    label: "Anthropic",
    keyNames: ["ANTHROPIC_API_KEY"],
    hosted: { main: "claude-sonnet-5-5", fast: "claude-haiku-5-5", keyPage: "https://platform.claude.com" },
    baseUrl: "https://api.anthropic.com/v1",
    window: 200_000,
    concurrency: 16,
    timeoutSeconds: 240,
  },
  openai: {
    label: "OpenAI",
    keyNames: ["OPENAI_API_KEY"],
    hosted: { main: "gpt-6.1-terra", fast: "gpt-6-luna", keyPage: "https://platform.openai.com/api-keys" },
    baseUrl: "https://api.openai.com/v1",
    window: 200_000,
    concurrency: 16,
    timeoutSeconds: 240,
  },
  ollama: {
    label: "Ollama",
    keyNames: ["CONDUCTOR_MODEL_KEY"],
    baseUrl: "http://127.0.0.1:11434",
    window: 16_384,
    // Ollama answers one request at a time, and a call that waits here does not use up its timeout.
    concurrency: 1,
    timeoutSeconds: 600,
  },
  compatible: {
    label: "The model server",
    keyNames: ["CONDUCTOR_MODEL_KEY"],
    window: 128_000,
    concurrency: 32,
    timeoutSeconds: 600,
  },
  custom: { label: "The model", keyNames: [], window: 128_000, concurrency: 16, timeoutSeconds: 240 },
};

/** US dollars per million tokens. */
export interface Price {
  input: number;
  output: number;
  /** Default: `input`. */
  cacheRead?: number;
  /** Default: `input`. */
  cacheWrite?: number;
  /** Above this many input tokens, the whole call costs these multiples. */
  long?: { above: number; input: number; output: number };
}

const OPENAI_LONG = { above: 272_000, input: 2, output: 1.5 };

/** Standard-tier list prices of January 2027. */
export const PRICES: Record<string, Price> = {
  "google:gemini-3.5-flash-lite": { input: 0.3, cacheRead: 0.03, output: 2.5 },
  "google:gemini-3.8-flash": { input: 1.5, cacheRead: 0.15, output: 7.5 },
  "google:gemini-3.1-flash-lite": { input: 0.25, cacheRead: 0.025, output: 1.5 },
  "google:gemini-3.1-pro-preview": {
    input: 2,
    cacheRead: 0.2,
    output: 12,
    long: { above: 200_000, input: 2, output: 1.5 },
  },
  "google:gemini-4-hydrogen": { input: 1.5, output: 7.5 },
  // Listings differ for Neon; this is the highest.
  "google:gemini-4-neon": { input: 4, output: 20 },
  "google:gemini-4-argon": { input: 4, cacheRead: 0.2, output: 20 },
  "google:gemini-4-carbon": { input: 4, output: 20 },
  "anthropic:claude-haiku-5-5": {
    input: 0.1,
    cacheRead: 0.01,
    cacheWrite: 0.125,
    output: 0.5,
    long: { above: 100_000, input: 5, output: 5 },
  },
  "anthropic:claude-sonnet-5-5": { input: 2, cacheRead: 0.1, cacheWrite: 2.5, output: 10 },
  "anthropic:claude-opus-5-5": { input: 4, cacheRead: 0.2, cacheWrite: 5, output: 20 },
  "openai:gpt-6-luna": { input: 0.1, cacheRead: 0.01, cacheWrite: 0.125, output: 0.5, long: OPENAI_LONG },
  "openai:gpt-6.1-terra": { input: 1, cacheRead: 0.05, cacheWrite: 1.25, output: 5, long: OPENAI_LONG },
  "openai:gpt-6.1-sol": { input: 2, cacheRead: 0.1, cacheWrite: 2.5, output: 10, long: OPENAI_LONG },
  "openai:gpt-6-astra": { input: 10, cacheRead: 1, cacheWrite: 12.5, output: 50, long: OPENAI_LONG },
};

/** Retired ids that the provider silently serves, and bills, as another model. */
export const REROUTED: Record<string, string> = {
  "google:gemini-2.5-flash": "google:gemini-3.5-flash-lite",
  "google:gemini-2.5-pro": "google:gemini-3.8-flash",
  "google:gemini-3.7-flash": "google:gemini-3.8-flash",
};
