import { z } from "zod";
import { asData } from "../../agents/guard.ts";
import type { Run } from "../../engine/types.ts";
import { numbered, paragraphs } from "../../text.ts";
import { folderMap } from "../reports/shell.ts";
import { askJudge, type Judge, unlessEachOnce } from "./ask.ts";

const result = z.object({ verdicts: z.array(z.object({ n: z.int(), found: z.boolean(), why: z.string() })) });

/** A fresh agent, which has seen neither the report nor the key, looks for each thing that is said to be missing. */
export async function searchForGaps(run: Run, judge: Judge, topic: string, gaps: string[], corpus: string) {
  if (gaps.length === 0) return [];
  const reply = await askJudge(run, judge, {
    name: "gaps",
    task: paragraphs(asData("request", topic), asData("said to be missing", numbered(gaps)), folderMap(corpus)),
    folder: corpus,
    result,
    check: ({ verdicts }) =>
      unlessEachOnce(
        gaps,
        verdicts.map(({ n }) => n),
      ),
  });
  return reply?.verdicts.map(({ n, found, why }) => ({ gap: gaps[n - 1], found, why }));
}
