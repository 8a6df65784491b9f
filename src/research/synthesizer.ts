import { z } from "zod";
import type { Run } from "../engine/types.ts";
import type { Models } from "../models/types.ts";
import { plainText, shorten } from "../report/plain.ts";
import type { Disagreement } from "../report/types.ts";
import { bullets, paragraphs } from "../text.ts";
import { unlessCapped } from "./caps.ts";
import type { Context } from "./context.ts";
import { KEPT_AFTER } from "./effort.ts";
import { consult, type Exhibit, evidenceOf, pick, SOURCE_TEXT_IS_DATA } from "./evidence.ts";
import { openQuestions } from "./gaps.ts";
import { commission, reportLanguage } from "./prompting.ts";
import { listOf, passageLabels, phrase } from "./schemas.ts";
import type { Assignment, Brief, Evidence, Outline, State } from "./state.ts";

const MAX_SECTIONS = 12;
const MAX_DISAGREEMENTS = 4;
const MAX_GAPS = 6;

const backedPoint = { point: phrase(), passages: passageLabels(15) };
const reply = z.object({
  title: phrase(150),
  answer: z.object(backedPoint),
  sections: listOf(z.object({ heading: phrase(120), passages: passageLabels(15) }), MAX_SECTIONS),
  disagreements: listOf(z.object({ about: phrase(), sides: listOf(z.object(backedPoint), 4) }), MAX_DISAGREEMENTS),
  gaps: listOf(phrase(), MAX_GAPS),
});

// Every writer waits for this reply, so it holds nothing that they can work out from their own passages.
const SYSTEM = `You are the editor of a research report. Read all the evidence, decide what it adds up to, and brief the writers. They work at the same time, and each sees only your outline and the passages you assign. Go only by the evidence. ${SOURCE_TEXT_IS_DATA}

title: plain and specific, at most eight words.
answer: the conclusion that a busy reader needs, in at most 20 words, with up to five passages that carry it. If the evidence does not settle what the topic asks, that is the conclusion.
sections: shaped by what the topic asks (steps for a how-to, criteria for a choice, reasons for a verdict), not a tour of the sources. Leave out passages that are merely related. Each has a heading of at most six words, without figures, that marks its ground off from the others, and its passages, best first: two or more, so fold a lone passage into the nearest section. Give each useful passage to one section only, and passages that say the same thing to the same one. No introduction, summary or conclusion.
disagreements: only where passages really conflict on the same matter, such as different figures for one thing or opposite findings. Name the matter, and each side in a few words. It gets a section of its own. Usually empty.
gaps: up to three things that the topic asks for and the evidence does not tell, each as a question of at most eight words. Empty if none.

Name passages by number: [2,5] for P2 and P5. Reply with compact JSON only.`;

const FACT_WORDS = 120;
/** A shorter report is one writer's job: a team repeats itself. docs/evaluation.md has the comparison. */
const TEAM_WORDS = 800;
/** A writer who is asked for more than this share of the evidence's own length pads. */
const WORDS_PER_EVIDENCE_WORD = 0.8;
const BYTES_PER_WORD = 6;
const SHORTEST_SECTION = 60;

type Research = Pick<State, "plan" | "findings">;

/** Finds the themes and disagreements, and divides the report among the writers. */
export async function synthesizer(run: Run, state: Research, context: Context): Promise<{ outline: Outline }> {
  const { models, input, effort } = context;
  const evidence = evidenceOf(state.findings);
  if (!models || evidence.passages.length === 0) return { outline: { briefs: [], disagreements: [] } };

  const words = input.words ?? (state.plan.kind === "fact" ? FACT_WORDS : effort.words);
  const passageIds = evidence.passages.map(({ id }) => id);
  const onePrompt = (): Outline => ({ briefs: [{ role: "whole", passageIds, words }], disagreements: [] });
  // After a cap, what is left goes furthest in one prompt.
  const isCapped = state.findings.some(({ stopped }) => stopped);
  const needsTeam = Math.min(words, wordsWorth(evidence)) >= TEAM_WORDS;
  const isShared = passageIds.length > 1 && (input.arrangement?.synthesizer ?? needsTeam);
  if (isCapped || !isShared) return { outline: onePrompt() };

  const job = { evidence, words, open: openQuestions(state.findings) };
  const outline = await unlessCapped(
    async () => (await drawOutline(run.keeping(KEPT_AFTER.synthesis), job, models, context)) ?? onePrompt(),
    onePrompt,
  );
  const headings = outline.briefs.flatMap(({ heading }) => heading ?? []);
  if (headings.length > 0) run.emit("outline", `Outline: ${headings.join("; ")}`, { headings });
  return { outline };
}

