import type { FeatureSummary } from "../../documents.ts";
import type { TeamCode } from "../types.ts";
import { knownRecipe } from "./recipe.ts";
import { buildFeature } from "./workflow.ts";

export default {
  async prepare(context) {
    await knownRecipe(context);
  },
  run: buildFeature,
} satisfies TeamCode<FeatureSummary>;
