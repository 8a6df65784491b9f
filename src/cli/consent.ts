import { UsageError } from "../errors.ts";
import { ConsentNeeded, saveConsent } from "../service/consent.ts";
import { loadSettings } from "../settings.ts";
import { hasTerminal } from "./output.ts";

/** Runs `action`. If it needs permission to send local text to a guessed model, asks once, saves it and tries again. */
export async function withConsent<T>(action: () => Promise<T> | T): Promise<T> {
  try {
    return await action();
  } catch (error) {
    if (!(error instanceof ConsentNeeded) || !hasTerminal()) throw error;
    const { confirm } = await import("@clack/prompts");
    if ((await confirm({ message: error.question, initialValue: false, output: process.stderr })) !== true) {
      throw new UsageError("Nothing was sent. Choose a model with --model, or use none with --model none.");
    }
    saveConsent(error.choice, loadSettings());
    return action();
  }
}
