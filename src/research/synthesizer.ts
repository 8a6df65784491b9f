import { z } from "zod";
import { asData } from "../agents/guard.ts";
import { promptNamed } from "../agents/prompts.ts";
import type { Runner } from "../agents/types.ts";
import type { Run } from "../engine/types.ts";
import { sum } from "../lists.ts";
import { sentencesOf } from "../report/citations.ts";
import { plainText, shorten } from "../report/plain.ts";
import type { Disagreement } from "../report/types.ts";
import { bullets, paragraphs } from "../text.ts";
import { unlessCapped } from "./caps.ts";
import type { ResearchContext } from "./context.ts";
import { KEPT_AFTER } from "./effort.ts";
import { askWithEvidence, evidenceOf, type LabelledEvidence, merge, pick, withSources } from "./evidence.ts";
import { evidenceToRevise } from "./follow-up.ts";
import { commission, reportLanguage } from "./prompting.ts";
import { acceptQuestions, ProposedQuestion } from "./questions.ts";
import { listOf, passageLabels, phrase } from "./schemas.ts";
import { sideAfterSeeingAll } from "./sides.ts";
import type { Evidence, Outline, ResearchFinding, ResearchState, SectionBrief, WritingTask } from "./state.ts";

const MAX_SECTIONS = 12;
const MAX_DISAGREEMENTS = 4;
const SENT_BACK = { questions: 3, searches: 3 };

const POINT_LENGTH = 800;
const backedPoint = { point: phrase(POINT_LENGTH), passages: passageLabels(40) };
const SynthesizerReply = z.object({
  title: phrase(150),
  answer: z.object(backedPoint),
  sections: listOf(z.object({ heading: phrase(120), ...backedPoint, words: z.number().nullish() }), MAX_SECTIONS),
  disagreements: listOf(z.object({ about: phrase(), sides: listOf(z.object(backedPoint), 4) }), MAX_DISAGREEMENTS),
  missing: listOf(ProposedQuestion, SENT_BACK.questions),
});
type SynthesizerReply = z.infer<typeof SynthesizerReply>;

const FACT_WORDS = 120;
/** A shorter report is one writer's job. docs/quality.md has the comparison. */
const TEAM_WORDS = 2000;
const WORDS_PER_SECTION = 250;
const SHORTEST_SECTION = 60;
const BYTES_PER_WORD = 6;

type Research = Pick<ResearchState, "plan" | "findings"> & Partial<Pick<ResearchState, "outline">>;

/** Decides the answer and divides a long report among writers. It may first send the researchers back, once. */
export async function synthesizer(run: Run, state: Research, context: ResearchContext): Promise<{ outline: Outline }> {
  const { runner, input } = context;
  const evidence = allEvidence(state, context);
  if (!runner || evidence.passages.length === 0) return { outline: { briefs: [], disagreements: [] } };

  const words = wordsFor(state, context);
  const passageIds = evidence.passages.map(({ id }) => id);
  const oneWriter = (): Outline => ({ briefs: [{ role: "whole", passageIds, words }], disagreements: [] });
  // After a cap, what is left goes furthest in one prompt.
  const isCapped = state.findings.some(({ stopped }) => stopped);
  const evidenceWords = sum(evidence.passages.map(({ text }) => Buffer.byteLength(text))) / BYTES_PER_WORD;
  const length = Math.min(words, evidenceWords);
  if (isCapped || passageIds.length === 1 || state.plan.kind === "revision") return { outline: oneWriter() };
  const isShared = input.arrangement?.synthesizer ?? length > TEAM_WORDS;
  if (!isShared) return { outline: oneWriter() };

  const outline = await unlessCapped(
    async () => (await drawOutline(run.keeping(KEPT_AFTER.synthesis), state, runner, context)) ?? oneWriter(),
    oneWriter,
  );
  const headings = outline.briefs.flatMap(({ heading }) => heading ?? []);
  if (headings.length > 0 && !outline.sendBack) run.emit("outline", `Outline: ${headings.join("; ")}`, { headings });
  return { outline };
}

/** What the researchers kept, and for a revision the earlier report's evidence too. */
export function allEvidence({ plan, findings }: Research, { earlier }: ResearchContext): Evidence {
  const inherited = plan.kind === "revision" && earlier ? [evidenceToRevise(earlier)] : [];
  const { passages, sources } = merge([...inherited, evidenceOf(findings)]);
  return withSources(
    passages.filter(({ sourceId }) => !plan.dropped?.includes(sourceId)),
    sources,
  );
}

/** Each writer's brief, with the evidence for it. */
export function assignments(state: Research & Pick<ResearchState, "outline">, context: ResearchContext): WritingTask[] {
  const { plan, findings, outline } = state;
  const evidence = allEvidence(state, context);
  return outline.briefs.map(({ passageIds, role }, position) => ({
    position,
    briefs: outline.briefs,
    plan: { kind: plan.kind },
    evidence: pick(evidence, passageIds),
    notes: role === "whole" ? notesOf(findings) : [],
  }));
}

