import { z } from "zod";
import { asData } from "../../agents/guard.ts";
import type { Run } from "../../engine/types.ts";
import type { Models } from "../../models/types.ts";
import { numbered, paragraphs } from "../../text.ts";
import { askJudge } from "./ask.ts";

const schema = z.object({ matches: z.array(z.object({ expected: z.int(), given: z.int() })) });

interface Matching {
  /** When a given item counts for an expected one. */
  rule: string;
  subject: string;
  expected: string[];
  given: string[];
}

/** For each expected item, whether a given one covers it. Undefined for an unreadable verdict. */
export async function coverage(run: Run, judge: Models, { rule, subject, expected, given }: Matching) {
  if (given.length === 0) return expected.map(() => false);
  const verdict = await askJudge(run, judge, {
    name: "coverage",
    schema,
    system: `You match two numbered lists. ${rule}\nmatches: for each expected item that is covered, its number and that of the given item that covers it best. Leave out the others.`,
    prompt: paragraphs(
      asData("subject", subject),
      asData("expected", numbered(expected)),
      asData("given", numbered(given)),
    ),
  });
  const real = verdict?.matches.filter((match) => given[match.given - 1] !== undefined);
  return real && expected.map((_, index) => real.some((match) => match.expected === index + 1));
}
