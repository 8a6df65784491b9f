import { fileURLToPath } from "node:url";
import type { Passage, Source } from "../sources/types.ts";
import { hasWords } from "../text.ts";
import { itemsOf } from "./layout.ts";
import { literalText, plainText, shorten, splitBold } from "./plain.ts";
import type { Basis, RankedSource, Report, ReportSource, ReportText, Section, Sentence, Verdict } from "./types.ts";

export function sentencesOf(sections: Section[]): Sentence[] {
  return sections.flatMap(({ blocks }) => blocks.flatMap(({ sentences }) => sentences));
}

export function countVerdicts({ sections }: Report, wanted: Verdict): number {
  return sentencesOf(sections).filter(({ verdict }) => verdict === wanted).length;
}

/** When the sentence that opens a list's item is dropped, the next one opens it. */
export function mapSentences(section: Section, change: (sentence: Sentence) => Sentence | Sentence[]): Section {
  const changeItem = (item: Sentence[]): Sentence[] =>
    item.flatMap(change).map((one, index) => (index === 0 && one.continues ? { ...one, continues: false } : one));
  return {
    ...section,
    blocks: section.blocks.map((block) => ({ ...block, sentences: itemsOf(block.sentences).flatMap(changeItem) })),
  };
}

/** In the order that the text first cites them. */
export function citedPassages(sections: Section[], passages: Passage[]): Passage[] {
  const byId = new Map(passages.map((passage) => [passage.id, passage]));
  const ids = new Set(sentencesOf(sections).flatMap(({ passageIds }) => passageIds));
  return [...ids].flatMap((id) => byId.get(id) ?? []);
}

/** Numbers the cited sources in the order that the text first cites them, and lists the others after. */
export function numberSources(sections: Section[], passages: Passage[], sources: RankedSource[]): ReportSource[] {
  const citations = new Map<string, { number: number; pages: Set<number> }>();
  for (const { sourceId, page } of citedPassages(sections, passages)) {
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
export function sourceFinder(report: ReportText): (passageId: string) => ReportSource | undefined {
  const sources = new Map(report.sources.map((source) => [source.id, source]));
  const byPassage = new Map(report.passages.map(({ id, sourceId }) => [id, sources.get(sourceId)]));
  return (passageId) => byPassage.get(passageId);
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

/** A page's site, or a file's path from the folder that was given. */
export function originOf({ url, path }: Pick<Source, "url" | "path">): string {
  return literalText(path ?? placeOf(url));
}

/** A title fit to show. Many pages are named after their site, which without its `www.` is a name and not a link. */
export function titleOf({ title, url }: Source, length = 200): string {
  const words = plainText(title.replace(/\bwww\.(?=[\w.-]+(?:\s|$))/gi, ""), title);
  return shorten(hasWords(words) ? words : literalText(placeOf(url)), length);
}

/** The source's title and the passage's heading. A title such as "Install" names no product, so a folder is added. */
export function placeInSource({ heading = "" }: Passage, source: Source): string {
  const path = source.path?.includes("/") ? ` (${originOf(source)})` : "";
  const within = heading === source.title ? "" : shorten(plainText(heading, heading), 100);
  return [titleOf(source, 100) + path, within].filter(Boolean).join(": ");
}

export interface ShownClaim {
  text: string;
  verdict: Verdict;
  basis?: Basis;
  formula?: string;
  evidence: { source_id: string; quote: string; location?: string }[];
}

/** The `sources` and `claims` of a run. Source number `n` is `sources[n - 1]`. */
export function publicFields(report: Report) {
  const passages = new Map(report.passages.map((passage) => [passage.id, passage]));
  const claims = sentencesOf(report.sections).flatMap((sentence): ShownClaim[] => {
    const { text, verdict, basis = "source", formula } = sentence;
    const evidence = sentence.evidence.map(({ passageId, quote, location }) => {
      const passage = passages.get(passageId);
      return { source_id: passage?.sourceId ?? "", quote, location: location ?? passage?.location };
    });
    return verdict
      ? [{ text: sentence.code ? text : splitBold(text).join(""), verdict, basis, formula, evidence }]
      : [];
  });
  return { sources: citedSources(report).map(({ id, title, url }) => ({ id, title, url })), claims };
}