function wordsFor({ plan }: Research, { input, effort, earlier }: ResearchContext): number {
  if (input.words) return input.words;
  if (plan.kind !== "revision") return plan.kind === "fact" ? FACT_WORDS : effort.words;
  const bytes = sum(sentencesOf(earlier?.sections ?? []).map(({ text }) => Buffer.byteLength(text)));
  return Math.max(effort.words, Math.round(bytes / BYTES_PER_WORD));
}

function notesOf(findings: ResearchFinding[]): string[] {
  return findings
    .flatMap(({ summary, missing }) => [summary, ...missing.map((text) => `Not found: ${text}`)])
    .filter(Boolean);
}

async function drawOutline(
  run: Run,
  state: Research,
  runner: Runner,
  context: ResearchContext,
): Promise<Outline | undefined> {
  const [evidence, words] = [allEvidence(state, context), wordsFor(state, context)];
  const prompt = promptNamed(context.prompts, "synthesizer");
  const sections = Math.max(
    2,
    Math.min(MAX_SECTIONS, Math.round(words / WORDS_PER_SECTION), Math.floor(evidence.passages.length / 2)),
  );
  const closing = paragraphs(
    asData("the researchers' notes", bullets(notesOf(state.findings))),
    `Plan ${sections} sections, or fewer if the evidence is thin, for ${words - openingWords(words)} words in all. Write in ${reportLanguage(context)}.`,
  );
  const outcome = await askWithEvidence(runner, {
    evidence,
    instructions: prompt.text + commission(context) + closing,
    ask: (key, { text }) =>
      runner.run(run, {
        key,
        prompt,
        task: paragraphs(commission(context), text, closing),
        result: SynthesizerReply,
        maxOutputTokens: 1000 + 300 * sections,
      }),
  });
  const outline = outcome.ok ? acceptOutline(outcome.value, outcome.shown, words) : undefined;
  if (!outcome.ok || !outline) {
    run.warn("The synthesizer's reply was unusable, so one writer wrote the whole report.");
    return undefined;
  }

  const side = sideAfterSeeingAll(context);
  if (!side || state.outline || context.input.arrangement?.laterRounds === false) return outline;
  // A conflict is looked into before it is reported.
  const conflicts = outline.disagreements.map(({ about }) => ({
    question: `Do the sources really conflict, or speak of different things? ${about}`,
    searches: [{ words: about }],
  }));
  const sendBack = acceptQuestions([...conflicts, ...outcome.value.missing], side, SENT_BACK);
  return sendBack.length > 0 ? { ...outline, sendBack } : outline;
}

const openingWords = (words: number): number => Math.min(200, Math.max(60, Math.round(words / 10)));
const line = (text: string, length = POINT_LENGTH): string => shorten(plainText(text), length);

function acceptOutline(proposed: SynthesizerReply, shown: LabelledEvidence, words: number): Outline | undefined {
  const backed = ({ point, passages }: SynthesizerReply["answer"]) => ({
    point: line(point),
    passageIds: shown.resolveAll(passages),
  });
  const themes = proposed.sections
    .map((section) => ({ heading: line(section.heading, 120), ...backed(section), words: section.words ?? 0 }))
    .filter(({ heading, passageIds }) => heading && passageIds.length > 0)
    .slice(0, MAX_SECTIONS);
  if (themes.length === 0) return undefined;

  const disagreements = proposed.disagreements
    .map(({ about, sides }): Disagreement => {
      const real = sides.map(backed).filter(({ passageIds }) => passageIds.length > 0);
      return { about: line(about), sides: real.map(({ point, passageIds }) => ({ position: point, passageIds })) };
    })
    .filter(({ sides }) => sides.length >= 2)
    .slice(0, MAX_DISAGREEMENTS);
  const answer = backed(proposed.answer);
  if (answer.passageIds.length === 0) answer.passageIds = themes.flatMap(({ passageIds }) => passageIds.slice(0, 1));

  const opening: SectionBrief = { role: "opening", ...answer, words: openingWords(words) };
  const disputes = disagreements.length > 0 ? [disputeBrief(disagreements)] : [];
  const left = words - sum([opening, ...disputes].map((brief) => brief.words));
  const hasLengths = themes.every((theme) => theme.words > 0);
  const shareOf = (theme: (typeof themes)[number]) => (hasLengths ? theme.words : theme.passageIds.length);
  const sections = themes.map((theme): SectionBrief => {
    const share = shareOf(theme) / sum(themes.map(shareOf));
    return { role: "theme", ...theme, words: Math.max(SHORTEST_SECTION, Math.round(left * share)) };
  });
  return { title: line(proposed.title, 150), briefs: [opening, ...sections, ...disputes], disagreements };
}

function disputeBrief(disagreements: Disagreement[]): SectionBrief {
  const describe = ({ about, sides }: Disagreement) =>
    `${about} (${sides.map(({ position }) => position).join(" / ")})`;
  return {
    role: "disagreements",
    point: disagreements.map(describe).join("; "),
    passageIds: disagreements.flatMap(({ sides }) => sides.flatMap(({ passageIds }) => passageIds)),
    words: 70 * disagreements.length,
  };
}
