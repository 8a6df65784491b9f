import { z } from "zod";
import { asData } from "../agents/guard.ts";
import { promptNamed } from "../agents/prompts.ts";
import type { Runner } from "../agents/types.ts";
import type { Cap, Run } from "../engine/types.ts";
import { sentencesOf } from "../report/citations.ts";
import { parseDraft } from "../report/draft.ts";
import type { Sentence } from "../report/types.ts";
import { numbered, paragraphs } from "../text.ts";
import type { ResearchContext } from "./context.ts";
import { pick } from "./evidence.ts";
import { commission } from "./prompting.ts";
import { literalQuestion } from "./questions.ts";
import { listOf, phrase } from "./schemas.ts";
import { lookAt, sideAfterSeeingAll } from "./sides.ts";
import type { Evidence, Retrieval } from "./state.ts";
import { firstSearch } from "./tools/first-search.ts";
import { leadOf } from "./tools/ranking.ts";
import { researchTools } from "./tools/tools.ts";

const MOST_TURNS = 3;
const MOST_GAPS = 12;

const GapResult = z.object({ gaps: listOf(z.object({ gap: z.number(), replacement: phrase(1200) }), MOST_GAPS) });

export interface GapCheck {
  /** For each gap, what stands in its place: itself if it is real, marked `unchecked` if nobody could look. */
  replacements: Sentence[][];
  found?: Evidence & Retrieval;
  stopped?: Cap;
}

export const uncheckedGaps = (gaps: Sentence[]): GapCheck => ({
  replacements: gaps.map((gap) => [{ ...gap, verdict: "unchecked" }]),
});

/** Has a fresh agent look for what a draft says was not found. What it writes instead is verified like any statement. */
export async function checkGaps(
  run: Run,
  gaps: Sentence[],
  cited: Evidence,
  runner: Runner,
  context: ResearchContext,
): Promise<GapCheck> {
  const side = sideAfterSeeingAll(context);
  if (!side) return uncheckedGaps(gaps);
  const looking = await lookAt(side, context);
  const { shown, collection, effort } = looking;
  const texts = gaps.slice(0, MOST_GAPS).map(({ text }) => text);
  const about = { agent: "research/gap-checker", question: "What the draft says was not found" };
  const searches = texts.flatMap((text) => literalQuestion(text, side).searches);
  const room = Math.min(effort.firstCharacters, effort.searchCharacters * texts.length);
  const results = shown.show(await firstSearch(run, looking, searches, room, about));
  const leads = cited.sources.map(leadOf).filter((lead) => collection.has(lead));

  const outcome = await runner.run(run, {
    key: "look",
    prompt: promptNamed(context.prompts, "gap-checker"),
    task: paragraphs(
      commission(context),
      asData("gaps", numbered(texts)),
      asData("documents that the draft cites", shown.name(leads)),
      collection.folders && asData("the user's files", collection.folders.list("").slice(0, 1000)),
      asData("search", results),
    ),
    tools: researchTools(looking),
    result: GapResult,
    maxTurns: MOST_TURNS,
    maxOutputTokens: 500 + 200 * texts.length,
    hasFallback: true,
    about,
  });
  if (!outcome.ok) return uncheckedGaps(gaps);

  const seen = shown.evidence();
  const sourceText = [context.input.topic, ...seen.passages.map(({ text }) => text)].join("\n");
  const replacements = gaps.map((gap, index): Sentence[] => {
    const entry = outcome.value.gaps.find((answer) => answer.gap === index + 1);
    if (!entry) return [{ ...gap, verdict: "unchecked" }];
    const { sections } = parseDraft(entry.replacement, (label) => shown.passageAt(label)?.passage.id, { sourceText });
    const written = sentencesOf(sections).filter(({ cells }) => !cells);
    // A gap that also cites something says more than the look has confirmed.
    const standing: Sentence = { ...gap, verdict: gap.passageIds.length > 0 ? "unchecked" : undefined };
    if (!written.some(({ passageIds }) => passageIds.length > 0)) return [standing];
    return written.map((sentence, place) => ({ ...sentence, continues: place > 0 || gap.continues }));
  });
  const ids = replacements.flat().flatMap(({ passageIds }) => passageIds);
  return { replacements, found: { ...pick(seen, ids), ...shown.retrieval } };
}
