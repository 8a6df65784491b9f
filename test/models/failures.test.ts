import { describe, expect, test } from "vitest";
import { startServer } from "../support/http.ts";
import { startModelServer } from "../support/model-server.ts";
import { anthropic, askForText, gemini, KEY, ollama, openai, startProvider, withModels } from "./support.ts";

const spendCap = { details: { error_code: "enforced_spend_limit_reached" } };

describe("a failure that waiting cannot cure ends the run after one request", () => {
  test.each([
    [
      "Gemini's bad key, sent as a 400",
      "google",
      gemini.error(400, "INVALID_ARGUMENT", "No.", { ErrorInfo: { reason: "API_KEY_INVALID" } }),
      /rejected the API key.*GEMINI_API_KEY/,
    ],
    [
      "Gemini's daily quota, sent with a short delay",
      "google",
      gemini.quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier", "500", "1s"),
      /daily quota.*resets at \S+ 0[78]:00 UTC.*conductor resume \S+/,
    ],
    ["Gemini's zero quota", "google", gemini.error(429, "RESOURCE_EXHAUSTED", "Exceeded, limit: 0"), /no quota for/],
    ["Gemini's prepaid credit", "google", gemini.error(402, "RESOURCE_EXHAUSTED", "Depleted."), /no credit left/],
    ["Gemini's unserved country", "google", gemini.error(400, "FAILED_PRECONDITION", "Location"), /Turn on billing/],
    ["Gemini's unknown model", "google:gone", gemini.error(404, "NOT_FOUND", "Not found"), /has no model gone/],
    [
      "Anthropic's monthly cap",
      "anthropic",
      anthropic.error(429, "rate_limit_error", "No.", spendCap),
      /spending limit/,
    ],
    [
      "Anthropic's own cap, sent as a 400",
      "anthropic",
      anthropic.error(400, "invalid_request_error", "You have reached your specified API usage limits."),
      /spending limit/,
    ],
    ["Anthropic's bad key", "anthropic", anthropic.error(401, "authentication_error", "No."), /ANTHROPIC_API_KEY/],
    ["OpenAI's billing", "openai", openai.error(429, "insufficient_quota", "Quota."), /no credit left/],
    ["OpenAI's project cap", "openai", openai.error(429, "project_spend_limit_exceeded", "No."), /no credit left/],
    ["a wait of hours", "openai", openai.error(429, "x", "Later.", { "retry-after": "7200" }), /in 2 h 0 min/],
    ["Ollama's missing model", "ollama:small", [404, { error: "model not found" }], /ollama pull small/],
    ["an error inside a 200", "compatible:m", [200, { error: { code: 402, message: "Pay." } }], /no credit left/],
  ])("%s", async (_, model, reply, message) => {
    const provider = await startProvider(model, reply);
    const run = await withModels(provider.env, askForText);
    expect(run.status).toBe("failed");
    expect(run.errorMessage).toMatch(message);
    expect(provider.requests).toHaveLength(1);
    expect(run.charged.tokens).toBe(0);
  });
});

describe("a passing failure is waited out for as long as the server asks", () => {
  const wait = { "retry-after": "0.15" };
  const claudeSays = anthropic.reply([{ type: "text", text: "Hi" }]);
  test.each([
    ["google", gemini.quota("GenerateRequestsPerMinutePerProject", "15", "0.15s"), gemini.reply([{ text: "Hi" }])],
    ["google", gemini.quota("InputTokensPerModelPerMinute", "250000", "0.15s"), gemini.reply([{ text: "Hi" }])],
    ["anthropic", anthropic.error(429, "rate_limit_error", "Slow down.", { headers: wait }), claudeSays],
    ["anthropic", anthropic.error(529, "overloaded_error", "Overloaded"), claudeSays],
    ["openai", openai.error(429, "rate_limit_exceeded", "Slow down.", wait), openai.reply([openai.message("Hi")])],
    ["ollama:small", [503, { error: "server busy" }, wait], ollama.reply({ content: "Hi" })],
  ])("%s, case %#", async (model, failure, success) => {
    const { env, requests } = await startProvider(model, failure, success);
    const run = await withModels(env, askForText);
    expect(run.output).toEqual({ ok: true, value: "Hi" });
    expect(requests[1].at - requests[0].at).toBeGreaterThanOrEqual(145);
    expect(run.charged.tokens).toBe(140);
  });
});

