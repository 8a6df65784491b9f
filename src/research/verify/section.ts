import type { Run } from "../../engine/types.ts";
import { mapSentences } from "../../report/citations.ts";
import { withoutEmptyBlocks } from "../../report/draft.ts";
import type { RemovedSentence, Sentence } from "../../report/types.ts";
import type { Verified, VerifyRequest } from "./types.ts";

const FIGURE = /\d+(?:[.,]\d+)*/g;

/**
 * Checks each sentence against the passages that it cites. `run` is the section's own step, so any key is free.
 * A `BudgetStop` may escape: the caller then asks again with no model.
 */
export async function verifySection(_run: Run, request: VerifyRequest): Promise<Verified> {
  const removed: RemovedSentence[] = [];
  const section = mapSentences(request.section, (sentence) => {
    const missing = missingFigures(sentence, request);
    if (missing.length === 0) return withQuote(sentence, request);
    removed.push({ text: sentence.text, reason: `Its sources do not give the figure ${missing.join(", ")}.` });
    return [];
  });
  return { section: withoutEmptyBlocks(section), removed };
}

function figuresIn(text: string): string[] {
  return (text.match(FIGURE) ?? []).map((figure) => figure.replace(/[.,]/g, ""));
}

/** An uncited sentence may take its figures from any passage that the writer saw. */
function missingFigures({ text, passageIds }: Sentence, { passages, sources }: VerifyRequest): string[] {
  const cited = passages.filter(({ id }) => passageIds.length === 0 || passageIds.includes(id));
  const origins = sources.filter(({ id }) => cited.some(({ sourceId }) => sourceId === id));
  const texts = [
    ...cited.map((passage) => passage.text),
    ...origins.map(({ title, date }) => `${title} ${date ?? ""}`),
  ];
  const known = new Set(texts.flatMap(figuresIn));
  return (text.match(FIGURE) ?? []).filter((figure) => !known.has(figuresIn(figure)[0] ?? ""));
}

/** A sentence that a cited passage holds word for word is supported. Code cannot judge the others. */
function withQuote(sentence: Sentence, { passages }: VerifyRequest): Sentence {
  const quote = sentence.text;
  const holder = passages.find(({ id, text }) => sentence.passageIds.includes(id) && text.includes(quote));
  if (!holder) return { ...sentence, verdict: "unchecked" };
  return { ...sentence, verdict: "supported", evidence: [{ passageId: holder.id, quote }] };
}
