import { isCancel, log, password, select, text } from "@clack/prompts";
import { PROVIDERS, type ProviderName } from "../../models/catalog.ts";
import { FREE_TIER_NOTICE, keyFor } from "../../models/choice.ts";
import type { Settings } from "../../settings.ts";
import { FREE_KEY_OFFER, offersSearchKey } from "../../sources/web/choice.ts";
import type { SetupAnswers } from "./setup.ts";

const output = process.stderr;
const required = (value: string | undefined) => (value?.trim() ? undefined : "This is needed.");

export async function interview(settings: Settings, givenUrl?: string): Promise<SetupAnswers> {
  const answers = await askForModel(settings, givenUrl);
  return offersSearchKey(settings) ? { ...answers, searchKey: await askForSearchKey() } : answers;
}

export async function askForSearchKey(): Promise<string | undefined> {
  log.info(`Web search works without a key, but DuckDuckGo often refuses programs. ${FREE_KEY_OFFER}.`, { output });
  return (await answerTo(password({ output, message: "Tavily key (Enter for none)" })))?.trim() || undefined;
}

async function askForModel(settings: Settings, givenUrl?: string): Promise<SetupAnswers> {
  const provider = await answerTo(
    select<ProviderName | "none">({
      output,
      message: "Which models should Conductor use?",
      options: [
        { value: "google", label: "Gemini", hint: "has a free tier" },
        { value: "anthropic", label: "Anthropic" },
        { value: "openai", label: "OpenAI" },
        { value: "ollama", label: "Ollama", hint: "on this machine" },
        { value: "compatible", label: "An OpenAI-compatible server", hint: "llama.cpp, vLLM, OpenRouter" },
        { value: "none", label: "None", hint: "reports quote their sources word for word" },
      ],
    }),
  );
  if (provider === "none") return { model: provider };

  const { hosted, baseUrl = "http://127.0.0.1:8080/v1" } = PROVIDERS[provider];
  const ask = async (message: string, initialValue?: string) =>
    (await answerTo(text({ output, message, initialValue, validate: required }))).trim();
  const url = givenUrl ?? (hosted ? undefined : await ask("Server address", baseUrl));
  const model = `${provider}:${await ask("Model", hosted?.main)}`;
  if (provider === "ollama") return { model, url };

  log.warn(`${FREE_TIER_NOTICE} That includes your documents and code.`, { output });
  const hasKey = hosted && keyFor(provider, settings);
  const hint = hasKey ? "Enter keeps the present one" : hosted ? `from ${hosted.keyPage}` : "Enter for none";
  const validate = hosted && !hasKey ? required : undefined;
  const key = await answerTo(password({ output, message: `API key (${hint})`, validate }));
  return { model, url, key: key?.trim() || undefined };
}

async function answerTo<T>(prompt: Promise<T | symbol>): Promise<Exclude<T, symbol>> {
  const answer = await prompt;
  if (isCancel(answer)) throw new Error("Setup was cancelled. Nothing was saved.");
  return answer as Exclude<T, symbol>;
}
