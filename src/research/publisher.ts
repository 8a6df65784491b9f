import { jsonAttachment } from "../engine/attachments.ts";
import type { Run } from "../engine/types.ts";
import { uniqueBy } from "../lists.ts";
import { commandHint } from "../package.ts";
import { citedSources, isLocal, mapSentences, numberSources, publicFields, sentencesOf } from "../report/citations.ts";
import { withoutEmptySections } from "../report/draft.ts";
import { extractSections } from "../report/extracts.ts";
import { builtInLabels, ENGLISH_LABELS, fill, type Labels } from "../report/labels.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { plainText, shorten } from "../report/plain.ts";
import { type ExtractsReason, REPORT_ATTACHMENT, type Report, type Section, type Sentence } from "../report/types.ts";
import { withoutCopies } from "../sources/copies.ts";
import { oneLine } from "../text.ts";
import type { ResearchContext } from "./context.ts";
import { coverageOf, questionsAsked } from "./coverage.ts";
import { merge } from "./evidence.ts";
import { seesFiles } from "./sides.ts";
import type { Evidence, ResearchState } from "./state.ts";
import { allEvidence } from "./synthesizer.ts";
import { hasFigures } from "./verify/inspect.ts";

const MAX_EXTRACTS = 12;

/** Shows the finished report, and keeps it with the run for exports and follow-up questions. */
export async function publisher(
  run: Run,
  state: ResearchState,
  context: ResearchContext,
): Promise<Record<string, never>> {
  const report = assembleReport(state, context);
  if (report.extracts && report.extracts !== "no-model") {
    run.warn(`${ENGLISH_LABELS[report.extracts]} The report quotes the best passages instead.`);
  }
  if (context.nested) return {};
  const names = (await changedFiles(report, context)).join(", ");
  if (names) {
    run.warn(fill(ENGLISH_LABELS.changed, { names }));
    report.notices.push(fill(report.labels.changed, { names }));
  }
  run.show({ final_report: renderMarkdown(report), ...publicFields(report), removed: report.removed });
  run.attach(jsonAttachment(REPORT_ATTACHMENT, report));
  return {};
}

/** Joins the parts, in code and with no model. With no usable prose, the best passages stand in. */
export function assembleReport(state: ResearchState, context: ResearchContext): Report {
  const { plan, findings, outline, parts, files } = state;
  const topic = (plan.kind === "revision" && context.earlier?.topic) || context.input.topic;
  const labels = state.labels ?? builtInLabels(plan.language) ?? ENGLISH_LABELS;
  const freshLooks = parts.flatMap(({ found }) => found ?? []);
  const kept = merge([allEvidence(state, context), ...freshLooks]);
  const evidence = kept.passages.length > 0 ? kept : merge(findings);
  const prose = joinParts(state, labels);
  const isWritten = sentencesOf(prose).some(({ passageIds }) => passageIds.length > 0);
  const extracts = isWritten ? undefined : whyExtracts(kept, state, context);
  const sections = extracts
    ? extractSections(evidence.passages.slice(0, MAX_EXTRACTS), evidence.sources, topic)
    : prose;
  const sources = numberSources(sections, evidence.passages, evidence.sources);
  const cited = citedSources({ sources });
  const isCapped = [plan, ...findings, outline, ...parts].some(({ stopped }) => stopped);
  const restsOnOnePage = cited.length === 1 && !cited.some(({ url }) => isLocal(url));
  const notices = extracts
    ? [labels.extracts, fill(labels[extracts], { command: `\`${commandHint("setup")}\`` })]
    : [isCapped && labels.cutShort, restsOnOnePage && labels.oneSource].filter((notice) => notice !== false);
  const questions = questionsAsked(findings);
  // No fresh agent checks the gaps of extracts, so a question is one only if nothing at all was kept for it.
  const isEmpty = ({ text }: { text: string }) =>
    findings.every(({ question, outcome }) => question !== text || outcome === "nothing");
  const gaps = extracts ? questions.filter(isEmpty) : sentencesOf(prose).filter(({ gap }) => gap);
  return {
    topic,
    title: (!extracts && (outline.title || parts[0]?.title)) || shorten(plainText(topic), 150),
    language: plan.language,
    date: context.today,
    labels,
    extracts,
    notices,
    sections: extracts || cited.length === 1 ? sections : flagSingleSources(sections, evidence),
    sources,
    passages: evidence.passages,
    questions,
    disagreements: outline.disagreements,
    gaps: gaps.map(({ text }) => text),
    removed: parts.flatMap(({ removed }) => removed),
    sawLocalText: seesFiles(context),
    ...coverageOf([...findings, ...freshLooks], cited, files, context.web !== null),
  };
}

/** The cited files that no longer hold what was read from them, as after an edit between a stop and a resume. */
async function changedFiles(report: Report, { library, earlier }: ResearchContext): Promise<string[]> {
  const opened = await library?.();
  if (!opened) return [];
  const cited = new Set(sentencesOf(report.sections).flatMap(({ passageIds }) => passageIds));
  const isInherited = (id: string) => earlier?.passages.some((passage) => passage.id === id);
  const changed = citedSources(report).filter((source) => {
    if (!source.url.startsWith("file:")) return false;
    const now = opened
      .passagesOf(source)
      .map(({ text }) => oneLine(text))
      .join(" ");
    // A follow-up need not be given the folders of the report that it builds on.
    const read = report.passages.filter(
      ({ id, sourceId }) => sourceId === source.id && cited.has(id) && (now || !isInherited(id)),
    );
    return read.some(({ text }) => !now.includes(oneLine(text)));
  });
  return changed.map(({ path, title }) => path ?? title);
}

/** Parts arrive in the outline's order. A sentence that two writers both wrote stays where it first stands. */
function joinParts({ parts, outline }: ResearchState, labels: Labels): Section[] {
  const sections = parts.flatMap((part, position) =>
    outline.briefs[position]?.role === "disagreements"
      ? part.sections.map((section) => ({ ...section, heading: labels.disagreements }))
      : part.sections,
  );
  const first = new Set(uniqueBy(sentencesOf(sections), ({ text }) => text));
  const isKept = (sentence: Sentence) =>
    parts.length === 1 || sentence.code || sentence.replacesCode || first.has(sentence);
  return withoutEmptySections(sections.map((section) => mapSentences(section, (it) => (isKept(it) ? it : []))));
}

function whyExtracts(kept: Evidence, { parts }: ResearchState, { runner }: ResearchContext): ExtractsReason {
  if (!runner) return "no-model";
  if (kept.passages.length === 0) return "no-answer";
  return parts.some(({ stopped }) => stopped) ? "budget" : "unusable";
}

/**
 * Marks the answer and the opening's figures where one web page alone backs them. Copies of one text count as one. The
 * user's own files need no second witness.
 */
function flagSingleSources(sections: Section[], { passages, sources }: Evidence): Section[] {
  return sections.map((section) => {
    if (section.heading) return section;
    const [answer] = sentencesOf([section]);
    return mapSentences(section, (sentence) => {
      if (sentence !== answer && !hasFigures(sentence.text)) return sentence;
      const cited = passages.filter(({ id }) => sentence.passageIds.includes(id));
      const backers = new Set(withoutCopies(cited, ({ text }) => text).map(({ sourceId }) => sourceId));
      const isFromWeb = sources.some(({ id, url }) => backers.has(id) && !isLocal(url));
      return backers.size === 1 && isFromWeb ? { ...sentence, singleSource: true } : sentence;
    });
  });
}
