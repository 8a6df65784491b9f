import { CallFailure, withRetries } from "../engine/retry.ts";
import type { Run } from "../engine/types.ts";
import { commandHint } from "../package.ts";
import { plural } from "../text.ts";
import { grantedOutput, reservation } from "./allowance.ts";
import { REROUTED } from "./catalog.ts";
import { adaptTo, type Dialect, imagesIn, refusesTools } from "./dialect.ts";
import { type Endpoint, priceWarning } from "./endpoint.ts";
import { ModelFailure } from "./failures.ts";
import { holdOff, inTurn } from "./limiter.ts";
import { costOf } from "./prices.ts";
import { type ModelRequest, modelStep } from "./request.ts";
import { type Completion, send } from "./send.ts";
import { inputLimitOf, LEAST_OUTPUT_TOKENS, measurePrompt, type PromptSize, THINKING_TOKENS } from "./tokens.ts";
import type { TextListener, Unusable } from "./types.ts";

/** `retriesFor` is the real bound for each kind of failure. */
const RETRY_POLICY = { attempts: 120, firstDelayMs: 500 };

interface Call {
  run: Run;
  endpoint: Endpoint;
  request: ModelRequest;
  size: PromptSize;
  onText?: TextListener;
  /** The kind of each failure so far. */
  failures: string[];
}

/** One journaled call: wait for a turn, reserve, send, settle, and try again where that can help. */
export function callModel(parent: Run, key: string, endpoint: Endpoint, request: ModelRequest, onText?: TextListener) {
  const work = async (run: Run): Promise<Completion | Unusable> => {
    const call: Call = { run, endpoint, request, size: measurePrompt(request), onText, failures: [] };
    const result = await withRetries(run, RETRY_POLICY, () => inTurn(run, endpoint, () => attempt(call))).catch(
      (error) => {
        if (error instanceof Unanswerable) return error.reply;
        throw error;
      },
    );
    for (const warning of warningsFor(call)) run.warn(warning);
    return result;
  };
  return modelStep(parent, key, request, work);
}

/** A refusal that the workflow can carry on from. It passes through the engine so that its reservation is returned. */
class Unanswerable extends CallFailure {
  constructor(readonly reply: Unusable) {
    super(reply.detail, { unbilled: true });
  }
}

async function attempt(call: Call): Promise<Completion> {
  const { run, request, size } = call;
  const { name, price } = call.endpoint;
  // Parallel calls change the dialect, and a refusal must be read against the one that was sent.
  const dialect = { ...call.endpoint.dialect };
  const room = dialect.window - size.estimate;
  if (room < Math.min(request.maxOutputTokens, LEAST_OUTPUT_TOKENS, dialect.window / 4)) {
    const detail = `A prompt of about ${size.estimate} tokens is too large for ${name}, which takes ${dialect.window}.`;
    throw new Unanswerable({ ok: false, reason: "too-large", detail, inputLimit: inputLimitOf(dialect.window) });
  }
  // Some servers refuse a prompt and an output limit that together pass the window, and `room` is only an estimate.
  const safeRoom = Math.max(dialect.window - size.ceiling, Math.min(room, Math.floor(dialect.window / 3)));
  const wanted = Math.min(
    request.maxOutputTokens + spareTokens(request, dialect),
    safeRoom,
    dialect.maxOutputTokens ?? safeRoom,
  );
  // Prose that stops early is still of use. Half an object or a tool call is not.
  const needed = request.format || request.tools ? Math.floor(request.maxOutputTokens / 4) : 0;
  const least = Math.min(wanted, Math.max(LEAST_OUTPUT_TOKENS, needed));

  const reply = await run.charge(reservation(price, size.ceiling, wanted, least), async (grant) => {
    const outputLimit = grantedOutput(price, size.ceiling, wanted, grant);
    const onText = dialect.noStream ? undefined : call.onText;
    const options = { outputLimit, promptTokens: size.estimate, signal: grant.signal, onText };
    const { completion, tokens } = await send({ ...call.endpoint, dialect }, request, options).catch(async (error) => {
      throw error instanceof ModelFailure ? await respondTo(error, call, dialect, outputLimit) : error;
    });
    const cost_usd = price ? costOf(price, tokens) : null;
    const usage = { model_calls: 1, input_tokens: tokens.input, output_tokens: tokens.output, cost_usd };
    return { value: completion, usage, cutOff: completion.finish === "cut-off" || tokens.output >= outputLimit };
  });
  if (dialect.thinks || !reply.thought) return reply;
  call.endpoint.dialect.thinks = true;
  return reply.finish === "cut-off" ? attempt(call) : reply;
}

