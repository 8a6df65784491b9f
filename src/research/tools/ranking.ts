import { rankPassages } from "../../sources/ranking.ts";
import type { LibraryHit, Passage, Source } from "../../sources/types.ts";
import { rankSources } from "../../sources/web/rank.ts";
import type { ResearchContext } from "../context.ts";
import type { Excerpt, Lead } from "./types.ts";

const PASSAGES_PER_QUERY = 40;
/** Each further passage of one source counts for less, so that other sources get a hearing. */
const REPEAT_PENALTY = 0.25;
/** A table of contents matches many words and says nothing. */
const CONTENTS_WEIGHT = 0.4;
/** With no model to weed them out, passages below this share of the best one's score are left out. */
const UNJUDGED_FLOOR = 0.5;

export const leadOf = ({ url, title }: Source): Lead => ({ url, title, hops: 0 });

/** Searches passages that are already in hand, as a library would. */
export function searchInHand(words: string, passages: Passage[], sources: Source[]): LibraryHit[] {
  const matching = rankPassages(words, passages, PASSAGES_PER_QUERY);
  return sources.flatMap((source) => {
    const own = matching.filter(({ sourceId }) => sourceId === source.id);
    return own[0] ? [{ source, score: own[0].score, passages: own }] : [];
  });
}

/** Orders passages by their source's rank, which weighs relevance, kind and date, and by their own relevance. */
export function bestFirst(hits: LibraryHit[], { input, today, runner }: ResearchContext, leadTo = leadOf): Excerpt[] {
  const rated = hits.map(({ source, score, passages }) => ({ source, passages, relevance: score }));
  const ranked = rankSources(rated, { prefer: input.prefer, today });
  const floor = runner ? 0 : UNJUDGED_FLOOR * (ranked[0]?.score ?? 0);
  const weighted = ranked.flatMap(({ source, kind, reason, score, passages }) =>
    passages.flatMap(({ score: own, ...passage }, position) => {
      const merit =
        (passage.contents ? CONTENTS_WEIGHT : 1) * score * (passages[0]?.score ? own / passages[0].score : 1);
      const excerpt = { lead: leadTo(source), source: { ...source, kind, reason }, passages: [bare(passage)] };
      return merit >= floor ? [{ excerpt, weight: merit / (1 + REPEAT_PENALTY * position) }] : [];
    }),
  );
  return weighted.sort((a, b) => b.weight - a.weight).map(({ excerpt }) => excerpt);
}

/** A passage as evidence, without what served to move around its document. */
export function bare(passage: Passage & { links?: unknown; anchors?: unknown; leads?: unknown }): Passage {
  const { links: _links, anchors: _anchors, leads: _leads, ...evidence } = passage;
  return evidence;
}
