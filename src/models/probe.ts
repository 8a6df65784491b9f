import type { Settings } from "../settings.ts";
import type { ModelChoice } from "./choice.ts";
import { adaptTo } from "./dialect.ts";
import { type Endpoint, resolveEndpoint } from "./endpoint.ts";
import { ModelFailure } from "./failures.ts";
import type { ModelRequest } from "./request.ts";
import { send } from "./send.ts";

const GREETING: ModelRequest = { tier: "main", messages: [{ role: "user", content: "Say OK." }], maxOutputTokens: 32 };

/** Sends each model of a choice a few fixed words, outside any run. Returns what is wrong, if anything is. */
export async function probeModels(choice: ModelChoice, settings: Settings): Promise<string | undefined> {
  const impatient = { CONDUCTOR_MODEL_TIMEOUT: "60", ...settings };
  const problem = await probe(resolveEndpoint(choice, "main", impatient));
  if (problem || choice.fastModel === choice.model) return problem;
  return probe(resolveEndpoint(choice, "fast", impatient));
}

async function probe(endpoint: Endpoint): Promise<string | undefined> {
  const outputLimit = GREETING.maxOutputTokens;
  try {
    await send(endpoint, GREETING, { outputLimit, promptTokens: 4, signal: new AbortController().signal });
    return undefined;
  } catch (error) {
    if (!(error instanceof ModelFailure)) throw error;
    // A rate limit counts as success, since it shows that the key and the model were accepted.
    if (error.why.kind === "rate-limit") return undefined;
    const change = error.why.kind === "rejected" && adaptTo(error.facts.said, endpoint.dialect, GREETING, outputLimit);
    return change ? probe({ ...endpoint, dialect: { ...endpoint.dialect, ...change } }) : error.message;
  }
}
