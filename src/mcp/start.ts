// No tool here takes `yes`, a build's brief, a model or a larger budget: each would be an approval by the calling model.
import type { ServerContext } from "@modelcontextprotocol/server";
import { z } from "zod";
import { BUILD_BUDGET } from "../build/input.ts";
import type { Budget } from "../engine/types.ts";
import { UsageError } from "../errors.ts";
import { DEFAULT_BUDGETS, researchRequest } from "../research/input.ts";
import { ConsentNeeded, saveConsent } from "../service/consent.ts";
import type { RunView } from "../service/view.ts";
import { resolveProviders } from "../sources/web/choice.ts";
import type { McpSession } from "./session.ts";

const { topic, depth, words, language, audience, reviewPlan, followUp } = researchRequest.shape;
const docs = z.array(z.string().min(1)).optional().describe("Absolute paths of files and folders.");
const maxCost = z.number().min(0).optional().describe("US dollars. It can only lower the default cap.");

const researchInput = z.strictObject({
  topic,
  depth: depth.unwrap().optional().describe("Default: standard, or that of the run that is followed up."),
  words,
  language,
  audience,
  docs,
  also_web: z.boolean().optional().describe("With docs: search the web too. Without docs, the web is always searched."),
  review_plan: reviewPlan,
  follow_up: followUp,
  max_cost: maxCost,
});

const buildInput = z.strictObject({
  idea: z.string().describe("The feature, in the person's words."),
  repo: z.string().min(1).describe("The absolute path of a git repository, or of an empty folder."),
  from: z.string().min(1).optional().describe("The id of an earlier build to continue, or of a review to mend."),
  max_cost: maxCost,
});

const reviewInput = z.strictObject({
  repo: z.string().min(1).describe("The absolute path of a git repository."),
  range: z
    .string()
    .min(1)
    .optional()
    .describe("BASE..HEAD. Default: the current branch and its uncommitted changes, against where it came from."),
  brief: z.string().min(1).optional().describe("What the change should do. Default: its commit messages."),
  max_cost: maxCost,
});

const verifyInput = z.strictObject({
  file: z.string().min(1).describe("The absolute path of a report in Markdown, HTML, DOCX or PDF."),
  docs,
});

export function addStartTools(session: McpSession): void {
  const { server, service } = session;

  server.registerTool(
    "research",
    {
      description: "Starts research that ends in a report with checked citations. It takes minutes, and costs money.",
      inputSchema: researchInput,
    },
    async ({ also_web, review_plan: reviewPlan, follow_up: followUp, max_cost, ...request }, context) => {
      const search = also_web ? resolveProviders(service.settings()).join() : undefined;
      const earlier = followUp ? (await service.get(followUp)).inputs : undefined;
      // A follow-up inherits its run's caps, but a cost that the person raised was for that run alone.
      const ceiling = lowered(DEFAULT_BUDGETS[request.depth ?? earlier?.depth ?? "standard"], max_cost);
      const docs = request.docs?.length ? request.docs : undefined;
      return start(session, context, () =>
        service.research({ ...request, docs, search, reviewPlan, followUp, ceiling, model: session.model() }),
      );
    },
  );

  server.registerTool(
    "build",
    {
      description:
        "Starts a build: teams take an idea to a tested new branch, and leave the checkout alone. The person " +
        "approves the recipe, the brief and the design. It takes up to hours, and costs money.",
      inputSchema: buildInput,
    },
    ({ max_cost, ...request }, context) =>
      start(session, context, () =>
        service.build({ ...request, budget: lowered(BUILD_BUDGET, max_cost), model: session.model() }),
      ),
  );

  server.registerTool(
    "review",
    {
      description:
        "Starts a review of a branch, which leaves the checkout alone. A finding blocks only with a test or steps " +
        "that Conductor has run. The person approves the recipe. It takes minutes, and costs money.",
      inputSchema: reviewInput,
    },
    ({ max_cost, ...request }, context) =>
      start(session, context, () =>
        service.review({ ...request, budget: lowered(BUILD_BUDGET, max_cost), model: session.model() }),
      ),
  );

  server.registerTool(
    "verify",
    { description: "Starts a check of each claim in a report against the source it cites.", inputSchema: verifyInput },
    (request, context) => start(session, context, () => service.verify({ ...request, model: session.model() })),
  );
}

function lowered({ cost_usd: most }: Budget, cost_usd = most): Partial<Budget> {
  if (cost_usd > most) throw new UsageError(`max_cost can be at most ${most}. Only the person can raise a cap.`);
  return { cost_usd };
}

async function start(session: McpSession, context: ServerContext, queue: () => Promise<RunView>) {
  let run: RunView;
  try {
    run = await queue();
  } catch (error) {
    if (!(error instanceof ConsentNeeded)) throw error;
    const outcome = await askConsent(session, context, error);
    if (typeof outcome === "object") return outcome;
    if (outcome === "no forms") throw new UsageError(`Nothing was sent. Tell the person: ${error.message}`);
    if (outcome === "declined") throw new UsageError("Nothing was sent: the person did not allow it.");
    if (outcome === "open") {
      throw new UsageError("The person has not yet allowed it. Repeat the call to wait for them.");
    }
    run = await queue();
  }
  await session.keepWorking(run);
  return session.describe(run);
}

function askConsent({ askPerson, service }: McpSession, context: ServerContext, { choice, question }: ConsentNeeded) {
  return askPerson(context, {
    key: `consent/${choice.model}`,
    message: question,
    fields: { allow: { type: "boolean", title: "Allow it, now and later", default: false } },
    accept({ allow }) {
      if (allow === true) saveConsent(choice, service.settings());
      return allow === true;
    },
  });
}
