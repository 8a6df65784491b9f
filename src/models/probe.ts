import type { Settings } from "../settings.ts";
import type { ModelChoice } from "./choice.ts";
import { adaptTo } from "./dialect.ts";
import { type Endpoint, resolveEndpoint } from "./endpoint.ts";
import { ModelFailure } from "./failures.ts";
import type { ModelRequest } from "./request.ts";
import { send } from "./send.ts";
import { measurePrompt } from "./tokens.ts";

const GREETING: ModelRequest = { tier: "main", messages: [{ role: "user", content: "Say OK." }], maxOutputTokens: 32 };

/** Sends each model of a choice a few fixed words, outside any run. Returns what is wrong, if anything is. */
export async function probeModels(choice: ModelChoice, settings: Settings): Promise<string | undefined> {
  const impatient = { CONDUCTOR_MODEL_TIMEOUT: "60", ...settings };
  const problem = await probe(resolveEndpoint(choice, "main", impatient));
  if (problem || choice.fastModel === choice.model) return problem;
  return probe(resolveEndpoint(choice, "fast", impatient));
}

async function probe(endpoint: Endpoint): Promise<string | undefined> {
  try {
    await sendOutsideRun(endpoint, GREETING);
    return undefined;
  } catch (error) {
    if (!(error instanceof ModelFailure)) throw error;
    // A rate limit counts as success, since it shows that the key and the model were accepted.
    return error.why.kind === "rate-limit" ? undefined : error.message;
  }
}

/** One request with no journal, budget or retry. It learns the server's dialect as a run's calls do. */
export async function sendOutsideRun(endpoint: Endpoint, request: ModelRequest): ReturnType<typeof send> {
  const { dialect } = endpoint;
  const outputLimit = Math.min(request.maxOutputTokens, dialect.maxOutputTokens ?? Infinity);
  const promptTokens = measurePrompt(request).estimate;
  try {
    return await send(endpoint, request, { outputLimit, promptTokens, signal: new AbortController().signal });
  } catch (error) {
    const change = error instanceof ModelFailure && adaptTo(error, dialect, request, outputLimit);
    if (!change) throw error;
    Object.assign(dialect, change);
    return sendOutsideRun(endpoint, request);
  }
}
