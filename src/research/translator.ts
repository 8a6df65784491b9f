import { z } from "zod";
import { promptNamed } from "../agents/prompts.ts";
import { BudgetStop } from "../engine/interruptions.ts";
import type { Run } from "../engine/types.ts";
import { builtInLabels, ENGLISH_LABELS, type Labels } from "../report/labels.ts";
import { plainText } from "../report/plain.ts";
import type { ResearchContext } from "./context.ts";
import { KEPT_AFTER } from "./effort.ts";
import type { ResearchPlan } from "./state.ts";

/** The labels that a written report can show. */
const NAMES: (keyof Labels)[] = [
  "disagreements",
  "gaps",
  "sources",
  "method",
  "page",
  "retracted",
  "unchecked",
  "fromMemory",
  "codeRemoved",
  "singleSource",
  "oneSource",
  "reasoned",
  "codeSource",
  "ocr",
  "more",
  "cutShort",
  "changed",
  "researched",
  "checks",
  "files",
  "skipped",
  "unreadable",
  "scanned",
  "addLanguage",
  "pages",
];

export function needsTranslation({ language }: ResearchPlan): boolean {
  return !builtInLabels(language);
}

/** Puts the report's fixed words, such as "Sources", in its language, while the writers work. English is the fallback. */
export async function translator(
  run: Run,
  { language }: ResearchPlan,
  { runner, prompts }: ResearchContext,
): Promise<{ labels: Labels }> {
  const labels = { ...ENGLISH_LABELS };
  const reply = await runner
    ?.run(run.keeping(KEPT_AFTER.writing), {
      key: "ask",
      prompt: promptNamed(prompts, "translator"),
      task: `Language (BCP 47): ${language}\n\n${JSON.stringify(ENGLISH_LABELS, NAMES)}`,
      result: z.object(Object.fromEntries(NAMES.map((name) => [name, z.string()]))),
      maxOutputTokens: 1500,
    })
    .catch((error: unknown) => {
      if (!(error instanceof BudgetStop)) throw error;
    });
  for (const name of NAMES) {
    const text = plainText((reply?.ok && reply.value[name]) || "");
    const fits =
      text && text.length <= 3 * labels[name].length + 20 && placeholders(text) === placeholders(labels[name]);
    if (fits) labels[name] = text;
  }
  return { labels };
}

function placeholders(label: string): string {
  return (label.match(/\{\w+\}/g) ?? []).sort().join();
}
