import { Agent, fetch as undiciFetch } from "undici";
import type { ProviderName } from "./catalog.ts";
import { type Generator, registeredModel } from "./custom.ts";
import type { Endpoint } from "./endpoint.ts";
import { ollamaModel } from "./ollama.ts";

/** Callers may name any model, so the oldest are forgotten. */
const MOST_GENERATORS = 32;
const generators = new Map<string, Promise<Generator>>();

/** The AI SDK's model for an endpoint. Runs share it, because each new one builds its own large schemas. */
export function loadGenerator(endpoint: Endpoint): Promise<Generator> {
  const { provider, id, name, baseUrl, key, dialect } = endpoint;
  if (provider === "custom") return Promise.resolve(registeredModel(id).model);
  const identity = JSON.stringify([name, baseUrl, key, dialect]);
  const generator = generators.get(identity) ?? createGenerator({ ...endpoint, provider });
  generators.set(identity, generator);
  for (const oldest of [...generators.keys()].slice(0, -MOST_GENERATORS)) generators.delete(oldest);
  return generator;
}

/** Calling a model directly leaves out the SDK's retries and tracing. */
async function createGenerator(endpoint: Endpoint & { provider: Exclude<ProviderName, "custom"> }): Promise<Generator> {
  const { id, key: apiKey, baseUrl: baseURL = "", dialect } = endpoint;
  const options = { apiKey, baseURL, fetch: patientFetch };
  switch (endpoint.provider) {
    case "google":
      return (await import("@ai-sdk/google")).createGoogleGenerativeAI({ ...options, fetch: geminiFetch })(id);
    case "anthropic":
      return (await import("@ai-sdk/anthropic")).createAnthropic(options)(id);
    case "openai":
      return (await import("@ai-sdk/openai")).createOpenAI(options)(id);
    case "compatible":
      return (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({
        ...options,
        name: "compatible",
        supportsStructuredOutputs: true,
        transformRequestBody: dialect.renamedLimit ? renameLimit : undefined,
      })(id);
    case "ollama":
      return ollamaModel({ ...options, id, window: dialect.window });
  }
}

// Node's own fetch gives up after five minutes, whatever the call's timeout.
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

/** Follows no redirect, which would carry the key and the prompt to another address. */
const patientFetch = ((url: string, init: object) =>
  undiciFetch(url, { ...init, dispatcher, redirect: "manual" })) as unknown as typeof fetch;

/** Given a continuation token, the SDK would send more requests, for which no budget is reserved. */
const geminiFetch: typeof fetch = async (url, init) => {
  const response = await patientFetch(url, init);
  if (!response.ok) return response;
  const body: { candidates?: { continuationToken?: string }[] } = await response.json();
  for (const candidate of body.candidates ?? []) delete candidate.continuationToken;
  return Response.json(body);
};

function renameLimit({ max_tokens, ...body }: Record<string, unknown>): Record<string, unknown> {
  return { ...body, max_completion_tokens: max_tokens };
}
