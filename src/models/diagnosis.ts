import type { Refusal } from "./refusal.ts";

export type Cause =
  | { kind: "bad-key" | "billing" | "no-quota" | "no-free-tier" | "unknown-model" | "blocked" | "rejected" }
  | { kind: "outage" | "overloaded" }
  /** The server could not read its own model's reply. */
  | { kind: "malformed" }
  | { kind: "daily-quota"; resetsAt?: Date }
  | { kind: "rate-limit" }
  /** `limit` is the most tokens that the server takes in one request, when it says. */
  | { kind: "too-large"; limit?: number };

const BAD_KEY = /API_KEY_INVALID|invalid_api_key|authentication_error|API key (not valid|expired)/i;
const BILLING_CODE = /insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_(exceeded|reached)|billing_error/;
const BILLING_MESSAGE = /credit balance is too low|reached your specified .{0,30}usage limits|spend(ing)? (limit|cap)/i;
const BLOCK_CODE = /content_filter|content_policy_violation|invalid_prompt|(cyber|bio)_policy/;
/** Groq's codes, and the words of llama.cpp and Ollama. */
const MALFORMED =
  /tool_use_failed|json_validate_failed|output_parse_failed|Failed to parse input|error parsing tool call/;
const OVERFLOW =
  /context_length_exceeded|exceed_context_size|prompt is too long|prompt too long|maximum context length|exceeds? .{0,40}(context|maximum number of tokens)|longer than the context|context (length|size|window) .{0,20}exceeded/i;
const WINDOW = /(?:context length (?:is|of)(?: only)?|tokens allowed \(?|tokens > |context size \() ?(\d+)/i;
const MINUTE_LIMIT = /tokens per min.{0,20}Limit:? (\d+)|of ([\d,]+) input tokens per minute/i;

/** A longer wait than this is a quota, whatever the server calls it. */
const LONGEST_WAIT_MS = 10 * 60_000;

/** What a refusal really means. Many look alike, so the order matters. */
export function diagnose(refusal: Refusal, promptTokens: number): Cause {
  const { status, message, codes } = refusal;
  const said = `${codes} ${message}`;
  if (status === 401 || BAD_KEY.test(said)) return { kind: "bad-key" };
  // OpenRouter holds credit back for each call in flight, and frees it as they end.
  if (status === 402 && /in.flight/i.test(said)) return { kind: "rate-limit" };
  if (status === 402 || BILLING_CODE.test(codes) || BILLING_MESSAGE.test(message)) return { kind: "billing" };
  if (status === 429) return diagnoseLimit(refusal, promptTokens);
  if (status === 413 || OVERFLOW.test(said)) {
    return { kind: "too-large", limit: refusal.window ?? numberIn(message, WINDOW) ?? minuteLimit(refusal) };
  }
  if (codes.includes("FAILED_PRECONDITION")) return { kind: "no-free-tier" };
  if (BLOCK_CODE.test(codes) || (status === 403 && /\bflagged\b/.test(message))) return { kind: "blocked" };
  if (MALFORMED.test(said)) return { kind: "malformed" };
  if (status === 503 || status === 529) return { kind: "overloaded" };
  if (status === 404) return { kind: "unknown-model" };
  return { kind: status >= 500 || [200, 408, 409].includes(status) ? "outage" : "rejected" };
}

function diagnoseLimit(refusal: Refusal, promptTokens: number): Cause {
  const { message, quotas, retryAfterMs = 0 } = refusal;
  if (/limit: 0\b/.test(message)) return { kind: "no-quota" };
  // Gemini's own delay can be a few seconds even when the day's quota is gone.
  if (quotas.some(({ id }) => /PerDay|Daily/.test(id))) return { kind: "daily-quota", resetsAt: nextPacificMidnight() };

  const limit = minuteLimit(refusal);
  if (/request too large/i.test(message) || (limit && promptTokens > limit)) return { kind: "too-large", limit };
  if (retryAfterMs > LONGEST_WAIT_MS || /per[ -]day/i.test(message)) {
    return { kind: "daily-quota", resetsAt: retryAfterMs ? new Date(Date.now() + retryAfterMs) : undefined };
  }
  return { kind: "rate-limit" };
}

function minuteLimit({ message, quotas }: Refusal): number | undefined {
  return quotas.find(({ id }) => /Tokens.*PerMinute/.test(id))?.value || numberIn(message, MINUTE_LIMIT);
}

function numberIn(message: string, pattern: RegExp): number | undefined {
  const digits = pattern.exec(message)?.slice(1).find(Boolean);
  return digits ? Number(digits.replaceAll(",", "")) : undefined;
}

/** Steps by the hour, which stays right on the days when the clocks change. */
function nextPacificMidnight(): Date {
  const HOUR_MS = 3_600_000;
  const pacific = new Intl.DateTimeFormat("en", { timeZone: "America/Los_Angeles", hour: "numeric", hourCycle: "h23" });
  let time = (Math.floor(Date.now() / HOUR_MS) + 1) * HOUR_MS;
  while (Number(pacific.format(time)) !== 0) time += HOUR_MS;
  return new Date(time);
}
