// Stand-ins for the model providers that refuse what the real ones are documented, or reported, to refuse.
import { json } from "node:stream/consumers";
import { z } from "zod";
import { hashOf } from "../../src/engine/store/hash.ts";
import { startServer } from "../support/http.ts";
import { anthropic, gemini, KEY, ollama, openai } from "./support.ts";

class Refused extends Error {}

function demand(condition, complaint: string) {
  if (!condition) throw new Refused(complaint);
}

/** Refuses a field that is not among `allowed`, which are separated by spaces. */
function only(object, allowed: string) {
  for (const name of Object.keys(object)) {
    demand(allowed.split(" ").includes(name), `property '${name}' is unsupported`);
  }
}

/** A schema and all the schemas inside it. */
function nodesOf(schema) {
  const { properties = {}, definitions = {}, items = [], anyOf = [], allOf = [] } = schema;
  const inner = [Object.values(properties), Object.values(definitions), items, anyOf, allOf].flat();
  return [schema, ...inner.flatMap(nodesOf)];
}

const ToolName = z.string().regex(/^[\w-]{1,64}$/);

function checkToolSchema(name, schema) {
  ToolName.parse(name);
  demand(schema.type === "object" && schema.properties, `Invalid schema for function '${name}': not an object`);
  demand(!schema.anyOf && !schema.allOf, `Invalid schema for function '${name}': a union at the top level`);
}

/** Each call is answered, in order, and nothing else is. */
function checkPairs(calls, results) {
  demand(calls.join() === results.join(), `calls ${calls} were answered with ${results}`);
}

const GEMINI_KEYWORDS =
  "anyOf default description enum example format items maxItems maxLength maxProperties maximum minItems minLength " +
  "minProperties minimum nullable pattern properties propertyOrdering required title type";

function checkGeminiSchema(schema) {
  for (const node of nodesOf(schema)) {
    only(node, GEMINI_KEYWORDS);
    demand(node.type || node.anyOf, "schema didn't specify the schema type field");
    demand([undefined, "enum", "date-time"].includes(node.format), "only 'enum' and 'date-time' are supported");
    demand(node.type !== "array" || node.items, "items: missing field");
    const hasProperties = Object.keys(node.properties ?? {}).length > 0;
    demand(node.type !== "object" || hasProperties, "properties: should be non-empty for OBJECT type");
    z.array(z.string().min(1)).optional().parse(node.enum);
  }
}

const strictGemini = {
  model: "google",
  error: (message) => gemini.error(400, "INVALID_ARGUMENT", message),
  check(body) {
    only(body, "contents systemInstruction generationConfig tools toolConfig");
    only(body.generationConfig, "maxOutputTokens responseMimeType responseSchema thinkingConfig");
    if (body.generationConfig.responseSchema) checkGeminiSchema(body.generationConfig.responseSchema);
    for (const { name, parameters } of body.tools?.[0].functionDeclarations ?? []) {
      ToolName.parse(name);
      if (parameters) checkGeminiSchema(parameters);
    }
    for (const { parts } of body.contents) {
      demand(parts.length > 0, "contents.parts must not be empty");
      const first = parts.find((part) => part.functionCall);
      const signatures = [`signed ${first?.functionCall.name}`, "skip_thought_signature_validator"];
      demand(!first || signatures.includes(first.thoughtSignature), "Function call is missing a thought_signature");
    }
    const named = (kind) => body.contents.flatMap(({ parts }) => parts).flatMap((part) => part[kind]?.name ?? []);
    checkPairs(named("functionCall"), named("functionResponse"));
  },
  reply: ({ text, calls }) =>
    gemini.reply([
      ...(text ? [{ text }] : []),
      ...calls.map(({ name, input }, index) => ({
        functionCall: { name, args: input },
        thoughtSignature: index === 0 ? `signed ${name}` : undefined,
      })),
    ]),
};

const ANTHROPIC_FORMAT_KEYWORDS =
  "type title description default const enum anyOf allOf $ref definitions properties required additionalProperties items format";

/** What a thinking block is bound to: all that came before it, whatever is marked for the cache. */
function bindingOf({ system, tools }, messages) {
  const unbound = (name, value) => (name === "cache_control" ? undefined : value);
  return hashOf(JSON.stringify([system, tools, messages], unbound));
}

