import { bullets, numbered } from "../text.ts";
import { citedSources, markerFinder, referenceDetails } from "./citations.ts";
import { hasSingleSource, renderRow, SINGLE_SOURCE_SIGN, showsGaps, splitAtStop } from "./layout.ts";
import { methodNotes } from "./notes.ts";
import { splitCodeSpans } from "./plain.ts";
import type { Block, Report, ReportSource, Section, Sentence } from "./types.ts";

/** The only links and markers in the result are those built here, from the sources that were read. */
export function renderMarkdown(report: Report): string {
  const { labels } = report;
  const cite = citer(report);
  const parts = [
    `# ${escapeText(report.title)}`,
    ...report.notices.map((notice) => `*${escapeText(notice)}*`),
    ...report.sections.flatMap((section) => renderSection(section, cite, report)),
    ...renderGaps(report),
    `## ${escapeText(labels.sources)}`,
    ...citedSources(report).map((source) => renderReference(source, report)),
    `## ${escapeText(labels.method)}`,
    bullets(methodNotes(report).map(escapeText)),
  ];
  return `${parts.join("\n\n")}\n`;
}

/** Escapes one line of plain text. A code span stays one, unless it holds something that looks like markup. */
export function escapeText(text: string): string {
  return splitCodeSpans(text)
    .map((piece, position) => {
      if (position % 2 === 0) return escapeProse(piece);
      return /[<[\]|]/.test(piece) ? escapeProse(piece.slice(1, -1)) : piece;
    })
    .join("")
    .replace(/^[#>+=-]/, "\\$&")
    .replace(/^(\d+)([.)])(?=\s|$)/, "$1\\$2");
}

function escapeProse(text: string): string {
  return text
    .replace(/[\\`*[\]|~@]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&")
    .replace(/&(?=#?\w+;)/g, "&amp;")
    .replaceAll("<", "&lt;");
}

/** Escapes `text`, and puts the sentence's markers before its closing full stop. */
type Cite = (sentence: Sentence, text?: string) => string;

function citer(report: Report): Cite {
  const markersOf = markerFinder(report);
  return (sentence, text = sentence.text) => {
    const markers = markersOf(sentence).map((number) => `[${number}]`);
    if (sentence.singleSource) markers.push(SINGLE_SOURCE_SIGN);
    if (sentence.verdict === "unchecked") markers.push(` *(${escapeText(report.labels.unchecked)})*`);
    if (markers.length === 0) return escapeText(text);
    const { words: body, stop } = splitAtStop(text, report);
    const words = escapeText(body);
    return `${words}${stop === "。" && !words.endsWith("!") ? "" : " "}${markers.join("").trim()}${stop}`;
  };
}

function renderSection(section: Section, cite: Cite, { labels }: Report): string[] {
  const { heading, blocks } = section;
  return [
    ...(heading ? [`## ${escapeText(heading)}`] : []),
    ...blocks.map((block) => renderBlock(block, cite)),
    ...(hasSingleSource(section) ? [`${SINGLE_SOURCE_SIGN} *${escapeText(labels.singleSource)}*`] : []),
  ];
}

function renderBlock(block: Block, cite: Cite): string {
  if (block.type === "table") {
    const rows = block.sentences.map((row) => renderRow(row, escapeText, cite));
    const lines = [block.header.map(escapeText), block.header.map(() => "---"), ...rows];
    return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
  }
  if (block.type === "quote") {
    // A quotation's lines come from one passage, so only the last carries its marker.
    const lines = block.sentences.map((line, index, all) =>
      index < all.length - 1 ? escapeText(line.text) : cite(line),
    );
    return lines.map((line) => `> ${line}`).join("  \n");
  }
  const sentences = block.sentences.map((sentence) => cite(sentence));
  if (block.ordered) return numbered(sentences);
  if (block.type === "list") return bullets(sentences);
  return sentences.join(" ").replaceAll("。 ", "。");
}

function renderGaps(report: Report): string[] {
  const { gaps, labels } = report;
  if (!showsGaps(report)) return [];
  return [`## ${escapeText(labels.gaps)}`, gaps.length > 0 ? bullets(gaps.map(escapeText)) : escapeText(labels.noGaps)];
}

function renderReference(source: ReportSource, { labels }: Report): string {
  const title = escapeText(source.title);
  const address = source.url.replace(/[\s()<>[\]\\`"]/g, percentEncoded);
  const link = source.url.startsWith("upload:") ? title : `[${title}](${address})`;
  return [`[${source.number}] ${link}`, ...referenceDetails(source, labels).map(escapeText)].join(", ");
}

function percentEncoded(character: string): string {
  return /[()]/.test(character) ? `%${character.charCodeAt(0).toString(16)}` : encodeURIComponent(character);
}
