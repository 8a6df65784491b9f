import type { AssistantMessage, ChatMessage, MessageContent, ToolResult } from "../models/types.ts";
import { trimMiddle } from "./guard.ts";
import type { Image } from "./types.ts";

const TOKENS_PER_IMAGE = 1600;
const TOKENS_FOR_TOOL_SCHEMAS = 2000;
/** Making room changes the prefix and so empties the provider's cache. Making a lot at once keeps that rare. */
const SHARE_AFTER_MAKING_ROOM = 0.6;
const FORGOTTEN = "[This output was removed to save room. Call the tool again if you need it.]";

/** A reply with its tool results, or a reminder. They are dropped whole, since providers refuse half a pair. */
interface Exchange {
  messages: ChatMessage[];
  tokens: number;
}

/** An agent's messages, kept within its window. It only ever appends, until it must make room. */
export class Conversation {
  private exchanges: Exchange[] = [];
  private dropped = false;
  private opening: Exchange;

  constructor(
    private readonly task: MessageContent,
    private window: number,
    system: string,
    private readonly estimate: (text: string) => number,
  ) {
    this.window = Math.max(window / 2, window - estimate(system) - TOKENS_FOR_TOOL_SCHEMAS);
    this.opening = this.open();
  }

  add(reply: AssistantMessage, results: ToolResult[]): void {
    this.exchanges.push(this.measure(results.length > 0 ? [reply, { role: "tool", results }] : [reply]));
  }

  remind(text: string): void {
    this.exchanges.push(this.measure([{ role: "user", content: text }]));
  }

  /** The provider refused the prompt, so the window is smaller than it was thought to be. */
  narrow(): void {
    this.window = Math.min(this.window, this.tokens()) * SHARE_AFTER_MAKING_ROOM;
    this.opening = this.open();
  }

  fitted(): ChatMessage[] {
    if (this.tokens() > this.window) this.makeRoom();
    return [this.opening, ...this.exchanges].flatMap(({ messages }) => messages);
  }

  /** Old outputs go first, then old turns. The task and the newest turn stay, cut if they must be. */
  private makeRoom(): void {
    const newest = this.exchanges.findLastIndex(({ messages }) => messages[0]?.role === "assistant");
    const kept = this.exchanges.splice(Math.max(0, newest));
    let excess = this.tokens() + sum(kept) - this.window * SHARE_AFTER_MAKING_ROOM;
    const older = this.exchanges.map((exchange) => {
      if (excess <= 0) return exchange;
      const lighter = this.withOutputs(exchange, () => FORGOTTEN);
      excess -= exchange.tokens - lighter.tokens;
      return lighter;
    });
    while (excess > 0 && older.length > 0) {
      excess -= older.shift()?.tokens ?? 0;
      this.dropped = true;
    }
    this.opening = this.open();
    const share = (this.window - this.opening.tokens - sum(older)) / sum(kept);
    const cut = (content: MessageContent) => trimMiddle(textOf(content), textOf(content).length * share * 0.8);
    this.exchanges = [...older, ...(share < 1 ? kept.map((exchange) => this.withOutputs(exchange, cut)) : kept)];
  }

  private open(): Exchange {
    const task = textOf(this.task);
    const share = (this.window * SHARE_AFTER_MAKING_ROOM) / this.estimate(task);
    const notice = this.dropped ? "\n\n[Your earliest turns were removed to save room. Their effects remain.]" : "";
    const text = trimMiddle(task, task.length * share) + notice;
    const content: MessageContent =
      typeof this.task === "string" ? text : [{ type: "text", text }, ...this.task.filter(isImage)];
    return this.measure([{ role: "user", content }]);
  }

  private withOutputs({ messages }: Exchange, replace: (content: MessageContent) => string): Exchange {
    const shorten = (result: ToolResult): ToolResult =>
      typeof result.content === "string" && result.content.length <= FORGOTTEN.length
        ? result
        : { ...result, content: replace(result.content) };
    return this.measure(
      messages.map((message) =>
        message.role === "tool" ? { ...message, results: message.results.map(shorten) } : message,
      ),
    );
  }

  private measure(messages: ChatMessage[]): Exchange {
    const contents = messages.flatMap((message): MessageContent[] => {
      if (message.role === "assistant") return [JSON.stringify(message.parts)];
      return message.role === "tool" ? message.results.map(({ content }) => content) : [message.content];
    });
    const images = contents.flatMap((content) => (typeof content === "string" ? [] : content)).filter(isImage).length;
    return { messages, tokens: this.estimate(contents.map(textOf).join("\n")) + images * TOKENS_PER_IMAGE };
  }

  private tokens(): number {
    return this.opening.tokens + sum(this.exchanges);
  }
}

const sum = (exchanges: Exchange[]): number => exchanges.reduce((total, { tokens }) => total + tokens, 0);
const isImage = ({ type }: { type: string }): boolean => type === "image";

export function textOf(content: MessageContent): string {
  return typeof content === "string" ? content : content.map((part) => ("text" in part ? part.text : "")).join("");
}

export function withImages(text: string, images: Image[] = []): MessageContent {
  if (images.length === 0) return text;
  const parts = images.map(({ mediaType, base64 }) => ({ type: "image" as const, mediaType, data: base64 }));
  return [{ type: "text", text }, ...parts];
}
