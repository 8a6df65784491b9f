import { maskStrings } from "../credentials/mask.ts";
import { parseAttachment } from "../engine/attachments.ts";
import type { Run } from "../engine/types.ts";
import { isLocal, sentencesOf } from "../report/citations.ts";
import { shorten } from "../report/plain.ts";
import { REPORT_ATTACHMENT, type Report } from "../report/types.ts";
import type { Context } from "./context.ts";
import type { Evidence, Lane } from "./state.ts";

/** What a follow-up question inherits. */
export interface Earlier extends Evidence {
  topic: string;
  /** The earlier report's opening. */
  answer: string;
  usedLocalText: boolean;
}

export async function readEarlier(run: Run, runId: string): Promise<Earlier> {
  const file = await run.attachment(REPORT_ATTACHMENT, runId);
  if (!file) throw new Error(`Run ${runId} has no report to follow up. Name a research run that is complete.`);
  // A report from before documents were masked may hold credentials.
  const report: Report = maskStrings(parseAttachment(file));
  const opening = sentencesOf(report.sections.slice(0, 1)).map(({ text }) => text);
  return {
    topic: report.topic,
    answer: shorten(opening.join(" "), 1200),
    passages: report.passages,
    sources: report.sources.map(({ number: _number, pages: _pages, ...source }) => source),
    usedLocalText: report.sawLocalText,
  };
}

/** The inherited passages that a lane may read. Those from files never enter the web lane. */
export function inheritedBy(lane: Lane, { earlier, web }: Context): Evidence {
  const sources = (earlier?.sources ?? []).filter(({ url }) => (web && !isLocal(url) ? "web" : "local") === lane);
  const passages = (earlier?.passages ?? []).filter(({ sourceId }) => sources.some(({ id }) => id === sourceId));
  return { passages, sources };
}

/** The lanes that have something to search. */
export function lanesOf(context: Context): Lane[] {
  const hasLocal = context.library !== null || inheritedBy("local", context).passages.length > 0;
  return [...(context.web ? ["web" as const] : []), ...(hasLocal ? ["local" as const] : [])];
}

/** Tells a prompt what "it" and "that" refer to. A reader whose words can reach the web gets no local text. */
export function earlierBriefing({ earlier }: Context, reachesWeb: boolean): string {
  if (!earlier) return "";
  const answer = reachesWeb && earlier.usedLocalText ? "" : `\nIts answer: ${earlier.answer}`;
  return `The topic follows up an earlier report, which the reader has seen, on: ${earlier.topic}${answer}`;
}
