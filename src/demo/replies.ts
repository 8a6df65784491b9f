// A model that plays replies from files. The format is described at the top of examples/demo/replies.yaml.
import { readFileSync } from "node:fs";
import type { LanguageModelV3, LanguageModelV3CallOptions, LanguageModelV3Content } from "@ai-sdk/provider";
import { parse } from "yaml";
import { z } from "zod";
import { messageOf, UsageError } from "../errors.ts";

const when = z
  .string()
  .transform((pattern) => new RegExp(pattern, "g"))
  .optional();
const Turn = z.array(z.record(z.string(), z.unknown()));
const Scene = z.union([
  z.strictObject({ when, turns: z.array(Turn).min(1) }),
  z.strictObject({ when, finish: z.unknown() }).transform(({ when, finish }) => ({ when, turns: [[{ finish }]] })),
]);
const Replies = z.record(z.string(), z.array(Scene));
type Replies = z.infer<typeof Replies>;

const NO_USAGE = {
  inputTokens: { total: undefined, noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
  outputTokens: { total: undefined, text: undefined, reasoning: undefined },
};

/** An agent in a later file replaces the same one in an earlier file. */
export function recordedModel(files: string[]): LanguageModelV3 {
  const replies: Replies = Object.assign({}, ...files.map(readReplies));
  return {
    specificationVersion: "v3",
    provider: "demo",
    modelId: "recorded-replies",
    supportedUrls: {},
    async doGenerate(request) {
      const finishReason = { unified: "stop", raw: undefined } as const;
      return { content: replyTo(request, replies), finishReason, usage: NO_USAGE, warnings: [] };
    },
    doStream: () => Promise.reject(new Error("Recorded replies are not streamed.")),
  };
}

function readReplies(file: string): Replies {
  try {
    return Replies.parse(parse(readFileSync(file, "utf8"), { merge: true }) ?? {});
  } catch (error) {
    throw new UsageError(
      `Cannot read ${file}: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}`,
    );
  }
}

/** The reply depends only on the request, so agents that work at the same time each get their own. */
function replyTo({ prompt, tools }: LanguageModelV3CallOptions, replies: Replies): LanguageModelV3Content[] {
  const [system = "", task = ""] = prompt.map(({ content }) =>
    typeof content === "string" ? content : content.map((part) => ("text" in part ? part.text : "")).join("\n"),
  );
  const [, team, specialist] = /^Agent: ([^/\s]+)\/(\S+)/.exec(system) ?? [];
  const scenes = replies[`${team}/${specialist}`] ?? replies[`${team}/*`];
  const scene = scenes?.find((each) => !each.when || task.search(each.when) >= 0);
  if (!scene) throw new Error(`No reply is recorded for ${team}/${specialist}. Add one to replies.yaml.`);

  const captured = scene.when ? [...task.matchAll(scene.when)].map(([, group = ""]) => group) : [];
  const turn = prompt.filter(({ role }) => role === "assistant").length;
  const calls = (scene.turns[turn] ?? scene.turns.at(-1) ?? []).flatMap((call) => Object.entries(call));
  return calls.map(([toolName, value], index) => {
    const input = JSON.stringify(value ?? {}, (_, part) => (Array.isArray(part) ? repeatFor(captured, part) : part));
    if (!tools) return { type: "text", text: input };
    return { type: "tool-call", toolCallId: `call-${turn}-${index}`, toolName, input };
  });
}

/** Some ids are known only at run time, such as those of the findings that this machine's scanners make. */
function repeatFor(captured: string[], list: unknown[]): unknown[] {
  return list.flatMap((item) => {
    const [field] = Object.entries(item ?? {}).find(([, value]) => value === "EACH_MATCH") ?? [];
    return field ? captured.map((text) => ({ ...(item as object), [field]: text })) : [item];
  });
}
