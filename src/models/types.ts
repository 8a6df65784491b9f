import type { ZodType } from "zod";
import type { Run } from "../engine/types.ts";

/**
 * The models of one run. Each call is a journaled, budgeted and retried step under `key`.
 * A reply that a workflow can carry on from is a value. A bad key, a spent quota or a lasting outage throws.
 */
export interface Models {
  text(run: Run, key: string, request: TextRequest): Promise<ModelReply<string>>;
  /** Needs no tool calling. An unusable reply is asked for again, at most twice, each time as a step of its own. */
  object<T>(run: Run, key: string, request: ObjectRequest<T>): Promise<ModelReply<T>>;
  /** One turn of a tool loop. Append `value.message` to the conversation unchanged, then a `tool` message. */
  turn(run: Run, key: string, request: TurnRequest): Promise<ModelReply<Turn>>;

  /** Tokens of prompt that fit both tiers' windows beside a reply. A resume can change it: read it inside a step. */
  readonly inputLimit: number;
  /** How many replies an agent may use for each of its turns. Default: 1. Read it inside a step too. */
  readonly repliesPerTurn?: number;
  /** A cautious guess, for fitting text into `inputLimit`. */
  estimateTokens(text: string): number;
}

/**
 * Gets a reply so far, up to its last whole line, or its last closing brace if it is JSON. It is only a preview: a retry
 * starts it again, and a replay or a model that cannot stream gives none.
 */
export type TextListener = (soFar: string) => void;

export type Tier = "main" | "fast";

interface CallOptions {
  /** Default: `main`. */
  tier?: Tier;
  /** Room for the visible reply. Default: 4,096, or 16,384 for a turn. A model that thinks gets more. */
  maxOutputTokens?: number;
}

export interface TextRequest extends CallOptions {
  system?: string;
  prompt: MessageContent;
  onText?: TextListener;
}

interface ObjectRequest<T> extends TextRequest {
  /** An object schema. */
  schema: ZodType<T>;
  /** Names the schema on the wire: letters, digits, `_` and `-`. Default: `reply`. */
  name?: string;
}

interface TurnRequest extends CallOptions {
  system?: string;
  messages: ChatMessage[];
  tools: ToolSpec[];
}

export interface ToolSpec {
  name: string;
  description: string;
  /** An object schema. It is only sent: the caller validates each call's `input`. */
  schema: ZodType;
}

export interface Turn {
  message: AssistantMessage;
  text: string;
  toolCalls: ToolCall[];
  /** The model could not see the images in the conversation. */
  blind?: boolean;
}

export interface ToolCall {
  id: string;
  name: string;
  /** The parsed arguments, or their raw text when they are not JSON. */
  input: unknown;
}

/** `truncated` marks a text that met the output limit. A cut-off object or turn is never `ok`. */
export type ModelReply<T> = { ok: true; value: T; truncated?: boolean } | Unusable;

export interface Unusable {
  ok: false;
  /** `too-large`: the prompt passes the window or the per-minute token limit, so send less under a new key. */
  reason: "too-large" | "cut-off" | "blocked" | "empty" | "invalid" | "no-tools";
  /** One sentence for a warning. */
  detail: string;
  /** With `too-large`, when the server named its limit: the tokens of prompt that should fit. */
  inputLimit?: number;
}

/** Plain JSON, so that a conversation can be journaled. */
export type ChatMessage =
  { role: "user"; content: MessageContent } | AssistantMessage | { role: "tool"; results: ToolResult[] };

export type MessageContent = string | ContentPart[];

/** An image's `data` is base64. */
export type ContentPart = { type: "text"; text: string } | { type: "image"; mediaType: string; data: string };

export interface ToolResult {
  /** The `id` and `name` of the call that this answers. */
  id: string;
  name: string;
  content: MessageContent;
  isError?: boolean;
}

export interface AssistantMessage {
  role: "assistant";
  parts: AssistantPart[];
}

/** `metadata` holds what the provider needs back unchanged, such as a thought signature. */
export type AssistantPart = ({ type: "text" | "reasoning"; text: string } | ({ type: "tool-call" } & ToolCall)) & {
  metadata?: Record<string, Record<string, unknown>>;
};