describe("a reply that a workflow can carry on from is a value", () => {
  const tooLong = (models, run) => models.text(run, "ask", { prompt: "word ".repeat(8000) });
  const llamaCpp = { error: { code: 400, type: "exceed_context_size_error", message: "Too big", n_ctx: 4096 } };
  const perMinute = "Request too large for gpt on tokens per min (TPM): Limit 6000, Requested 19000.";
  const claudeMinute = "This request would exceed the rate limit of 10,000 input tokens per minute.";
  test.each([
    ["too-large", "google", gemini.quota("GenerateContentInputTokensPerModelPerMinute-FreeTier", "6000", "20s")],
    [
      "too-large",
      "google",
      gemini.error(400, "INVALID_ARGUMENT", "Input exceeds the maximum number of tokens allowed"),
    ],
    ["too-large", "anthropic", anthropic.error(400, "invalid_request_error", "prompt is too long: 9 tokens > 8000")],
    ["too-large", "anthropic", anthropic.error(429, "rate_limit_error", claudeMinute)],
    ["too-large", "openai", openai.error(429, "rate_limit_exceeded", perMinute)],
    ["too-large", "openai", openai.error(400, "context_length_exceeded", "Too long.")],
    ["too-large", "compatible:m", [400, llamaCpp]],
    ["too-large", "ollama:small", [400, { error: "the input length exceeds the context length" }]],
    ["too-large", "ollama:small", ollama.reply({ content: "Plausible" }, { prompt_eval_count: 16_384 })],
    ["blocked", "google", [200, { promptFeedback: { blockReason: "PROHIBITED_CONTENT" } }]],
    ["blocked", "google", gemini.reply(undefined, "RECITATION")],
    ["blocked", "anthropic", anthropic.reply([], "refusal")],
  ])("%s from %s, case %#", async (reason, model, reply) => {
    const provider = await startProvider(model, reply);
    const run = await withModels(provider.env, tooLong);
    expect(run.output).toMatchObject({ ok: false, reason });
    expect(provider.requests).toHaveLength(1);
  });

  test("a reply that the provider disowns is not used", async () => {
    const reply = anthropic.reply([{ type: "text", text: "Half" }], "schema_enforcement_failed");
    const run = await withModels((await startProvider("anthropic", reply)).env, askForText);
    expect(run.output).toMatchObject({ ok: false, reason: "invalid" });
  });

  test("a prompt that cannot fit the window is never sent", async () => {
    const server = await startModelServer(["Hi"]);
    const run = await withModels({ ...server.env, CONDUCTOR_MODEL_CONTEXT: "4096" }, tooLong);
    expect(run.output).toMatchObject({ reason: "too-large", inputLimit: 2730 });
    expect(server.requests).toEqual([]);
  });
});

test("thinking that uses up the output limit is charged, and gets more room once", async () => {
  const { env, requests } = await startProvider("google", gemini.reply(undefined, "MAX_TOKENS"));
  const run = await withModels(env, askForText);
  expect(run.output).toMatchObject({ ok: false, reason: "cut-off" });
  expect(requests.map(({ body }) => body.generationConfig.maxOutputTokens)).toEqual([8192, 16_384]);
  expect(run.usage.output_tokens).toBe(80);
});

test("an unfinished Gemini answer is not continued outside the budget", async () => {
  const reply = gemini.reply([{ text: "Half" }], "CONTINUATION", { continuationToken: "more" });
  const { env, requests } = await startProvider("google", reply);
  expect((await withModels(env, askForText)).output).toEqual({ ok: true, value: "Half", truncated: true });
  expect(requests).toHaveLength(1);
});

test("a call that hangs is repeated once, stays charged, and names the timeout setting", async () => {
  const server = await startModelServer([{ hang: true }]);
  const run = await withModels({ ...server.env, CONDUCTOR_MODEL_TIMEOUT: "0.2" }, askForText);
  expect(run.errorMessage).toMatch(/did not answer within 0.2 s. CONDUCTOR_MODEL_TIMEOUT/);
  expect(run.events.filter(({ type }) => type === "retry")).toHaveLength(1);
  expect(run.charged.tokens).toBeGreaterThan(2 * 4096);
});

test("a server that is not running is named, and costs nothing", async () => {
  const server = await startModelServer([]);
  server.close();
  const run = await withModels({ ...server.env, CONDUCTOR_MODEL_RETRIES: "0" }, askForText);
  expect(run.errorMessage).toContain(`Cannot reach compatible:scripted at ${server.url}`);
  expect(run.charged.tokens).toBe(0);
});

test("a key that the server echoes reaches neither the error nor the events", async () => {
  const echo = [500, { error: { message: `\u001b[2JBad header: Bearer ${KEY}` } }, { "retry-after": "0" }];
  const provider = await startProvider("compatible:m", echo);
  const run = await withModels(provider.env, askForText);
  expect(provider.requests).toHaveLength(6);
  expect(run.errorMessage).toContain("500: Bad header: Bearer [redacted]");
  expect(JSON.stringify(run)).not.toContain(KEY);
});

test("a redirect is not followed with the key", async () => {
  const reached = [];
  const elsewhere = await startServer((request, response) => response.end(void reached.push(request.url)));
  const provider = await startProvider("anthropic", [307, "", { location: elsewhere.url }]);
  expect((await withModels(provider.env, askForText)).errorMessage).toContain("HTTP 307");
  expect(reached).toEqual([]);
});
