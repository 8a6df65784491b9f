import { isHost, type ModelChoice } from "../models/choice.ts";
import type { Settings } from "../settings.ts";
import { modelRunner } from "./runner.ts";
import type { Runner } from "./types.ts";

/** The runner for a run's choice of model. Each is loaded only by a run that uses it. */
export async function openRunner(choice: ModelChoice, settings: Settings): Promise<Runner> {
  if (isHost(choice)) return (await import("./host/runner.ts")).hostRunner(settings);
  return modelRunner((await import("../models/models.ts")).openModels(choice, settings), settings);
}
