import type { LanguageModelV3 } from "@ai-sdk/provider";
import type { Price } from "./catalog.ts";

/** The methods of an AI SDK model that Conductor calls. */
export type Generator = Pick<LanguageModelV3, "doGenerate"> & Partial<Pick<LanguageModelV3, "doStream">>;

const registered = new Map<string, { model: Generator; price?: Price }>();

/**
 * Makes an AI SDK model object usable in this process, and returns the name to give as a run's model.
 * A run stores only that name, so register the model again before resuming the run in another process.
 */
export function registerModel(model: LanguageModelV3, price?: Price): string {
  const id = `${model.provider}/${model.modelId}`.replaceAll(/\s/g, "-");
  registered.set(id, { model, price });
  return `custom:${id}`;
}

export function isRegistered(id: string): boolean {
  return registered.has(id);
}

export function registeredModel(id: string): { model: Generator; price?: Price } {
  const entry = registered.get(id);
  if (!entry) throw new Error(`custom:${id} is not registered in this process.`);
  return entry;
}
