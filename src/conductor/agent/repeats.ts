import { hashOf } from "../../engine/store/hash.ts";
import type { ToolCall, ToolResult } from "../../models/types.ts";
import { textOf } from "./conversation.ts";

const TURNS_BEFORE_WARNING = 2;
const TURNS_BEFORE_STOP = 5;

/** Notices an agent whose turns bring nothing new, whether its calls succeed or fail, alone or in a cycle. */
export class RepeatWatch {
  private readonly seen = new Set<string>();
  private idleTurns = 0;

  /** `tree` tells a test run after an edit from the same run before it. */
  see(calls: ToolCall[], results: ToolResult[], tree: string): "moving" | "circling" | "stuck" {
    const known = this.seen.size;
    for (const [index, { name, input }] of calls.entries()) {
      const output = withoutTimings(textOf(results[index]?.content ?? ""));
      // A result that meets the same objection is nothing new, however it is reworded.
      this.seen.add(hashOf([name, name === "finish" || input, output, tree]));
    }
    this.idleTurns = this.seen.size > known ? 0 : this.idleTurns + 1;
    if (this.idleTurns >= TURNS_BEFORE_STOP) return "stuck";
    return this.idleTurns >= TURNS_BEFORE_WARNING ? "circling" : "moving";
  }
}

function withoutTimings(text: string): string {
  return text.replace(/\b\d{1,9}(?:[.:]\d{1,9}){1,3}|\b\d{1,9} ?m?s\b/g, "");
}
