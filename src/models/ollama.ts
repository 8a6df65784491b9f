import { randomUUID } from "node:crypto";
import {
  APICallError,
  type LanguageModelV3CallOptions,
  type LanguageModelV3GenerateResult,
  type LanguageModelV3Message,
} from "@ai-sdk/provider";
import { z } from "zod";
import type { Generator } from "./custom.ts";

interface OllamaOptions {
  id: string;
  baseURL: string;
  apiKey?: string;
  window: number;
  fetch: typeof fetch;
}

const ChatReply = z.object({
  model: z.string().optional(),
  message: z.object({
    content: z.string().default(""),
    thinking: z.string().optional(),
    tool_calls: z.array(z.object({ function: z.object({ name: z.string(), arguments: z.unknown() }) })).default([]),
  }),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().optional(),
  eval_count: z.number().optional(),
});

/** Speaks Ollama's own API, because its OpenAI-compatible one cannot set the context size and cuts prompts silently. */
export function ollamaModel({ id, baseURL, apiKey, window, fetch }: OllamaOptions): Generator {
  const url = `${baseURL.replace(/\/(v1|api)$/, "")}/api/chat`;
  const headers = { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
  const refusal = (statusCode: number, responseBody: string) =>
    new APICallError({ message: responseBody, url, requestBodyValues: {}, statusCode, responseBody });

  return {
    async doGenerate(options) {
      const body = JSON.stringify(chatRequest(id, window, options));
      const response = await fetch(url, { method: "POST", headers, body, signal: options.abortSignal });
      const text = await response.text();
      const reply = response.ok && ChatReply.safeParse(JSON.parse(text)).data;
      if (!reply) throw refusal(response.status, text);
      // Older servers ignore `truncate`. A prompt that fills the whole window has been cut to fit it.
      if ((reply.prompt_eval_count ?? 0) >= window - 1) throw refusal(400, "The prompt exceeds the context length.");
      return toResult(reply);
    },
  };
}

function chatRequest(model: string, window: number, options: LanguageModelV3CallOptions): object {
  return {
    model,
    messages: options.prompt.flatMap(toMessages),
    tools: options.tools
      ?.filter((tool) => tool.type === "function")
      .map(({ type, name, description, inputSchema }) => ({
        type,
        function: { name, description, parameters: inputSchema },
      })),
    format: options.responseFormat?.type === "json" ? options.responseFormat.schema : undefined,
    stream: false,
    truncate: false,
    shift: false,
    options: { num_ctx: window, num_predict: options.maxOutputTokens },
  };
}

function toMessages(message: LanguageModelV3Message): object[] {
  if (message.role === "system") return [{ role: "system", content: message.content }];
  if (message.role === "tool") {
    return message.content
      .filter((part) => part.type === "tool-result")
      .map(({ toolName, output }) => ({
        role: "tool",
        tool_name: toolName,
        content: "value" in output ? output.value : "",
      }));
  }
  const parts = [...message.content];
  const content = parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
  const thinking = parts.flatMap((part) => (part.type === "reasoning" ? [part.text] : [])).join("\n") || undefined;
  const images = parts.flatMap((part) => (part.type === "file" ? [part.data] : []));
  const calls = parts.flatMap((part) =>
    part.type === "tool-call" ? [{ function: { name: part.toolName, arguments: part.input } }] : [],
  );
  return [{ role: message.role, content, thinking, images, tool_calls: calls }];
}

function toResult(reply: z.infer<typeof ChatReply>): LanguageModelV3GenerateResult {
  const calls = reply.message.tool_calls.map(({ function: call }) => ({
    type: "tool-call" as const,
    toolCallId: `call_${randomUUID().slice(0, 8)}`,
    toolName: call.name,
    input: JSON.stringify(call.arguments ?? {}),
  }));
  const { thinking, content } = reply.message;
  const reasoning = thinking ? [{ type: "reasoning" as const, text: thinking }] : [];
  return {
    content: [...reasoning, { type: "text", text: content }, ...calls],
    finishReason: { unified: reply.done_reason === "length" ? "length" : "stop", raw: reply.done_reason },
    usage: {
      inputTokens: { total: reply.prompt_eval_count, noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
      outputTokens: { total: reply.eval_count, text: undefined, reasoning: undefined },
    },
    response: { modelId: reply.model },
    warnings: [],
  };
}
