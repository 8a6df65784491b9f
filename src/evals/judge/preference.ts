import { z } from "zod";
import { asData } from "../../agents/guard.ts";
import type { Run } from "../../engine/types.ts";
import type { Models } from "../../models/types.ts";
import { paragraphs } from "../../text.ts";
import type { Sample } from "../types.ts";
import { askJudge } from "./ask.ts";

const SYSTEM = `Someone asked for a report on a topic and got two. Say which would serve them better. Weigh, in this order: it answers what was asked; it covers the sides that matter, with specifics; it is honest about limits and disagreement; it is well ordered, without repetition or padding. Citations were removed from both, and are checked elsewhere. Neither length nor position is a merit.

why: the deciding difference, in at most 20 words.
better: "A", "B", or "tie" if a reader would not care which.`;

const schema = z.object({ why: z.string(), better: z.enum(["A", "B", "tie"]) });
const FOR_FIRST = { A: 1, tie: 0.5, B: 0 };

/** From 0 to 1, how far `text` is preferred. Both orders are asked, so a judge that favours a position gives a tie. */
export async function preference(
  run: Run,
  judge: Models,
  { topic, text, rival }: { topic: string; text: string; rival: string },
): Promise<Pick<Sample, "value" | "note">> {
  if (text === rival) return { value: 0.5, note: "The two reports are the same." };
  const ask = (a: string, b: string) => {
    const prompt = paragraphs(asData("topic", topic), asData("report A", a), asData("report B", b));
    return askJudge(run, judge, { name: "preference", system: SYSTEM, prompt, schema });
  };
  const [first, second] = await Promise.all([ask(text, rival), ask(rival, text)]);
  if (!first || !second) return { value: null };
  const value = (FOR_FIRST[first.better] + 1 - FOR_FIRST[second.better]) / 2;
  return { value, note: `${topic}\nShown as A: ${first.why}\nShown as B: ${second.why}` };
}
