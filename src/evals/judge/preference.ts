import { z } from "zod";
import { asData } from "../../agents/guard.ts";
import type { Run } from "../../engine/types.ts";
import { paragraphs } from "../../text.ts";
import type { Sample } from "../types.ts";
import { askJudge, type Judge } from "./ask.ts";

const schema = z.object({ why: z.string(), better: z.enum(["A", "B", "tie"]) });
const FOR_FIRST = { A: 1, tie: 0.5, B: 0 };

/** From 0 to 1, how far `text` is preferred. Both orders are asked, so a judge that favours a position gives a tie. */
export async function preference(
  run: Run,
  judge: Judge,
  { topic, text, rival }: { topic: string; text: string; rival: string },
  name: "preference" | "cited-preference" = "preference",
): Promise<Pick<Sample, "value" | "note">> {
  if (text === rival) return { value: 0.5, note: "The two reports are the same." };
  const ask = (a: string, b: string) => {
    const task = paragraphs(asData("topic", topic), asData("report A", a), asData("report B", b));
    return askJudge(run, judge, { name, task, result: schema });
  };
  const [first, second] = await Promise.all([ask(text, rival), ask(rival, text)]);
  if (!first || !second) return { value: null };
  const value = (FOR_FIRST[first.better] + 1 - FOR_FIRST[second.better]) / 2;
  return {
    value,
    note: `${topic}\nShown as A, the judge chose ${first.better}: ${first.why}\nShown as B, the judge chose ${second.better}: ${second.why}`,
  };
}
