// A model's request as a host reads it: a brief, then each call's result, in pages that no client cuts.
import { type ModelRequest, partsOf, sentParts } from "../../models/request.ts";
import type { ChatMessage, ContentPart } from "../../models/types.ts";
import { paragraphs } from "../../text.ts";
import { lengthNotice, wordsAsked } from "./length.ts";
import { type OpenedTask, PROSE, type TaskPage } from "./types.ts";

/** As JSON. Claude Code cuts a command's output at 30,000 characters, and Codex a tool's at about 40,000 bytes. */
const PAGE_BYTES = 24_000;
const PAGE_IMAGES = 4;

export const MORE = {
  name: "more",
  description: "Gives the next page of a long brief or result, or waits again for a call that is still running.",
  input_schema: { type: "object", properties: {} },
};

const HOW_TO_WORK =
  "This is a task of Conductor's. Work only from this brief and the task's own tools: open no file, page or shell of " +
  "your own for it. Hand your result to `finish`, in the form of `result_schema`. If it is refused, mend it and " +
  "finish again. Where the brief counts turns, a turn is a few calls.";

export function toolsOf({ tools = [], format }: ModelRequest): Pick<OpenedTask, "tools" | "result_schema"> {
  const own = tools.filter(({ name }) => name !== "finish");
  return {
    tools: [...own.map(({ schema, ...tool }) => ({ ...tool, input_schema: schema })), MORE],
    result_schema: tools.find(({ name }) => name === "finish")?.schema ?? format?.schema ?? PROSE,
  };
}

/** In place of the instructions, for a worker that has just followed them. */
export function sameInstructions({ id, agent }: { id: string; agent: string }): string {
  return (
    `Agent: ${agent}\n\nThe instructions are those of your last task, and hold in full. If you no longer have them, ` +
    `open ${id} for the whole brief.`
  );
}

/** A worker that takes a task over reads the calls so far too: tools remember what they have shown and changed. */
export function briefOf(request: ModelRequest, instructions = paragraphs(HOW_TO_WORK, request.system)): ContentPart[] {
  const [task, ...since] = request.messages;
  const words = wordsAsked(request);
  const takeover = "## Already done\n\nAnother worker began this task. Its calls and their results follow, and stand.";
  return [
    ...partsOf(paragraphs(words !== undefined && lengthNotice(words), instructions)),
    ...(task ? sentParts(task) : []),
    ...(since.length > 0 ? [...partsOf(takeover), ...since.flatMap(retold)] : []),
  ];
}

function retold(message: ChatMessage): ContentPart[] {
  if (message.role !== "assistant") return sentParts(message);
  return message.parts.flatMap((part) => {
    if (part.type === "tool-call") return partsOf(`It called ${part.name} with ${JSON.stringify(part.input)}`);
    return part.type === "text" ? partsOf(`It said: ${part.text}`) : [];
  });
}

/** What the loop says to the worker's last call. A single call is only asked again when its reply was refused. */
export function replyIn({ messages, tools }: ModelRequest): { parts: ContentPart[]; failed: boolean } {
  const news = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  const hasError = news.some((message) => message.role === "tool" && message.results.some(({ isError }) => isError));
  return { parts: news.flatMap(sentParts), failed: hasError || !tools };
}

/** `beside` is whatever else the first page's reply holds. */
export function paginate(parts: ContentPart[], beside: unknown = ""): TaskPage[] {
  const images = parts.flatMap((part) =>
    part.type === "image" ? { mediaType: part.mediaType, base64: part.data } : [],
  );
  let rest = paragraphs(...parts.map((part) => part.type === "text" && part.text));
  const pages: TaskPage[] = [];
  do {
    const end = endOfPage(rest, PAGE_BYTES - (pages.length === 0 ? bytesOf(beside) : 0));
    pages.push({ text: rest.slice(0, end), images: images.splice(0, PAGE_IMAGES) });
    rest = rest.slice(end);
  } while (rest || images.length > 0);
  return pages.map((page, index) => {
    const notice = `[Page ${index + 1} of ${pages.length}. Call the tool \`more\` for the next.]`;
    return index + 1 < pages.length ? { ...page, text: `${page.text}\n${notice}` } : page;
  });
}

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** After a whole line, unless that would leave the page half empty. Never inside a character. */
function endOfPage(text: string, bytes: number): number {
  let [end, used] = [0, 0];
  for (const character of text) {
    used += bytesOf(character) - 2;
    if (used > bytes) {
      const lineEnd = text.lastIndexOf("\n", end - 1) + 1;
      return lineEnd > end / 2 ? Math.min(lineEnd, end) : end;
    }
    end += character.length;
  }
  return end;
}
