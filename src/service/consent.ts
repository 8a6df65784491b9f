import { UsageError } from "../errors.ts";
import { FREE_TIER_NOTICE, type ModelChoice, parseModel } from "../models/choice.ts";
import { commandHint } from "../package.ts";
import { listSetting, type Settings, saveSettings } from "../settings.ts";

/** A face with a terminal catches this and asks. Any other shows the message. */
export class ConsentNeeded extends UsageError {
  constructor(readonly choice: ModelChoice) {
    super(
      `Your local text would go to ${choice.model}, which was only guessed from a key in the environment. ` +
        `${FREE_TIER_NOTICE} To allow it, set CONDUCTOR_MODEL=${choice.model}, or run: ${commandHint("setup")}. ` +
        "CONDUCTOR_MODEL=none uses no model.",
    );
  }

  /** The same as a question, for a face that can ask. */
  get question(): string {
    return `Send your local text to ${this.choice.model}, whose key is in the environment? ${FREE_TIER_NOTICE}`;
  }
}

/** A key in the environment may be there for another program, so it is no permission to send documents or code. */
export function requireConsent(choice: ModelChoice | null, settings: Settings): void {
  if (!choice?.guessed) return;
  const confirmed = listSetting(settings.CONDUCTOR_CONFIRMED_PROVIDERS);
  if (!confirmed.includes(parseModel(choice.model).provider)) throw new ConsentNeeded(choice);
}

export function saveConsent(choice: ModelChoice, settings: Settings): void {
  const confirmed = [...listSetting(settings.CONDUCTOR_CONFIRMED_PROVIDERS), parseModel(choice.model).provider];
  saveSettings(settings, { CONDUCTOR_CONFIRMED_PROVIDERS: confirmed.join(",") });
}