/** Room beyond what the caller expects: for thinking, or for JSON that is laid out at length. */
function spareTokens({ format }: ModelRequest, { thinks }: Dialect): number {
  if (thinks) return THINKING_TOKENS;
  return format ? LEAST_OUTPUT_TOKENS : 0;
}

/** Tells the engine what to do about a failure: try again, hand back a value, or end the run. */
async function respondTo(failure: ModelFailure, call: Call, used: Dialect, outputLimit: number): Promise<CallFailure> {
  const { run, endpoint, request, size, failures } = call;
  const { why, message, facts } = failure;
  const adjusted = new CallFailure(`Adjusted the request to suit ${endpoint.name} (${facts.said}).`, {
    retry: true,
    retryAfterMs: 0,
    unbilled: facts.unbilled,
  });

  if (why.kind === "blocked") return new Unanswerable({ ok: false, reason: "blocked", detail: message });
  if (why.kind === "malformed") return new Unanswerable({ ok: false, reason: "invalid", detail: message });
  if (why.kind === "too-large") {
    const { limit } = why;
    if (limit && limit < endpoint.dialect.window) endpoint.dialect.window = limit;
    // Many servers count the output limit too, so a smaller one may be all that it takes.
    if (limit && limit < used.window && size.estimate <= inputLimitOf(limit)) return adjusted;
    const inputLimit = limit && Math.min(inputLimitOf(limit), Math.floor(size.estimate * 0.75));
    return new Unanswerable({ ok: false, reason: "too-large", detail: message, inputLimit });
  }
  // Servers and proxies refuse or break a stream in too many ways to tell apart, and a whole reply does as well.
  if (call.onText && !used.noStream && ["rejected", "unknown-model", "outage"].includes(why.kind)) {
    endpoint.dialect.noStream = true;
    if (why.kind !== "outage") return adjusted;
  }
  const change = adaptTo(failure, used, request, outputLimit);
  if (change) {
    Object.assign(endpoint.dialect, change);
    return adjusted;
  }

  if (request.tools && refusesTools(facts.said)) {
    return new Unanswerable({
      ok: false,
      reason: "no-tools",
      detail: `${endpoint.name} cannot call tools (${facts.said}).`,
    });
  }

  if (why.kind === "daily-quota") {
    const resume = commandHint(`resume ${run.id}`);
    return new CallFailure(`${message} Continue then with "${resume}", or now by adding --model.`, { unbilled: true });
  }
  // A server that is over its limit can name a delay of zero, and would refuse every retry made at once.
  const retryAfterMs = why.kind === "outage" ? facts.retryAfterMs : facts.retryAfterMs || undefined;
  if (why.kind === "rate-limit") await holdOff(endpoint, retryAfterMs ?? RETRY_POLICY.firstDelayMs);
  failures.push(why.kind);
  const retry = failures.filter((kind) => kind === why.kind).length <= retriesFor(why.kind, endpoint);
  return new CallFailure(message, { retry, retryAfterMs, unbilled: facts.unbilled });
}

function retriesFor(kind: string, { retries }: Endpoint): number {
  if (kind === "rate-limit") return 20;
  // A spell of high demand lasts minutes, and these retries span about five.
  if (kind === "overloaded") return retries ?? 15;
  if (kind === "outage") return retries ?? 5;
  // A call that timed out may have been billed, so it is repeated least.
  return Math.min(retries ?? Infinity, { unreachable: 3, timeout: 1 }[kind] ?? 0);
}

function* warningsFor({ endpoint, request }: Call): Generator<string> {
  const { name, dialect } = endpoint;
  const aboutPrice = priceWarning(endpoint);
  if (aboutPrice) yield aboutPrice;
  if (REROUTED[name]) yield `${name} is retired. Its provider answers with ${REROUTED[name]}, at that model's price.`;
  const { mostImages = Infinity } = dialect;
  if (imagesIn(request).length <= mostImages) return;
  yield mostImages === 0
    ? `${name} cannot see images, so it worked without them.`
    : `${name} takes ${plural(mostImages, "image")} at a time, so it was shown only the newest.`;
}
