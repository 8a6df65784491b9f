import { FeatureSummary } from "../../documents.ts";
import { renderFeature } from "../../render.ts";
import type { TeamCode } from "../types.ts";
import { knownRecipe } from "./recipe.ts";
import { buildFeature } from "./workflow.ts";

export default {
  document: { schema: FeatureSummary, render: renderFeature },
  async prepare(context) {
    await knownRecipe(context);
  },
  run: buildFeature,
} satisfies TeamCode<FeatureSummary>;
