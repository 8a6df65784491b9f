import { z } from "@hono/zod-openapi";
import { CheckSummary } from "../build/documents.ts";
import { RUN_STATUSES } from "../engine/types.ts";
import { researchRequest } from "../research/input.ts";
import { budgetSchema } from "../service/requests.ts";
import { MAX_TEXT_LENGTH } from "../service/validation.ts";

const text = z.string().trim().min(1, "It is empty").max(MAX_TEXT_LENGTH).meta({ pattern: "\\S" });
const amounts = z.object({
  cost_usd: z.number(),
  tokens: z.number(),
  seconds: z.number(),
  tasks: z.int().optional(),
  tool_calls: z.int().optional(),
});
const time = z.iso.datetime();
const sourceId = z.union([z.string(), z.int()]);
const freeForm = z.record(z.string(), z.unknown());
const MOST_LEVELS = 32;
const isShallow = (value: unknown, levels: number): boolean =>
  typeof value !== "object" ||
  (levels > 0 && Object.values(value ?? {}).every((inner) => isShallow(inner, levels - 1)));
const metadata = freeForm.refine((value) => isShallow(value, MOST_LEVELS), `It has more than ${MOST_LEVELS} levels`);

/** The `base64` command breaks its output into lines. */
export const base64File = z
  .string()
  .overwrite((content) => content.replace(/[\r\n]/g, ""))
  .check(z.base64())
  .meta({ format: "byte" });

const usage = z.object({
  model_calls: z.int(),
  input_tokens: z.number(),
  output_tokens: z.number(),
  cost_usd: z.number().nullable().describe("Null when the model has no known price."),
  host: z
    .object({ tasks: z.int(), tool_calls: z.int(), workers: z.int(), unnamed_workers: z.int() })
    .optional()
    .describe("What the user's own coding agent did in place of a model."),
});

export const limitsBody = z.strictObject({
  model: z
    .string()
    .max(200)
    .meta({ pattern: "^(none|host|(google|anthropic|openai|ollama|compatible):\\S+)$" })
    .optional()
    .describe("provider:id, host or none. Default: the server's."),
  budget: budgetSchema.optional().describe("Caps. Each one left out keeps its default."),
});

const newRunBody = limitsBody.extend({
  metadata: metadata.optional().describe("Your own data, up to 16 KB. Lists can be filtered by it."),
  webhook_url: z.string().max(2048).optional().describe("Gets a signed POST whenever the run ends or waits."),
});

const search = z.string().max(200).optional().describe("Comma-separated search providers, or web.");
const { depth, reviewPlan, followUp, dateRange, ...sameInBothSpellings } = researchRequest.shape;

export const researchBody = newRunBody.extend({
  ...sameInBothSpellings,
  depth: depth.unwrap().optional().describe("Default: standard, or that of the run that is followed up."),
  review_plan: reviewPlan,
  follow_up: followUp,
  date_range: dateRange,
  search,
  docs: z.array(z.string().max(4096)).max(100).optional().describe("Paths under the server's --docs. Default: all."),
  uploads: z
    .array(z.strictObject({ name: z.string(), content: base64File.describe("The file's bytes, in base64.") }))
    .max(200)
    .optional()
    .describe("Documents for this run. The web is not used without search, or the server's --search."),
  keep_uploads: z
    .array(z.string().max(200))
    .optional()
    .describe("With follow_up: the names of that run's uploads to read again. Default: all."),
});

export const buildBody = newRunBody.extend({
  idea: text,
  repo: z
    .string()
    .max(4096)
    .optional()
    .describe("One of the server's --repo folders. Optional when it has one, or with from."),
  yes: z.boolean().optional().describe("Take the recommended brief, design and recipe."),
  from: z.string().optional().describe("An earlier build to continue, or a review whose findings to mend."),
  findings: z.array(z.int().min(1)).min(1).optional().describe("The numbers of the review's findings to mend."),
  brief: text.optional().describe("Your own brief, which skips Ideation."),
  search,
});

export const reviewBody = newRunBody.extend({
  review: z
    .union([z.literal(true), z.string().min(1).max(1000)])
    .describe("BASE..HEAD, or true for the current branch and its uncommitted changes, against where it came from."),
  repo: z.string().max(4096).optional().describe("One of the server's --repo folders. Optional when it has one."),
  yes: z
    .boolean()
    .optional()
    .describe("Take the recommended recipe, and install dependencies that the branch changes."),
  brief: text.optional().describe("What the change should do. Default: its commit messages."),
});

