import { z } from "zod";
import { asData } from "../../agents/guard.ts";
import type { Run } from "../../engine/types.ts";
import { numbered, paragraphs } from "../../text.ts";
import { askJudge, type Judge } from "./ask.ts";

const schema = z.object({ matches: z.array(z.object({ expected: z.int(), given: z.int() })) });

interface Matching {
  /** When a given item counts for an expected one. */
  rule: string;
  subject: string;
  expected: string[];
  given: string[];
}

/** For each expected item, whether a given one covers it. Undefined for an unreadable verdict. */
export async function coverage(run: Run, judge: Judge, { rule, subject, expected, given }: Matching) {
  if (given.length === 0) return expected.map(() => false);
  const verdict = await askJudge(run, judge, {
    name: "coverage",
    result: schema,
    task: paragraphs(
      rule,
      asData("subject", subject),
      asData("expected", numbered(expected)),
      asData("given", numbered(given)),
    ),
  });
  const real = verdict?.matches.filter((match) => given[match.given - 1] !== undefined);
  return real && expected.map((_, index) => real.some((match) => match.expected === index + 1));
}
