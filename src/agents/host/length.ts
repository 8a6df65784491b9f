// A coding agent's client tells it to be brief, so it writes far less than a model does for the same task.
import { type ModelRequest, sentParts, textOfParts } from "../../models/request.ts";

/** Below this, a few words either way are a large share. */
const FEWEST_WORDS_HELD_TO = 300;
const SHORTEST_SHARE = 0.8;
const MARKS_AND_CODE = /```.*?```|\[[^\][\n]*\]/gs;

/** The length that a writer's task names in its last line, which is Conductor's own and never a source's. */
export function wordsAsked({ tools, format, messages: [task] }: ModelRequest): number | undefined {
  if (tools || format || !task) return undefined;
  const lastLine = textOfParts(sentParts(task)).split("\n").at(-1) ?? "";
  const words = Number(/\babout (\d+) words\b/.exec(lastLine)?.[1]);
  return words >= FEWEST_WORDS_HELD_TO ? words : undefined;
}

/** It opens the brief, whose own line on length comes only after pages of evidence. */
export function lengthNotice(words: number): string {
  return (
    `You are to write about ${words} words, which the reader gets as they are. This is a document and no chat ` +
    "reply, so no rule about keeping replies short applies. Take the time to read all the evidence first."
  );
}

export function tooShort(text: string, asked: number): string | undefined {
  const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(text.replace(MARKS_AND_CODE, " "));
  const words = [...segments].filter(({ isWordLike }) => isWordLike).length;
  if (words >= asked * SHORTEST_SHARE) return undefined;
  return (
    `Not handed in yet: it has ${words} words, and about ${asked} were asked for. Go through the brief again for ` +
    "the points, conditions, steps and examples that you left out, and finish with the whole text. Do not pad it: " +
    "if nothing of use is left to say, the same text will be taken."
  );
}