const reviewSchema = z.object({
  verdict: CheckSummary.shape.verdict,
  base: z.string(),
  commit: z.string(),
  uncommitted: z.boolean(),
  checks: CheckSummary.shape.checks,
  findings: z.array(CheckSummary.shape.findings.element.extend({ number: z.int() })),
  noticed: z.array(z.string()).describe("Problems that the change did not bring in."),
  limits: z.array(z.string()).describe("What was left out, or taken for granted."),
});

export const answerBody = z.strictObject({
  answer: text.optional().describe("An option's value, or your own words. With `choice`, only what you add to it."),
  choice: z.string().min(1).optional().describe("An option's value, or `own-words` for none of them."),
  question_id: z.string().optional().describe("Refuses the answer if the run has moved to another question."),
});

export const messageBody = z.strictObject({ text });

export const acceptedSchema = z.object({
  run_id: z.string(),
  status: z.literal("pending"),
  message: z.string(),
  poll_url: z.string(),
});

export const runSchema = z
  .object({
    id: z.string(),
    kind: z.string(),
    topic: z.string(),
    status: z.enum(RUN_STATUSES),
    current_step: z.string().nullable(),
    research_plan: z.array(z.string()).nullable(),
    final_report: z.string().nullable().describe("Markdown."),
    error_message: z.string().nullable(),
    failed_by_verdict: z.boolean().optional().describe("A team that ran alone finished, and its verdict is not pass."),
    created_at: time,
    started_at: time.nullable(),
    completed_at: time.nullable(),
    question: z
      .object({
        id: z.string(),
        kind: z.string(),
        text: z.string(),
        options: z.array(z.object({ value: z.string(), label: z.string() })).optional(),
        recommended: z.string().optional(),
        attachments: z.array(z.string()).optional(),
        data: freeForm.optional(),
      })
      .nullable(),
    stopped_by: z.union([z.enum(["cost", "tokens", "time", "tasks", "tool_calls"]), z.null()]),
    warnings: z.array(z.string()),
    model: z.string().nullable(),
    other_model: z
      .string()
      .optional()
      .describe("Of a stopped run: the server's model, if its name or address differs."),
    usage,
    budget: amounts,
    spent: amounts.describe("What counts against the budget, calls in flight or lost in a crash included."),
    sources: z.array(z.object({ id: sourceId, title: z.string(), url: z.string() })),
    claims: z.array(
      z.object({
        text: z.string(),
        verdict: z.enum(["supported", "unsupported", "unchecked"]),
        basis: z.enum(["source", "computed", "reasoned"]).optional(),
        formula: z.string().optional().describe("The arithmetic behind a computed claim."),
        sources: z.array(z.string()).optional().describe("In a verify run: what it cites, as the report spells it."),
        reason: z.string().optional().describe("In a verify run: why it is not supported."),
        evidence: z.array(
          z.object({
            source_id: sourceId,
            quote: z.string(),
            location: z.string().optional().describe("Such as p. 57, § Restrictions, slide 4 or Revenue!B7."),
          }),
        ),
      }),
    ),
    metadata: freeForm,
    follow_up: z.string().nullable().optional().describe("The research run that this one follows up."),
    inputs: z
      .object({ depth: depth.unwrap(), docs: z.array(z.string()), uploads: z.array(z.string()), web: z.boolean() })
      .optional()
      .describe("What a research run was given, and its follow-up inherits."),
    view: z
      .object({ result: z.enum(["report", "check", "summary", "review", "plain"]), has_conductor: z.boolean() })
      .describe("How to show the run, whatever its kind. With a conductor, it takes messages while it works."),
    branch: z.string().nullable().optional(),
    pull_request: z.string().optional().describe("Its address, for a build that opened one."),
    review: reviewSchema.optional().describe("The result of a review, once it is complete."),
    turns: z.array(z.object({ team: z.string(), reason: z.string() })).optional(),
  })
  .openapi("Run");

export const stepSchema = z.object({
  id: z.string(),
  key: z.string(),
  kind: z.string(),
  attempt: z.int().describe("Differs between steps on either side of a resume."),
  started_at: time,
  ended_at: time,
  usage: usage.optional(),
});

export const stepDetailSchema = z.object({ key: z.string(), prompt: z.string().optional(), result: z.unknown() });

const problemSchema = z
  .object({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() })
  .openapi("Problem");

export const runParams = z.object({ id: z.string() });

export function json<Schema extends z.ZodType>(schema: Schema, description: string) {
  return { description, content: { "application/json": { schema } } };
}

export function body<Schema extends z.ZodType>(schema: Schema, required = true) {
  return { required, content: { "application/json": { schema } } };
}

/** Spread into each route's responses. */
export const problems = {
  default: {
    description:
      "A problem: 401 no key, 402 over the monthly cap, 403 not allowed, 404 unknown run, 409 wrong state, 422 bad input, 429 try later",
    content: { "application/problem+json": { schema: problemSchema } },
  },
};
