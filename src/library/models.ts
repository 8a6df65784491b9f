import type { LanguageModelV3 } from "@ai-sdk/provider";
import { UsageError } from "../errors.ts";
import type { Price } from "../models/catalog.ts";
import { chooseModel } from "../models/choice.ts";
import { registerModel as register } from "../models/custom.ts";
import type { Models } from "../models/types.ts";
import type { Settings } from "../settings.ts";

/**
 * Makes an AI SDK 6 model usable in this process, and returns the name to give as a run's `model`.
 * `price` is in US dollars for a million tokens. Without it, the provider's list price is used if there is one.
 */
export function registerModel(model: LanguageModelV3, price?: Price): string {
  if (model?.specificationVersion !== "v3") {
    throw new UsageError('registerModel takes a model object of AI SDK 6, whose specificationVersion is "v3".');
  }
  if (price && !(price.input >= 0 && price.output >= 0)) {
    throw new UsageError("A price needs input and output, each in dollars for a million tokens.");
  }
  return register(model, price);
}

/** Model calls for your own workflow, each a journaled, budgeted and retried step. */
export async function openModels(settings: Settings, model?: string): Promise<Models> {
  const choice = chooseModel(settings, model);
  if (!choice || choice.guessed) throw new UsageError("Name a model, here or in CONDUCTOR_MODEL.");
  return (await import("../models/models.ts")).openModels(choice, settings);
}
