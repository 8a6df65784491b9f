import type { Source } from "../types.ts";
import { isKind, KINDS, kindOf, type SourceKind } from "./kinds.ts";
import { isInDomains } from "./urls.ts";

export interface RankedCandidate {
  source: Pick<Source, "url" | "date" | "kind" | "retracted">;
  /** On any scale that starts at 0. */
  relevance: number;
}

interface Ranking {
  kind: SourceKind;
  /** From 0 to 1. */
  score: number;
  /** Such as "highly relevant; official source (primary); published 2026-03-01". */
  reason: string;
}

const PREFERRED_BOOST = 1.5;
const RETRACTED_PENALTY = 0.2;
/** The most that age can cost: less than the step from a primary source to a blog. */
const AGE_PENALTY = 0.06;
const HALF_LIFE_MS = 3 * 365 * 86_400_000;

/** Best first: by relevance, then by kind and date. Age is counted from `today`, or else from the newest source. */
export function rankSources<Item extends RankedCandidate>(
  items: Item[],
  { prefer = [], today }: { prefer?: string[]; today?: string } = {},
): (Item & Ranking)[] {
  const best = items.reduce((most, { relevance }) => Math.max(most, relevance), 0);
  const newest = items.reduce((latest, { source: { date = "" } }) => (date > latest ? date : latest), "");

  const ranked = items.map((item) => {
    const { url, date, retracted } = item.source;
    const kind = isKind(item.source.kind) ? item.source.kind : kindOf(url);
    const relevance = best > 0 ? item.relevance / best : 0;
    const preferred = isInDomains(url, prefer);

    let score = relevance * KINDS[kind].weight * (1 - AGE_PENALTY * staleness(date, today ?? newest));
    if (prefer.length > 0 && !preferred) score /= PREFERRED_BOOST;
    if (retracted) score *= RETRACTED_PENALTY;

    const reasons = [
      retracted && "retracted",
      describeRelevance(relevance),
      preferred && "preferred domain",
      KINDS[kind].label,
      date ? `published ${date}` : "undated",
    ];
    return { ...item, kind, score, reason: reasons.filter(Boolean).join("; ") };
  });
  return ranked.sort((a, b) => b.score - a.score);
}

/** From 0 (new) towards 1. An undated source counts as middle-aged. */
function staleness(date: string | undefined, today: string): number {
  const ageMs = Date.parse(today) - Date.parse(date ?? "");
  return Number.isNaN(ageMs) ? 0.5 : 1 - 0.5 ** (Math.max(0, ageMs) / HALF_LIFE_MS);
}

function describeRelevance(share: number): string {
  if (share >= 0.75) return "highly relevant";
  return share >= 0.4 ? "relevant" : "partly relevant";
}
