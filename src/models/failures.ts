import { stripVTControlCharacters } from "node:util";
import { APICallError } from "@ai-sdk/provider";
import { messageOf } from "../errors.ts";
import { commandHint } from "../package.ts";
import { redactKeys } from "../settings.ts";
import { PROVIDERS } from "./catalog.ts";
import { type Cause, diagnose } from "./diagnosis.ts";
import type { Endpoint } from "./endpoint.ts";
import { readRefusal } from "./refusal.ts";

type FailureCause = Cause | { kind: "unreachable" | "timeout" };

/** A request that brought no reply. It keeps nothing of the SDK's error, which holds the prompt and the headers. */
export class ModelFailure extends Error {
  constructor(
    endpoint: Endpoint,
    readonly why: FailureCause,
    /** `said` is in the server's own words. `unbilled` means that it did no work. */
    readonly facts: { said: string; unbilled: boolean; retryAfterMs?: number },
  ) {
    super(explain(endpoint, why, facts.said));
  }
}

const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|SSL/;

export function toFailure(endpoint: Endpoint, error: unknown, promptTokens: number): ModelFailure {
  if (APICallError.isInstance(error) && error.statusCode) {
    const refusal = readRefusal(error.statusCode, error.responseBody ?? error.message, error.responseHeaders);
    return new ModelFailure(endpoint, diagnose(refusal, promptTokens), {
      said: safeText(endpoint, `HTTP ${refusal.status}: ${refusal.message}`),
      unbilled: refusal.status !== 200,
      retryAfterMs: refusal.retryAfterMs,
    });
  }
  const root = rootCause(error);
  const code = root instanceof Error && "code" in root ? String(root.code) : "";
  const unbilled = NEVER_CONNECTED.test(code);
  const said = safeText(endpoint, messageOf(root) || code);
  return new ModelFailure(endpoint, { kind: unbilled ? "unreachable" : "outage" }, { said, unbilled });
}

function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}

/** One short line with no key and nothing that a terminal would act on. */
function safeText({ key, settings }: Endpoint, text: string): string {
  const redacted = redactKeys(text, { ...settings, SENT_KEY: key });
  const line = stripVTControlCharacters(redacted).replaceAll(/[\s\p{Cc}]+/gu, " ");
  return line.trim().slice(0, 400).replace(/\.$/, "");
}

/** What happened and what to do about it. */
function explain(endpoint: Endpoint, why: FailureCause, said: string): string {
  const { name, id, provider, baseUrl, timeoutSeconds } = endpoint;
  const { label, keyNames } = PROVIDERS[provider];
  switch (why.kind) {
    case "bad-key": {
      // The server's words are left out, because some quote part of the key.
      const setting = keyNames.find((keyName) => endpoint.settings[keyName]) ?? keyNames[0] ?? "the model's key";
      const problem = endpoint.key ? "rejected the API key" : "needs an API key";
      return `${label} ${problem}. Set ${setting} to a valid one, or run "${commandHint("setup")}".`;
    }
    case "billing":
      return `${label} has no credit left for this key, or its spending limit is reached (${said}). Check your billing.`;
    case "no-quota":
      return `Your plan has no quota for ${name}. Choose another model with --model, or turn on billing.`;
    case "no-free-tier":
      return `${label} does not serve this account as it stands (${said}). Turn on billing, or use another provider.`;
    case "daily-quota":
      return `The daily quota of ${name} is used up. ${describeReset(why.resetsAt)}`;
    case "unknown-model":
      if (provider === "ollama") return `Ollama has no model ${id} (${said}). Get it with "ollama pull ${id}".`;
      return `${label} has no model ${id} (${said}). Check the model's id and the address, ${baseUrl}.`;
    case "rate-limit":
      return `${name} is over its rate limit.`;
    case "too-large":
      return `The request is too large for ${name} (${said}).`;
    case "unreachable":
      return `Cannot reach ${name} at ${baseUrl} (${said}). Check the address, and that the server is running.`;
    case "timeout":
      return `${name} did not answer within ${timeoutSeconds} s. CONDUCTOR_MODEL_TIMEOUT sets how long to wait.`;
    case "outage":
      return `${name} failed (${said}).`;
    case "overloaded":
      return `${name} is overloaded (${said}).`;
    case "malformed":
      return `${name} wrote a reply that its server could not read (${said}).`;
    case "blocked":
    case "rejected":
      return `${name} refused the request (${said}).`;
  }
}

function describeReset(at: Date | undefined): string {
  if (!at) return "It resets within a day.";
  const minutes = Math.ceil((at.getTime() - Date.now()) / 60_000);
  const time = at.toISOString().slice(0, 16).replace("T", " ");
  return `It resets at ${time} UTC, in ${Math.floor(minutes / 60)} h ${minutes % 60} min.`;
}
