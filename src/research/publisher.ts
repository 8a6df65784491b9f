import { jsonAttachment } from "../engine/attachments.ts";
import type { Run } from "../engine/types.ts";
import { uniqueBy } from "../lists.ts";
import { commandHint } from "../package.ts";
import { citedSources, isLocal, mapSentences, numberSources, publicFields, sentencesOf } from "../report/citations.ts";
import { withoutEmptyBlocks } from "../report/draft.ts";
import { extractSections } from "../report/extracts.ts";
import { builtInLabels, ENGLISH_LABELS, fill, type Labels } from "../report/labels.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { plainText, shorten } from "../report/plain.ts";
import { type ExtractsReason, REPORT_ATTACHMENT, type Report, type Section } from "../report/types.ts";
import { withoutCopies } from "../sources/copies.ts";
import { sourceId } from "../sources/ids.ts";
import type { Context } from "./context.ts";
import { evidenceOf, merge } from "./evidence.ts";
import { openQuestions, pagesMissed, pagesRead, questionsAsked } from "./gaps.ts";
import type { Evidence, State } from "./state.ts";
import { hasFigures } from "./verify/inspect.ts";

const MAX_EXTRACTS = 12;

/** Shows the finished report, and keeps it with the run for exports and follow-up questions. */
export function publisher(run: Run, state: State, context: Context): Record<string, never> {
  const report = assembleReport(state, context);
  if (report.extracts && report.extracts !== "no-model") {
    run.warn(`${ENGLISH_LABELS[report.extracts]} The report quotes the best passages instead.`);
  }
  if (context.nested) return {};
  run.show({ final_report: renderMarkdown(report), ...publicFields(report), removed: report.removed });
  run.attach(jsonAttachment(REPORT_ATTACHMENT, report));
  return {};
}

/** Joins the parts, in code and with no model. With no usable prose, the best passages stand in. */
export function assembleReport(state: State, context: Context): Report {
  const { plan, findings, outline, parts } = state;
  const { topic } = context.input;
  const labels = state.labels ?? builtInLabels(plan.language) ?? ENGLISH_LABELS;
  const kept = evidenceOf(findings);
  const evidence = kept.passages.length > 0 ? kept : merge(findings);
  const prose = joinParts(state, labels);
  const extracts = sentencesOf(prose).some(({ passageIds }) => passageIds.length > 0)
    ? undefined
    : whyExtracts(state, context);
  const sections = extracts
    ? extractSections(evidence.passages.slice(0, MAX_EXTRACTS), evidence.sources, topic)
    : prose;
  const sources = numberSources(sections, evidence.passages, evidence.sources);
  const cited = citedSources({ sources });
  const isCapped = [plan, ...findings, outline, ...parts].some(({ stopped }) => stopped);
  const notices = extracts
    ? [labels.extracts, fill(labels[extracts], { command: `\`${commandHint("setup")}\`` })]
    : [isCapped && labels.cutShort, cited.length === 1 && labels.oneSource].filter((notice) => notice !== false);
  return {
    topic,
    title: (!extracts && outline.title) || shorten(plainText(topic), 150),
    language: plan.language,
    date: context.today,
    labels,
    extracts,
    notices,
    sections: extracts || cited.length === 1 ? sections : flagSingleSources(sections, evidence),
    sources,
    passages: evidence.passages,
    questions: questionsAsked(findings),
    disagreements: outline.disagreements,
    gaps: (outline.gaps ?? openQuestions(findings)).map((gap) => plainText(gap)),
    removed: parts.flatMap(({ removed }) => removed),
    sawLocalText: findings.some(({ lane }) => lane === "local") || Boolean(context.earlier?.usedLocalText),
    ...coverage(state, cited, context),
  };
}

/** Parts arrive in the outline's order. A sentence that two writers both wrote stays where it first stands. */
function joinParts({ parts, outline }: State, labels: Labels): Section[] {
  const sections = parts.flatMap((part, position) =>
    outline.briefs[position]?.role === "disagreements"
      ? part.sections.map((section) => ({ ...section, heading: labels.disagreements }))
      : part.sections,
  );
  const first = new Set(uniqueBy(sentencesOf(sections), ({ text }) => text));
  return sections
    .map((section) => withoutEmptyBlocks(mapSentences(section, (sentence) => (first.has(sentence) ? sentence : []))))
    .filter(({ blocks }) => blocks.length > 0);
}

function whyExtracts({ findings, parts }: State, { models }: Context): ExtractsReason {
  if (!models) return "no-model";
  if (evidenceOf(findings).passages.length === 0) return "no-answer";
  return parts.some(({ stopped }) => stopped) ? "budget" : "unusable";
}

/** The key claims are the opening's first sentence, which is the answer, and its figures. Copies of one text count as one source. */
function flagSingleSources(sections: Section[], { passages }: Evidence): Section[] {
  return sections.map((section) => {
    if (section.heading) return section;
    const [answer] = sentencesOf([section]);
    return mapSentences(section, (sentence) => {
      if (sentence !== answer && !hasFigures(sentence.text)) return sentence;
      const cited = passages.filter(({ id }) => sentence.passageIds.includes(id));
      const backers = new Set(withoutCopies(cited, ({ text }) => text).map(({ sourceId }) => sourceId));
      return backers.size === 1 ? { ...sentence, singleSource: true } : sentence;
    });
  });
}

function coverage(
  { files, findings }: State,
  cited: { url: string }[],
  { web }: Context,
): Pick<Report, "files" | "web"> {
  const local = cited.filter(({ url }) => isLocal(url)).length;
  const read = pagesRead(findings);
  const missed = pagesMissed(findings).filter(({ url }) => !read.has(sourceId(url)));
  return {
    files: files && { ...files, cited: local },
    web: web ? { read: read.size, cited: cited.length - local, missed } : undefined,
  };
}