function checkAnthropicImages(blocks) {
  const images = blocks.filter(({ type }) => type === "image").map(({ source }) => Buffer.from(source.data, "base64"));
  const most = images.length > 20 ? 2000 : 8000;
  demand(images.length <= 100, "too much media");
  for (const png of images) {
    demand(png.length <= 5 * 2 ** 20, "image exceeds 5 MB maximum");
    demand(Math.max(png.readUInt32BE(16), png.readUInt32BE(20)) <= most, `image dimensions exceed ${most} pixels`);
  }
}

function checkAnthropicFormat(schema) {
  const nodes = nodesOf(schema);
  for (const node of nodes) only(node, ANTHROPIC_FORMAT_KEYWORDS);
  const optional = nodes.flatMap(({ properties = {}, required = [] }) =>
    Object.keys(properties).filter((name) => !required.includes(name)),
  );
  demand(optional.length <= 24 && nodes.filter(({ anyOf }) => anyOf).length <= 16, "Schema is too complex");
}

const strictAnthropic = {
  model: "anthropic",
  error: (message) => anthropic.error(400, "invalid_request_error", message),
  check(body, headers) {
    only(body, "model max_tokens messages system tools tool_choice thinking output_config");
    if (body.output_config?.format) checkAnthropicFormat(body.output_config.format.schema);
    for (const { name, input_schema } of body.tools ?? []) checkToolSchema(name, input_schema);
    demand(body.messages.at(-1).role === "user", "the conversation must end with a user message");
    demand(!body.thinking || body.thinking.type, "thinking.type: Field required");
    demand(JSON.stringify(body).split('"cache_control"').length <= 5, "A maximum of 4 blocks with cache_control");

    const dropsStale =
      body.thinking?.block_binding?.prefix_mismatch_behavior === "drop_block" &&
      headers["anthropic-beta"]?.includes("thinking-binding-controls");
    for (const [index, { content }] of body.messages.entries()) {
      for (const { thinking, signature } of content.filter(({ type }) => type === "thinking")) {
        const [words, binding] = signature.split(" ");
        demand(words === hashOf(thinking), "Invalid `signature` in `thinking` block");
        const isBound = binding === bindingOf(body, body.messages.slice(0, index));
        demand(isBound || dropsStale, "The block is bound to a different conversation");
      }
    }
    const outer = body.messages.flatMap(({ content }) => content);
    const blocks = [...outer, ...outer.flatMap(({ content }) => (Array.isArray(content) ? content : []))];
    for (const { type, text } of blocks) demand(type !== "text" || text.trim(), "text blocks must be non-empty");
    checkAnthropicImages(blocks);
    checkPairs(
      blocks.filter(({ type }) => type === "tool_use").map(({ id }) => id),
      blocks.flatMap(({ tool_use_id }) => tool_use_id ?? []),
    );
  },
  reply: ({ text, calls }, body) =>
    anthropic.reply([
      { type: "thinking", thinking: "Hm.", signature: `${hashOf("Hm.")} ${bindingOf(body, body.messages)}` },
      ...(text ? [{ type: "text", text }] : []),
      ...calls.map((call) => ({ ...call, type: "tool_use" })),
    ]),
};

const OPENAI_FORMATS = [undefined, ..."date-time time date duration email hostname ipv4 ipv6 uuid".split(" ")];

