import { fileURLToPath } from "node:url";
import type { Passage, Source } from "../sources/types.ts";
import { hasWords } from "../text.ts";
import { fill, type Labels } from "./labels.ts";
import { literalText, plainText, shorten } from "./plain.ts";
import type { RankedSource, Report, ReportSource, Section, Sentence, Verdict } from "./types.ts";

export function sentencesOf(sections: Section[]): Sentence[] {
  return sections.flatMap(({ blocks }) => blocks.flatMap(({ sentences }) => sentences));
}

export function countVerdicts({ sections }: Report, wanted: Verdict): number {
  return sentencesOf(sections).filter(({ verdict }) => verdict === wanted).length;
}

export function mapSentences(section: Section, change: (sentence: Sentence) => Sentence | Sentence[]): Section {
  return {
    ...section,
    blocks: section.blocks.map((block) => ({ ...block, sentences: block.sentences.flatMap(change) })),
  };
}

/** Numbers the cited sources in the order that the text first cites them, and lists the others after. */
export function numberSources(sections: Section[], passages: Passage[], sources: RankedSource[]): ReportSource[] {
  const byId = new Map(passages.map((passage) => [passage.id, passage]));
  const cited = sentencesOf(sections).flatMap(({ passageIds }) => passageIds.flatMap((id) => byId.get(id) ?? []));
  const citations = new Map<string, { number: number; pages: Set<number> }>();
  for (const { sourceId, page } of cited) {
    const citation = citations.get(sourceId) ?? { number: citations.size + 1, pages: new Set() };
    citations.set(sourceId, citation);
    if (page) citation.pages.add(page);
  }
  return sources
    .map((source): ReportSource => {
      const { number, pages = [] } = citations.get(source.id) ?? {};
      return { ...source, title: titleOf(source), number, pages: [...pages].sort((a, b) => a - b) };
    })
    .sort((a, b) => (a.number ?? sources.length + 1) - (b.number ?? sources.length + 1));
}

export function citedSources({ sources }: Pick<Report, "sources">): ReportSource[] {
  return sources.filter(({ number }) => number);
}

/** Looks up the source of a passage. */
export function sourceFinder(report: Report): (passageId: string) => ReportSource | undefined {
  const sources = new Map(report.sources.map((source) => [source.id, source]));
  const byPassage = new Map(report.passages.map(({ id, sourceId }) => [id, sources.get(sourceId)]));
  return (passageId) => byPassage.get(passageId);
}

/** Looks up the numbers to print after a sentence, in rising order. */
export function markerFinder(report: Report): (sentence: Sentence) => number[] {
  const sourceOf = sourceFinder(report);
  return ({ passageIds }) => [...new Set(passageIds.flatMap((id) => sourceOf(id)?.number ?? []))].sort((a, b) => a - b);
}

export function isLocal(url: string): boolean {
  return !/^https?:/.test(url);
}

/** A page's site, or a file's name. */
export function placeOf(url: string): string {
  if (!isLocal(url)) return new URL(url).hostname.replace(/^www\./, "");
  const path = url.startsWith("file:") ? fileURLToPath(url) : decodeURIComponent(url.slice(url.indexOf(":") + 1));
  return path.split(/[/\\]/).at(-1) ?? path;
}

/** A title fit to show. Many pages are named after their site, which without its `www.` is a name and not a link. */
export function titleOf({ title, url }: Source, length = 200): string {
  const words = plainText(title.replace(/\bwww\.(?=[\w.-]+(?:\s|$))/gi, ""), title);
  return shorten(hasWords(words) ? words : literalText(placeOf(url)), length);
}

/** The source's title, and the heading under which the passage stands. */
export function placeInSource({ heading = "" }: Passage, source: Source): string {
  const within = heading === source.title ? "" : shorten(plainText(heading, heading), 100);
  return [titleOf(source, 100), within].filter(Boolean).join(": ");
}

/** What a reference says after its title: place, pages, date and any retraction. */
export function referenceDetails(source: ReportSource, labels: Labels): string[] {
  const place = plainText(placeOf(source.url));
  return [
    place === source.title ? "" : place,
    source.pages.length > 0 ? fill(labels.page, { pages: source.pages.join(", ") }) : "",
    plainText(source.date ?? ""),
    source.retracted ? labels.retracted : "",
  ].filter(Boolean);
}

export interface Claim {
  text: string;
  verdict: Verdict;
  evidence: { source_id: string; quote: string }[];
}

/** The `sources` and `claims` of a run. Source number `n` is `sources[n - 1]`. */
export function publicFields(report: Report) {
  const sourceOf = sourceFinder(report);
  const claims = sentencesOf(report.sections).flatMap(({ text, verdict, evidence }): Claim[] => {
    const quotes = evidence.map(({ passageId, quote }) => ({ source_id: sourceOf(passageId)?.id ?? "", quote }));
    return verdict ? [{ text, verdict, evidence: quotes }] : [];
  });
  return { sources: citedSources(report).map(({ id, title, url }) => ({ id, title, url })), claims };
}
