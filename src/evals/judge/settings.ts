// The judge has its own model, address, key and price.
import { UsageError } from "../../errors.ts";
import { chooseModel, type ModelChoice } from "../../models/choice.ts";
import type { Settings } from "../../settings.ts";

/** The settings in which the judge's stand in for the model's. The model's key goes only to the model's address. */
export function judgeSettings(settings: Settings): Settings {
  const { CONDUCTOR_JUDGE_URL: url, CONDUCTOR_JUDGE_KEY: key } = settings;
  return {
    ...settings,
    CONDUCTOR_MODEL: settings.CONDUCTOR_JUDGE_MODEL,
    CONDUCTOR_MODEL_URL: url,
    CONDUCTOR_MODEL_KEY:
      key ?? (url && url === settings.CONDUCTOR_MODEL_URL ? settings.CONDUCTOR_MODEL_KEY : undefined),
    CONDUCTOR_MODEL_PRICE: settings.CONDUCTOR_JUDGE_PRICE,
    CONDUCTOR_MODEL_CONTEXT: settings.CONDUCTOR_JUDGE_CONTEXT,
    CONDUCTOR_FAST_MODEL: undefined,
  };
}

/** A judge is always named, by the flag or by `CONDUCTOR_JUDGE_MODEL`. None is guessed from a key. */
export function chooseJudge(settings: Settings, flag?: string): ModelChoice | null {
  const name = flag ?? settings.CONDUCTOR_JUDGE_MODEL ?? "none";
  try {
    // With no data folder, nothing that was saved for the model is taken for the judge's.
    return chooseModel({ ...judgeSettings(settings), CONDUCTOR_HOME: "" }, name);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(
      `The judge: ${error.message.replace(/CONDUCTOR_MODEL_(?=URL|KEY|PRICE|CONTEXT)/g, "CONDUCTOR_JUDGE_")}`,
    );
  }
}
