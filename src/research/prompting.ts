import type { ResearchContext } from "./context.ts";
import { earlierBriefing } from "./follow-up.ts";
import type { Side } from "./state.ts";

/** What every agent is told about the job. One that sees both sides counts as being on that of the files. */
export function commission(context: ResearchContext, side: Side = "files"): string {
  const { topic, audience, dateRange } = context.input;
  const period = [dateRange?.from && `from ${dateRange.from}`, dateRange?.to && `up to ${dateRange.to}`];
  return [
    `Today is ${context.today}.`,
    `Topic: ${topic}`,
    earlierBriefing(side, context),
    audience && `Readers: ${audience}`,
    period.some(Boolean) && `Only sources published ${period.filter(Boolean).join(" ")} count.`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function reportLanguage({ input }: ResearchContext): string {
  return input.language ? `this language: ${input.language}` : "the language in which the topic is written";
}
