import { Agent, fetch as undiciFetch } from "undici";
import { type Generator, registeredModel } from "./custom.ts";
import type { Endpoint } from "./endpoint.ts";
import { ollamaModel } from "./ollama.ts";

/** The AI SDK's model for an endpoint. Calling a model directly leaves out the SDK's retries and tracing. */
export async function loadGenerator(endpoint: Endpoint): Promise<Generator> {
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
    case "custom":
      return registeredModel(id).model;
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