/** The longest text that this evidence can fill. */
function wordsWorth({ passages }: Evidence): number {
  const bytes = passages.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
  return Math.round((WORDS_PER_EVIDENCE_WORD * bytes) / BYTES_PER_WORD);
}

/** Each writer's brief, with the evidence for it. */
export function assignments({ plan, findings, outline }: Research & Pick<State, "outline">): Assignment[] {
  const evidence = evidenceOf(findings);
  return outline.briefs.map(({ passageIds }, position) => ({
    position,
    briefs: outline.briefs,
    kind: plan.kind,
    evidence: pick(evidence, passageIds),
  }));
}

async function drawOutline(
  run: Run,
  { evidence, words, open }: { evidence: Evidence; words: number; open: string[] },
  models: Models,
  context: Context,
): Promise<Outline | undefined> {
  const sections = sectionsFor(words, evidence);
  const closing = paragraphs(
    open.length > 0 && `The researchers found no full answer to:\n${bullets(open)}`,
    `Plan ${sections} sections, or fewer if the evidence is thin. Write in ${reportLanguage(context)}.`,
  );
  const answer = await consult(models, {
    evidence,
    instructions: SYSTEM + commission(context) + closing,
    ask: (key, passages) =>
      models.object(run, key, {
        name: "outline",
        schema: reply,
        system: SYSTEM,
        prompt: paragraphs(commission(context), passages, closing),
        maxOutputTokens: 900 + 150 * sections,
      }),
  });
  const outline = answer.ok
    ? withinEvidence(acceptOutline(answer.value, answer.shown, words, sections), evidence)
    : undefined;
  if (!outline) run.warn("The synthesizer's reply was unusable, so one prompt wrote the whole report.");
  return outline;
}

/**
 * Each further section lengthens the outline and shortens what the slowest writer has to write, so the count that
 * finishes soonest grows with the root of the length: six for 1,200 words, and nine for 2,500. Each needs two passages.
 */
function sectionsFor(words: number, { passages }: Evidence): number {
  const quickest = Math.round(Math.sqrt(words / 33));
  return Math.max(2, Math.min(MAX_SECTIONS, quickest, Math.floor(passages.length / 2)));
}

function withinEvidence(outline: Outline | undefined, evidence: Evidence): Outline | undefined {
  const fit = (brief: Brief): Brief => {
    const worth = Math.max(SHORTEST_SECTION, wordsWorth(pick(evidence, brief.passageIds)));
    return { ...brief, words: Math.min(brief.words, worth) };
  };
  return outline && { ...outline, briefs: outline.briefs.map(fit) };
}

const line = (text: string, length = 300): string => shorten(plainText(text), length);

function acceptOutline(
  proposed: z.infer<typeof reply>,
  shown: Exhibit,
  words: number,
  limit: number,
): Outline | undefined {
  const backed = ({ point, passages }: typeof proposed.answer) => ({
    point: line(point),
    passageIds: shown.resolveAll(passages),
  });
  const themes = proposed.sections
    .map(({ heading, passages }) => ({ heading: line(heading, 120), passageIds: shown.resolveAll(passages) }))
    .filter(({ heading, passageIds }) => heading && passageIds.length > 0)
    .slice(0, limit + 1);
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

  const opening: Brief = { role: "opening", ...answer, words: Math.min(200, Math.max(60, Math.round(words / 10))) };
  const disputes = disagreements.length > 0 ? [disputeBrief(disagreements)] : [];
  const left = words - [opening, ...disputes].reduce((sum, brief) => sum + brief.words, 0);
  // A section is never stretched to make up for those that thin evidence ruled out.
  const each = Math.max(SHORTEST_SECTION, Math.round(left / Math.max(themes.length, limit - 1)));
  return {
    title: line(proposed.title, 150),
    briefs: [opening, ...themes.map((theme): Brief => ({ role: "theme", ...theme, words: each })), ...disputes],
    disagreements,
    gaps: proposed.gaps
      .map((gap) => line(gap))
      .filter(Boolean)
      .slice(0, MAX_GAPS),
  };
}

function disputeBrief(disagreements: Disagreement[]): Brief {
  const describe = ({ about, sides }: Disagreement) =>
    `${about} (${sides.map(({ position }) => position).join(" / ")})`;
  return {
    role: "disagreements",
    point: disagreements.map(describe).join("; "),
    passageIds: disagreements.flatMap(({ sides }) => sides.flatMap(({ passageIds }) => passageIds)),
    words: 70 * disagreements.length,
  };
}
