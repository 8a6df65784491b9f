// The first look at a request. It ends in an answer, in the short brief of a small change, or in a plan for discovery.
import { z } from "zod";
import { asData } from "../../../agents/guard.ts";
import type { Run } from "../../../engine/types.ts";
import { literalPattern } from "../../../sources/ranking.ts";
import { bullets, paragraphs } from "../../../text.ts";
import { Brief } from "../../documents.ts";
import { section } from "../../render.ts";
import { requireSpecialist, runSpecialist } from "../../specialists.ts";
import { readTools } from "../../tools/index.ts";
import { maskedFile } from "../../tools/masks.ts";
import { overview } from "../briefing.ts";
import type { TeamContext } from "../types.ts";

const Answer = z.object({
  text: z.string().trim().min(1).describe("Markdown, for the user."),
  evidence: z
    .array(z.object({ file: z.string(), quote: z.string().trim().min(8).describe("A line or two, copied exactly.") }))
    .min(1)
    .max(10),
});
type Answer = z.infer<typeof Answer>;

const SmallChange = Brief.pick({ title: true, hasInterface: true }).extend({
  problem: z.string().describe("One or two sentences."),
  criteria: z.array(z.string()).min(1).max(5).describe("Each can be checked from outside, with a yes or a no."),
  assumptions: z.array(z.string()).default([]).describe("What you decided without the user's word."),
  files: z.array(z.string()).max(10).describe("The existing files to change, and the test file to add to."),
});

const DiscoveryPlan = z.object({
  facts: z.string().describe("What the product is and already does near this idea, with file names."),
  interviewer: z.boolean(),
  sceptic: z.boolean(),
});
export type DiscoveryPlan = z.infer<typeof DiscoveryPlan>;

const Sizing = z.object({
  reason: z.string().default("").describe("One sentence for the user: why the job is of this size."),
  small: SmallChange.optional(),
  discovery: DiscoveryPlan.optional(),
  answer: Answer.optional(),
});
type Sizing = z.infer<typeof Sizing>;

const Verdict = z.object({
  holds: z.boolean().describe("True if the answer is right, and the request calls for no change to any file."),
  why: z.string(),
});

export async function sizeJob(context: TeamContext, task: string, faultIn: (brief: Brief) => string | undefined) {
  async function check(sizing: Sizing, step: Run): Promise<string | undefined> {
    const { small, discovery, answer } = sizing;
    if ([small, discovery, answer].filter(Boolean).length !== 1)
      return "Give exactly one of small, discovery and answer.";
    if (answer) return objectToAnswer({ ...context, run: step }, task, answer);
    const brief = briefOf(sizing);
    return brief && faultIn(brief);
  }
  const sizing = await requireSpecialist(context, {
    specialist: "orchestrator",
    task: paragraphs(task, await overview(context)),
    tools: readTools(context.workspace),
    result: Sizing,
    check,
  });
  const { answer, discovery } = sizing;
  return { discovery, brief: briefOf(sizing), answer: answer && (await renderAnswer(context, answer)) };
}

function briefOf({ small, reason }: Sizing): Brief | undefined {
  if (!small) return undefined;
  const criteria = small.criteria.map((text, index) => ({ id: `AC${index + 1}`, text }));
  return { ...small, criteria, size: "small", whyThisSize: reason, scenarios: [], nonGoals: [], openQuestions: [] };
}

/** An answer ends the build with no work, so code finds its quotations and a second agent tries to fault it. */
async function objectToAnswer(context: TeamContext, request: string, answer: Answer): Promise<string | undefined> {
  const unfound = (await locate(context, answer)).filter(({ line }) => !line).map(({ file }) => file);
  if (unfound.length > 0) return `Your quotation is not in ${unfound.join(", ")}. Copy it exactly.`;
  const wanted = answer.evidence.map(({ file }) => file);
  const outcome = await runSpecialist(context, {
    specialist: "answer-checker",
    task: paragraphs(
      request,
      section("The answer to check", asData("answer", await renderAnswer(context, answer))),
      await overview(context, wanted),
    ),
    tools: readTools(context.workspace),
    result: Verdict,
  });
  if (outcome.ok && outcome.value.holds) return undefined;
  const why = outcome.ok ? outcome.value.why : outcome.reason;
  return paragraphs("A second reader did not accept the answer. Mend it, or size the work.", asData("reader", why));
}

function locate({ workspace }: TeamContext, { evidence }: Answer) {
  return Promise.all(
    evidence.map(async ({ file, quote }) => {
      const text = (await maskedFile(workspace.files, file)) ?? "";
      const at = text.search(literalPattern(quote));
      const line = at < 0 ? undefined : text.slice(0, at).split("\n").length;
      return { file, line };
    }),
  );
}

async function renderAnswer(context: TeamContext, answer: Answer): Promise<string> {
  const places = (await locate(context, answer)).map(({ file, line }) => `\`${file}:${line}\``);
  return paragraphs(answer.text, section("Where to look", bullets([...new Set(places)])));
}
