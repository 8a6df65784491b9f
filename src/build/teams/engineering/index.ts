import { FeatureSummary } from "../../documents.ts";
import { knownRecipe } from "../../recipe/recipe.ts";
import { renderFeature } from "../../render.ts";
import type { TeamCode } from "../types.ts";
import { buildFeature } from "./workflow.ts";

export default {
  document: { schema: FeatureSummary, render: renderFeature },
  async prepare(context) {
    await knownRecipe(context);
  },
  run: buildFeature,
} satisfies TeamCode<FeatureSummary>;
