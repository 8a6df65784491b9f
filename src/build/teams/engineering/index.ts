import { FeatureSummary } from "../../documents.ts";
import { prepareRecipe } from "../../recipe/recipe.ts";
import { renderFeature } from "../../render.ts";
import type { TeamCode } from "../types.ts";
import { buildFeature } from "./workflow.ts";

export default {
  document: { schema: FeatureSummary, render: renderFeature },
  prepare: prepareRecipe,
  run: buildFeature,
} satisfies TeamCode<FeatureSummary>;
