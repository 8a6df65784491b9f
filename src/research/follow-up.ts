import { maskStrings } from "../credentials/mask.ts";
import { parseAttachment } from "../engine/attachments.ts";
import type { Run } from "../engine/types.ts";
import { isLocal, sentencesOf } from "../report/citations.ts";
import { shorten } from "../report/plain.ts";
import { REPORT_ATTACHMENT, type Report } from "../report/types.ts";
import { isExcludedFile } from "../sources/local/paths.ts";
import { isInDomains } from "../sources/web/urls.ts";
import type { ResearchContext } from "./context.ts";
import { describeSource, withSources } from "./evidence.ts";
import type { Evidence, Side } from "./state.ts";

/** What a follow-up inherits. */
export type EarlierReport = Pick<
  Report,
  "topic" | "title" | "language" | "sections" | "passages" | "sources" | "sawLocalText"
>;

export async function readEarlier(run: Run, runId: string, exclude: string[] = []): Promise<EarlierReport> {
  const file = await run.attachment(REPORT_ATTACHMENT, runId);
  if (!file) throw new Error(`Run ${runId} has no report to follow up. Name a research run that is complete.`);
  // A report from before documents were masked may hold credentials.
  const { topic, title, language, sections, sawLocalText, ...report }: Report = maskStrings(parseAttachment(file));
  const sources = report.sources.filter(({ url, path }) =>
    isLocal(url) ? !isExcludedFile(path ?? decodeURIComponent(url), exclude) : !isInDomains(url, exclude),
  );
  const passages = report.passages.filter(({ sourceId }) => sources.some(({ id }) => id === sourceId));
  return { topic, title, language, sections, sawLocalText, sources, passages };
}

/** The earlier report as far as an agent on this side may see it. */
export function earlierFor(side: Side, { earlier }: ResearchContext): EarlierReport | undefined {
  return side === "web" && earlier?.sawLocalText ? undefined : earlier;
}

/** Tells a prompt what "it" and "that" refer to. */
export function earlierBriefing(side: Side, context: ResearchContext): string {
  if (!context.earlier) return "";
  const opening = sentencesOf(earlierFor(side, context)?.sections.slice(0, 1) ?? []).map(({ text }) => text);
  const answer = opening.length > 0 ? `\nIts answer: ${shorten(opening.join(" "), 1200)}` : "";
  return `The topic follows up an earlier report, which the reader has seen, on: ${context.earlier.topic}${answer}`;
}

export function earlierSources({ sources }: EarlierReport): string {
  return sources.flatMap((source) => (source.number ? `[${source.number}] ${describeSource(source)}` : [])).join("\n");
}

/** The earlier evidence for a revision, the cited passages first. */
export function evidenceToRevise({ sections, passages, sources }: EarlierReport): Evidence {
  const cited = new Set(sentencesOf(sections).flatMap(({ passageIds }) => passageIds));
  return withSources(
    passages.toSorted((a, b) => Number(cited.has(b.id)) - Number(cited.has(a.id))),
    sources,
  );
}
