import type { ProviderName } from "./catalog.ts";
import { type Generator, registeredModel } from "./custom.ts";
import type { Endpoint } from "./endpoint.ts";
import { ollamaModel } from "./ollama.ts";
import { inFormAskedFor, isStream } from "./streams.ts";
import { modelFetch, proxiesOf } from "./transport.ts";

/** Callers may name any model, so the oldest are forgotten. */
const MOST_GENERATORS = 32;
const generators = new Map<string, Promise<Generator>>();

/** The AI SDK's model for an endpoint. Runs share it, because each new one builds its own large schemas. */
export function loadGenerator(endpoint: Endpoint): Promise<Generator> {
  const { provider, id, name, baseUrl, key, dialect } = endpoint;
  if (provider === "custom") return Promise.resolve(registeredModel(id).model);
  const identity = JSON.stringify([name, baseUrl, key, dialect, proxiesOf(endpoint.settings)]);
  const generator = generators.get(identity) ?? createGenerator({ ...endpoint, provider });
  generators.set(identity, generator);
  for (const oldest of [...generators.keys()].slice(0, -MOST_GENERATORS)) generators.delete(oldest);
  return generator;
}

/** Calling a model directly leaves out the SDK's retries and tracing. */
async function createGenerator(endpoint: Endpoint & { provider: Exclude<ProviderName, "custom"> }): Promise<Generator> {
  const { id, key: apiKey, baseUrl: baseURL = "", dialect } = endpoint;
  const options = { apiKey, baseURL, fetch: modelFetch(endpoint.settings) };
  switch (endpoint.provider) {
    case "google":
      return (await import("@ai-sdk/google")).createGoogleGenerativeAI({
        ...options,
        fetch: withoutContinuation(options.fetch),
      })(id);
    case "anthropic":
      return (await import("@ai-sdk/anthropic")).createAnthropic(options)(id);
    case "openai":
      return (await import("@ai-sdk/openai")).createOpenAI(options)(id);
    case "compatible":
      return (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({
        ...options,
        name: "compatible",
        fetch: inFormAskedFor(options.fetch),
        includeUsage: true,
        supportsStructuredOutputs: true,
        transformRequestBody: dialect.renamedLimit ? renameLimit : undefined,
      })(id);
    case "ollama":
      return ollamaModel({ ...options, id, window: dialect.window });
  }
}

/** Given a continuation token, the SDK would send more requests, for which no budget is reserved. */
function withoutContinuation(send: typeof fetch): typeof fetch {
  return async (url, init) => {
    if (String(init?.body).includes('"continuationToken":')) throw new Error("The reply was left unfinished.");
    const response = await send(url, init);
    if (!response.ok || isStream(response)) return response;
    const body: { candidates?: { continuationToken?: string }[] } = await response.json();
    for (const candidate of body.candidates ?? []) delete candidate.continuationToken;
    return Response.json(body);
  };
}

function renameLimit({ max_tokens, ...body }: Record<string, unknown>): Record<string, unknown> {
  return { ...body, max_completion_tokens: max_tokens };
}