function checkOpenAiSchema({ name, strict }, schema) {
  checkToolSchema(name, schema);
  for (const node of nodesOf(schema)) {
    demand(!node.allOf && !/\(\?<?[=!]/.test(node.pattern), "Invalid schema: allOf and lookaround are not permitted");
    demand(OPENAI_FORMATS.includes(node.format), `Invalid schema: '${node.format}' is not a valid format`);
    demand(node.type !== "array" || node.items, "Invalid schema: array schema missing items");
    const isClosed =
      node.additionalProperties === false && node.required.length === Object.keys(node.properties).length;
    demand(strict === false || node.type !== "object" || isClosed, "Invalid schema: every property must be required");
  }
}

const strictOpenAi = {
  model: "openai",
  error: (message) => openai.error(400, "invalid_value", message),
  check(body) {
    only(body, "model input max_output_tokens tools tool_choice text reasoning store include");
    demand(body.max_output_tokens >= 16, "max_output_tokens is below its minimum");
    if (body.text?.format) checkOpenAiSchema(body.text.format, body.text.format.schema);
    for (const tool of body.tools ?? []) checkOpenAiSchema(tool, tool.parameters);
    const items = (wanted) => body.input.filter(({ type }) => type === wanted);
    demand(items("item_reference").length === 0, "Items are not persisted when `store` is set to false");
    for (const item of items("reasoning")) demand(item.encrypted_content === "sealed", "invalid encrypted content");
    const ids = (type) => items(type).map(({ call_id }) => call_id);
    checkPairs(ids("function_call"), ids("function_call_output"));
  },
  reply: ({ text, calls }) =>
    openai.reply([
      { type: "reasoning", id: "rs_1", encrypted_content: "sealed", summary: [] },
      ...(text ? [openai.message(text)] : []),
      ...calls.map(({ id, name, input }) => ({
        type: "function_call",
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: JSON.stringify(input),
      })),
    ]),
};

/** What llama.cpp, which Ollama builds on, cannot turn into a grammar. */
function checkGrammar(schema) {
  for (const { maxLength = 0, maxItems = 0, pattern = "^$" } of nodesOf(schema)) {
    const isPlain = /^\^.*\$$/.test(pattern) && !/\(\?|\\[dswS/]/.test(pattern);
    demand(isPlain && Math.max(maxLength, maxItems) < 2000, "Failed to initialize samplers: failed to parse grammar");
  }
}

const strictOllama = {
  model: "ollama:small",
  error: (error) => [400, { error }],
  check(body) {
    only(body, "model messages tools format stream truncate shift options");
    if (body.format) checkGrammar(body.format);
    for (const message of body.messages) {
      only(message, "role content thinking images tool_calls tool_name");
      z.string().parse(message.content);
      for (const call of message.tool_calls ?? []) z.looseObject({}).parse(call.function.arguments);
      // The real server takes this in silence, and its model loses the thread.
      demand(!message.tool_calls?.length || message.thinking === "Hm.", "the thought before a call is missing");
    }
  },
  reply: ({ text, calls }) =>
    ollama.reply({
      content: text,
      thinking: "Hm.",
      tool_calls: calls.map(({ name, input }) => ({ function: { name, arguments: input } })),
    }),
};

/** A chat completions server that gives `thought` with each reply, and wants exactly that back with each call. */
function strictCompatible(thought, checkSchema = (_) => {}) {
  return {
    model: "compatible:m",
    error: (message) => openai.error(400, "invalid_request_error", message),
    check(body) {
      only(body, "model messages max_tokens tools tool_choice response_format");
      if (body.response_format) checkSchema(body.response_format.json_schema.schema);
      for (const { function: tool } of body.tools ?? []) {
        checkToolSchema(tool.name, tool.parameters);
        checkSchema(tool.parameters);
      }
      for (const { role, content, tool_calls, tool_call_id, ...rest } of body.messages) {
        only(rest, Object.keys(thought).join(" "));
        demand(!tool_calls || hashOf(rest) === hashOf(thought), "the thought before a call must be passed back");
        demand(role !== "tool" || typeof content === "string", "a tool's result takes only text");
      }
      checkPairs(
        body.messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id)),
        body.messages.flatMap(({ tool_call_id }) => tool_call_id ?? []),
      );
    },
    reply({ text, calls }) {
      const tool_calls = calls.map(({ id, name, input }) => ({
        id,
        type: "function",
        function: { name, arguments: JSON.stringify(input) },
      }));
      return [200, { choices: [{ message: { content: text, tool_calls, ...thought }, finish_reason: "stop" }] }];
    },
  };
}

export const STRICT_PROVIDERS = {
  Gemini: strictGemini,
  Anthropic: strictAnthropic,
  OpenAI: strictOpenAi,
  Ollama: strictOllama,
  "llama.cpp": strictCompatible({ reasoning_content: "Hm." }, checkGrammar),
  "Groq and Cerebras": strictCompatible({ reasoning: "Hm." }),
  OpenRouter: strictCompatible({ reasoning: "Hm.", reasoning_details: [{ type: "reasoning.encrypted", data: "abc" }] }),
};

/** Serves a provider, whose model says what `answer` gives: {text, calls: [{id, name, input}]}. */
export async function startStrict(provider, answer) {
  const refusals: string[] = [];
  const bodies = [];
  function replyTo(body, headers) {
    try {
      provider.check(body, headers);
    } catch (error) {
      refusals.push(error.message);
      return provider.error(error.message);
    }
    return provider.reply({ text: "", calls: [], ...answer(bodies.push(body)) }, body);
  }
  const { url } = await startServer(async (request, response) => {
    const [status, body] = replyTo(await json(request), request.headers);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  const keys = { GEMINI_API_KEY: KEY, ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: KEY };
  return { refusals, bodies, env: { ...keys, CONDUCTOR_MODEL: provider.model, CONDUCTOR_MODEL_URL: url } };
}
