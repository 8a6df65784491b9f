import { json } from "node:stream/consumers";
import { chooseModel } from "../../src/models/choice.ts";
import { openModels } from "../../src/models/models.ts";
import { openTestEngine } from "../support/engine.ts";
import { startServer } from "../support/http.ts";

export const KEY = "secret-key-0123456789";

/** Runs `body(models, run)` on the real engine. The record gains `steps`, and `resume` works it again. */
export async function withModels(env, body, budget = {}) {
  const run = (handle, input, settings) => body(openModels(chooseModel(settings, input.model), settings), handle);
  const engine = await openTestEngine([{ kind: "test", version: 1, run }], { settings: env });
  const record = await engine.start({}, { budget });
  return { ...record, steps: await engine.steps(record.id), resume: (options) => engine.resume(record.id, options) };
}

export const askForText = (models, run) => models.text(run, "ask", { prompt: "Hello" });

/** A server that plays raw replies, `[status, body, headers]`, in order and repeats the last. */
export async function startProvider(model, ...replies) {
  const requests = [];
  const { url } = await startServer(async (request, response) => {
    requests.push({ path: request.url, headers: request.headers, body: await json(request), at: Date.now() });
    const [status, body, headers] = replies[Math.min(requests.length, replies.length) - 1];
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  });
  const keys = { GEMINI_API_KEY: KEY, ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: KEY, CONDUCTOR_MODEL_KEY: KEY };
  return { requests, url, env: { ...keys, CONDUCTOR_MODEL: model, CONDUCTOR_MODEL_URL: url } };
}

export const gemini = {
  reply: (parts, finishReason = "STOP", extra = {}) => [
    200,
    {
      candidates: [{ content: { role: "model", parts }, finishReason, ...extra }],
      usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, thoughtsTokenCount: 30 },
      modelVersion: "gemini-3.5-flash-lite-001",
    },
  ],
  error: (code, status, message, details = {}) => [
    code,
    {
      error: {
        code,
        status,
        message,
        details: Object.entries(details).map(([type, fields]) => ({
          "@type": `type.googleapis.com/google.rpc.${type}`,
          ...fields,
        })),
      },
    },
  ],
  quota: (quotaId, quotaValue, retryDelay) =>
    gemini.error(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota, please check your plan and billing.", {
      QuotaFailure: { violations: [{ quotaId, quotaValue }] },
      RetryInfo: { retryDelay },
    }),
};

export const anthropic = {
  reply: (content, stop_reason = "end_turn", usage = { input_tokens: 100, output_tokens: 40 }) => [
    200,
    { id: "msg_1", type: "message", role: "assistant", model: "claude-sonnet-5-5", content, stop_reason, usage },
  ],
  error: (status, type, message, { details = undefined, headers = {} } = {}) => [
    status,
    { type: "error", error: { type, message, details }, request_id: "req_1" },
    headers,
  ],
};

export const openai = {
  reply: (output) => [
    200,
    { id: "resp_1", created_at: 1, model: "gpt-6.1-terra", output, usage: { input_tokens: 100, output_tokens: 40 } },
  ],
  message: (text) => ({
    type: "message",
    id: "msg_1",
    role: "assistant",
    content: [{ type: "output_text", text, annotations: [] }],
  }),
  error: (status, code, message, headers = {}) => [status, { error: { message, type: "error", code } }, headers],
};

export const ollama = {
  reply: (message, extra = {}) => [
    200,
    { model: "small", message, done: true, done_reason: "stop", prompt_eval_count: 100, eval_count: 40, ...extra },
  ],
};
