import type { Context } from "./context.ts";
import { earlierBriefing } from "./follow-up.ts";

/** What every agent is told about the job. */
export function commission(context: Context, { reachesWeb = false } = {}): string {
  const { topic, audience, dateRange } = context.input;
  const period = [dateRange?.from && `from ${dateRange.from}`, dateRange?.to && `up to ${dateRange.to}`];
  return [
    `Today is ${context.today}.`,
    `Topic: ${topic}`,
    earlierBriefing(context, reachesWeb),
    audience && `Readers: ${audience}`,
    period.some(Boolean) && `Only sources published ${period.filter(Boolean).join(" ")} count.`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function reportLanguage({ input }: Context): string {
  return input.language ? `this language: ${input.language}` : "the language in which the topic is written";
}
