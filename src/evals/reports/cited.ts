// The one form in which every arm's report is judged: Markdown with markers such as [2], and the files behind them.
import { existsSync, realpathSync, statSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { unescape as decodePercents } from "node:querystring";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { type Labels, labelsOf } from "../../report/labels.ts";
import { doubtOf, gapsToList, signNotes, signsOf, splitAtStop, workingOf } from "../../report/layout.ts";
import { type BlockStyle, blockMarkdown, fenced } from "../../report/markdown-blocks.ts";
import type { Report, Sentence } from "../../report/types.ts";
import { bullets, paragraphs } from "../../text.ts";

export const CitedSource = z.object({
  number: z.int().min(1),
  file: z.string().describe("Its path from the folder."),
  page: z.int().min(1).optional().describe("For a PDF."),
  section: z.string().optional(),
});
export type CitedSource = z.infer<typeof CitedSource>;

export interface CitedReport {
  text: string;
  sources: CitedSource[];
}

export const isPdf = (file: string): boolean => /\.pdf$/i.test(file);

/** A model wrote the name, so only a file that really lies in the corpus counts. */
export function isInCorpus(corpus: string, file: string): boolean {
  const path = resolve(corpus, file);
  return existsSync(path) && realpathSync(path).startsWith(realpathSync(corpus) + sep) && statSync(path).isFile();
}

export function sourceLabel({ number, file, page, section }: CitedSource): string {
  return [`[${number}] ${file}`, page && `p. ${page}`, section].filter(Boolean).join(", ");
}

export function withSources({ text, sources }: CitedReport): string {
  return paragraphs(text, sources.length > 0 && `## Sources\n\n${bullets(sources.map(sourceLabel))}`);
}

/** Leaves out the report's account of its own checks, which would tell the judge who wrote it and what to think. */
export function citedFrom(report: Report, corpus: string): CitedReport {
  const sources: CitedSource[] = [];
  const sections = new Map<CitedSource, Set<string>>();

  function numberOf(passageId: string): number[] {
    const passage = report.passages.find(({ id }) => id === passageId);
    const url = report.sources.find(({ id }) => id === passage?.sourceId)?.url;
    if (!passage || !url) return [];
    const [file, page] = [fileOf(url, corpus), passage.page];
    const known = sources.find((source) => source.file === file && source.page === page);
    const source = known ?? { number: sources.length + 1, file, page };
    if (!known) sources.push(source);
    if (passage.location && !page) sections.set(source, (sections.get(source) ?? new Set()).add(passage.location));
    return [source.number];
  }
  const markersOf = ({ passageIds }: Sentence) =>
    [...new Set(passageIds.flatMap(numberOf))].map((number) => `[${number}]`).join("");

  const gaps = gapsToList(report);
  const text = paragraphs(
    `# ${report.title}`,
    ...report.notices,
    ...report.sections.flatMap((section) => [
      section.heading && `${section.sub ? "###" : "##"} ${section.heading}`,
      ...section.blocks.map((block) => blockMarkdown(block, styleOf(markersOf, labelsOf(report)))),
      ...signNotes(section, report.sections, labelsOf(report)).flatMap(({ sign, meaning }) =>
        sign === signsOf({ basis: "reasoned" }) ? `${sign} *${meaning}*` : [],
      ),
    ]),
    gaps.length > 0 && `## ${report.labels.gaps}\n\n${bullets(gaps)}`,
  );
  return {
    text,
    sources: sources.map((it) => ({ ...it, section: [...(sections.get(it) ?? [])].join("; ") || undefined })),
  };
}

/** A web page is looked for in the corpus under its address's path, as in a copy of the site. */
function fileOf(url: string, corpus: string): string {
  if (url.startsWith("file:")) {
    const path = fileURLToPath(url);
    return relative(corpus, existsSync(path) ? realpathSync(path) : path);
  }
  const path = decodePercents(new URL(url).pathname).replace(/^\//, "");
  return [path, join(path, "index.html")].find((file) => isInCorpus(corpus, file)) ?? url;
}

function styleOf(markersOf: (sentence: Sentence) => string, labels: Labels): BlockStyle {
  const marksOf = (sentence: Sentence): string =>
    [
      sentence.formula && `(${workingOf(sentence)})`,
      sentence.verdict !== "unsupported" && doubtOf(sentence, labels),
      markersOf(sentence),
    ]
      .map((mark) => (mark ? ` ${mark}` : ""))
      .join("") + signsOf({ ...sentence, singleSource: false });
  return {
    plain: (text) => text,
    prose(sentence) {
      const { words, stop } = splitAtStop(sentence.text);
      return words + marksOf(sentence) + stop;
    },
    citesCodeAbove: true,
    code: (sentence) => `${fenced(sentence.text, sentence.code?.language)}\n${marksOf(sentence).trim()}`,
  };
}
