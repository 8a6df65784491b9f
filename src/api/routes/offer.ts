// What a caller can ask this server for.
import { type OpenAPIHono, z } from "@hono/zod-openapi";
import { BUILD_BUDGET } from "../../build/input.ts";
import { messageOf } from "../../errors.ts";
import { chooseModel, modelRefusal } from "../../models/choice.ts";
import { commandHint } from "../../package.ts";
import { DEFAULT_BUDGETS } from "../../research/input.ts";
import type { Settings } from "../../settings.ts";
import { serviceOf } from "../access.ts";
import { json, problems, runSchema } from "../schemas.ts";
import type { ServerScope } from "../scope.ts";

const { budget } = runSchema.shape;
const offerSchema = z.object({
  model: z.string().nullable().describe("Null when there is none: research gives extracts, and builds are refused."),
  model_problem: z.string().nullable().describe("Why the configured model cannot be used."),
  command: z.string().describe("How the operator spells the conductor command."),
  docs: z.array(z.string()).describe("The server's --docs."),
  web: z.enum(["always", "never", "optional"]).describe("optional: used unless a run has uploads and no search."),
  may_build: z.boolean(),
  repos: z.array(z.string()).describe("The server's --repo folders, for a caller who may build."),
  budgets: z.object({ quick: budget, standard: budget, deep: budget, build: budget }).describe("The default caps."),
  key_name: z.string().nullable().describe("The name of the caller's API key."),
});
export type Offer = z.infer<typeof offerSchema>;

export function addOfferRoute(api: OpenAPIHono, scope: ServerScope): void {
  api.openapi(
    {
      method: "get",
      path: "/server",
      summary: "See this server's model, sources, repositories and default budgets",
      responses: { 200: json(offerSchema, "What it offers"), ...problems },
    },
    (context) => {
      const key = context.get("key");
      const mayBuild = key?.permissions.includes("build") ?? true;
      const offer: Offer = {
        ...modelOf(serviceOf(context).settings(), scope),
        command: commandHint("").trim(),
        docs: scope.docs,
        web: webUse(scope),
        may_build: mayBuild,
        repos: mayBuild ? scope.repos : [],
        budgets: { ...DEFAULT_BUDGETS, build: BUILD_BUDGET },
        key_name: key?.name ?? null,
      };
      return context.json(offer, 200);
    },
  );
}

function modelOf(settings: Settings, { worker }: ServerScope): Pick<Offer, "model" | "model_problem"> {
  try {
    const choice = chooseModel(settings);
    // Where others do the work, this process needs no provider's key.
    const refusal = worker ? modelRefusal(choice, settings) : undefined;
    return { model: choice?.model ?? null, model_problem: refusal ?? null };
  } catch (error) {
    return { model: null, model_problem: messageOf(error) };
  }
}

function webUse({ docs, search }: ServerScope): Offer["web"] {
  if (search !== undefined) return "always";
  return docs.length > 0 ? "never" : "optional";
}
