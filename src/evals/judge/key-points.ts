import { z } from "zod";
import { asData } from "../../agents/guard.ts";
import type { Run } from "../../engine/types.ts";
import { numbered, paragraphs } from "../../text.ts";
import type { EvalCase } from "../data.ts";
import { askJudge, type Judge } from "./ask.ts";

export interface MarkedPoint {
  point: string;
  vital: boolean;
  /** 1 if it is made, 0.5 if partly, 0 if not. */
  credit: number;
  why?: string;
}

const result = z.object({
  made: z.array(z.int()),
  lost: z.array(z.object({ n: z.int(), partly: z.boolean(), why: z.string() })),
  gaps: z.array(z.string()),
});

/** One request marks the points and lists the report's gaps. A point that the judge passes over is not made. */
export async function markKeyPoints(run: Run, judge: Judge, { topic, points }: EvalCase<"topics">, report: string) {
  const key = numbered(points.map(({ point }) => point));
  const task = paragraphs(asData("request", topic), asData("report", report), asData("key points", key));
  const verdict = await askJudge(run, judge, { name: "key-points", task, result });
  if (!verdict) return undefined;
  const marked = points.map((point, index): MarkedPoint => {
    const lost = verdict.lost.find(({ n }) => n === index + 1);
    if (lost) return { ...point, credit: lost.partly ? 0.5 : 0, why: lost.why };
    return verdict.made.includes(index + 1)
      ? { ...point, credit: 1 }
      : { ...point, credit: 0, why: "The judge passed over it." };
  });
  return { points: marked, gaps: verdict.gaps };
}
