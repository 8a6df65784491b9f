import type { Run } from "../engine/types.ts";
import { UsageError } from "../errors.ts";
import type { Settings } from "../settings.ts";
import { callModel } from "./call.ts";
import { isHost, type ModelChoice, modelRefusal } from "./choice.ts";
import { resolveEndpoint } from "./endpoint.ts";
import { askUntilUsable, readObject, readText, readTurn } from "./replies.ts";
import type { ModelRequest } from "./request.ts";
import { portableSchemaOf, portableTool } from "./schema.ts";
import type { Completion } from "./send.ts";
import { DEFAULT_OUTPUT_TOKENS, estimateTokens, inputLimitOf } from "./tokens.ts";
import type { Models, TextListener, TextRequest, Unusable } from "./types.ts";

export type * from "./types.ts";

/** A turn may write a whole file. */
const TURN_OUTPUT_TOKENS = 16_384;

export function openModels(choice: ModelChoice, settings: Settings): Models {
  const refusal = isHost(choice)
    ? "This needs a model that Conductor can call, not a host."
    : modelRefusal(choice, settings);
  if (refusal) throw new UsageError(refusal);
  const main = resolveEndpoint(choice, "main", settings);
  const endpoints = {
    main,
    fast: choice.fastModel === choice.model ? main : resolveEndpoint(choice, "fast", settings),
  };
  const inputLimit = inputLimitOf(Math.min(main.dialect.window, endpoints.fast.dialect.window));
  return modelsCalling(inputLimit, (run, key, request, onText) =>
    callModel(run, key, endpoints[request.tier], request, onText),
  );
}

/** Builds the requests and reads the replies. `call` gets one reply, as a step. */
export function modelsCalling(
  inputLimit: number,
  call: (run: Run, key: string, request: ModelRequest, onText?: TextListener) => Promise<Completion | Unusable>,
): Models {
  const callIn = (run: Run, onText?: TextListener) => (key: string, request: ModelRequest) =>
    call(run, key, request, onText);

  return {
    text: (run, key, request) => askUntilUsable(callIn(run, request.onText), key, singlePrompt(request), readText),

    object(run, key, { schema, name = "reply", ...rest }) {
      const request = { ...singlePrompt(rest), format: { name, schema: portableSchemaOf(schema) } };
      return askUntilUsable(callIn(run, rest.onText), key, request, (completion) => readObject(completion, schema));
    },

    async turn(run, key, { tier = "main", maxOutputTokens = TURN_OUTPUT_TOKENS, system, messages, tools }) {
      const request = { tier, maxOutputTokens, system, messages, tools: tools.map(portableTool) };
      return readTurn(await callIn(run)(key, request), tools);
    },

    inputLimit,
    estimateTokens,
  };
}

function singlePrompt({ tier = "main", maxOutputTokens = DEFAULT_OUTPUT_TOKENS, ...text }: TextRequest): ModelRequest {
  return { tier, maxOutputTokens, system: text.system, messages: [{ role: "user", content: text.prompt }] };
}
