import { z } from "zod";
import { BudgetStop } from "../engine/interruptions.ts";
import type { Run } from "../engine/types.ts";
import { builtInLabels, ENGLISH_LABELS, type Labels } from "../report/labels.ts";
import { plainText } from "../report/plain.ts";
import type { Context } from "./context.ts";
import { KEPT_AFTER } from "./effort.ts";
import type { Plan } from "./state.ts";

/** The labels that a written report can show. */
const NAMES: (keyof Labels)[] = [
  "disagreements",
  "gaps",
  "sources",
  "method",
  "page",
  "retracted",
  "unchecked",
  "singleSource",
  "oneSource",
  "reasoned",
  "computed",
  "codeSource",
  "ocr",
  "more",
  "cutShort",
  "researched",
  "checks",
  "files",
  "skipped",
  "unreadable",
  "scanned",
  "addLanguage",
  "pages",
];

export function needsTranslation({ language }: Plan): boolean {
  return !builtInLabels(language);
}

/** Puts the report's fixed words, such as "Sources", in its language, while the writers work. English is the fallback. */
export async function translator(run: Run, { language }: Plan, { models }: Context): Promise<{ labels: Labels }> {
  const labels = { ...ENGLISH_LABELS };
  const reply = await models
    ?.object(run.keeping(KEPT_AFTER.writing), "ask", {
      name: "labels",
      tier: "fast",
      schema: z.object(Object.fromEntries(NAMES.map((name) => [name, z.string()]))),
      system:
        "You translate the fixed headings and notes of a research report. Keep each {placeholder} as it is. Reply with JSON that has the same keys.",
      prompt: `Language (BCP 47): ${language}\n\n${JSON.stringify(ENGLISH_LABELS, NAMES)}`,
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
