import * as word from "docx";
import { citedSources, isLocal, markerFinder, referenceDetails } from "./citations.ts";
import { hasSingleSource, renderRow, SINGLE_SOURCE_SIGN, showsGaps, spaceAfter, splitAtStop } from "./layout.ts";
import { methodNotes } from "./notes.ts";
import { splitCodeSpans } from "./plain.ts";
import type { Block, Report, ReportSource, Section, Sentence } from "./types.ts";

type Cite = (sentence: Sentence, text?: string) => word.ParagraphChild[];
type Part = word.Paragraph | word.Table;

const FONT = "Calibri";
const ACCENT = "0B5D6B";
/** A4 less its margins, in twentieths of a point. */
const TEXT_WIDTH = 9026;

// Word counts font sizes in half points.
const STYLES: word.IStylesOptions = {
  default: {
    document: { run: { font: FONT, size: 22 }, paragraph: { spacing: { after: 160, line: 288, lineRule: "auto" } } },
    title: {
      run: { font: FONT, size: 44, bold: true },
      paragraph: { spacing: { after: 320, line: 240, lineRule: "auto" } },
    },
    heading1: {
      run: { font: FONT, size: 28, bold: true, color: ACCENT },
      paragraph: { keepNext: true, spacing: { before: 360, after: 120 } },
    },
  },
  paragraphStyles: [
    { id: "Note", name: "Note", run: { size: 18, color: "59636E" }, paragraph: { spacing: { after: 80 } } },
    { id: "Quote", name: "Quote", paragraph: { indent: { left: 480, right: 480 } } },
    { id: "Cell", name: "Cell", run: { size: 20 }, paragraph: { spacing: { before: 60, after: 60 } } },
  ],
};

const STEP_LEVEL: word.ILevelsOptions = {
  level: 0,
  format: word.LevelFormat.DECIMAL,
  text: "%1.",
  style: { paragraph: { indent: { left: 720, hanging: 360 } } },
};

export function renderDocx(report: Report): Promise<Uint8Array> {
  const { labels } = report;
  const cite = citer(report);
  const gaps = report.gaps.length > 0 ? report.gaps.map((gap) => bullet(words(gap))) : [paragraph(labels.noGaps)];
  const children: Part[] = [
    new word.Paragraph({ heading: word.HeadingLevel.TITLE, children: words(report.title) }),
    ...report.notices.map((notice) => paragraph(notice, "Note")),
    ...report.sections.flatMap((section) => renderSection(section, cite, report)),
    ...(showsGaps(report) ? [heading(labels.gaps), ...gaps] : []),
    heading(labels.sources),
    ...citedSources(report).map((source) => reference(source, report)),
    heading(labels.method),
    ...methodNotes(report).map((note) => paragraph(note, "Note")),
  ];
  const pageNumber = new word.TextRun({ children: [word.PageNumber.CURRENT] });
  const footer = new word.Footer({
    children: [new word.Paragraph({ style: "Note", alignment: "center", children: [pageNumber] })],
  });
  return word.Packer.toBuffer(
    new word.Document({
      title: report.title,
      creator: "Conductor",
      styles: STYLES,
      numbering: { config: [{ reference: "steps", levels: [STEP_LEVEL] }] },
      sections: [{ children, footers: { default: footer } }],
    }),
  );
}

function citer(report: Report): Cite {
  const markersOf = markerFinder(report);
  return (sentence, text = sentence.text) => {
    const { words: body, stop } = splitAtStop(text, report);
    const markers = markersOf(sentence).map((number) => {
      const marker = new word.TextRun({ text: `[${number}]`, superScript: true, color: ACCENT });
      return new word.InternalHyperlink({ anchor: `source_${number}`, children: [marker] });
    });
    const doubt = new word.TextRun({ text: ` (${report.labels.unchecked})`, italics: true });
    return [
      ...words(body),
      ...markers,
      ...words(sentence.singleSource ? SINGLE_SOURCE_SIGN : ""),
      ...(sentence.verdict === "unchecked" ? [doubt] : []),
      ...words(stop + spaceAfter(text)),
    ];
  };
}

function renderSection(section: Section, cite: Cite, report: Report): Part[] {
  // Each numbered list is an instance of its own, or Word would count on from the last.
  const firstInstance = report.sections.indexOf(section) * 1000;
  return [
    ...(section.heading ? [heading(section.heading)] : []),
    ...section.blocks.flatMap((block, index) => renderBlock(block, cite, firstInstance + index)),
    ...(hasSingleSource(section) ? [paragraph(`${SINGLE_SOURCE_SIGN} ${report.labels.singleSource}`, "Note")] : []),
  ];
}

function renderBlock(block: Block, cite: Cite, instance: number): Part[] {
  if (block.type === "table") return [table(block.header, block.sentences, cite), paragraph("", "Note")];
  const sentences = block.sentences.map((sentence) => cite(sentence));
  const numbering = { reference: "steps", level: 0, instance };
  if (block.ordered) return sentences.map((children) => new word.Paragraph({ numbering, children }));
  if (block.type === "list") return sentences.map(bullet);
  if (block.type === "quote") return sentences.map((children) => new word.Paragraph({ style: "Quote", children }));
  return [new word.Paragraph({ children: sentences.flat() })];
}

function table(header: string[], rows: Sentence[], cite: Cite): word.Table {
  const cell = (children: word.ParagraphChild[], fill?: string) =>
    new word.TableCell({
      shading: fill ? { fill } : undefined,
      children: [new word.Paragraph({ style: "Cell", children })],
    });
  const body = rows.map((row) => {
    const contents = renderRow(row, words, cite);
    return new word.TableRow({ cantSplit: true, children: contents.map((children) => cell(children)) });
  });
  return new word.Table({
    width: { size: TEXT_WIDTH, type: word.WidthType.DXA },
    columnWidths: header.map(() => Math.floor(TEXT_WIDTH / header.length)),
    margins: { left: 100, right: 100 },
    rows: [
      new word.TableRow({ tableHeader: true, children: header.map((text) => cell(words(text), "E6EFF0")) }),
      ...body,
    ],
  });
}

function reference(source: ReportSource, { labels }: Report): word.Paragraph {
  const linked = new word.TextRun({ text: source.title, style: "Hyperlink" });
  const title = isLocal(source.url)
    ? words(source.title)
    : [new word.ExternalHyperlink({ link: source.url, children: [linked] })];
  // `word.Bookmark` gives every bookmark the same id, and the format requires each to have its own.
  const { number = 0 } = source;
  const anchor = [
    new word.BookmarkStart(`source_${number}`, number),
    ...words(`[${number}] `),
    new word.BookmarkEnd(number),
  ];
  const details = referenceDetails(source, labels).flatMap((detail) => words(`, ${detail}`));
  return new word.Paragraph({ spacing: { after: 80 }, children: [...anchor, ...title, ...details] });
}

function heading(text: string): word.Paragraph {
  return new word.Paragraph({ heading: word.HeadingLevel.HEADING_1, children: words(text) });
}

function paragraph(text: string, style?: string): word.Paragraph {
  return new word.Paragraph({ style, children: words(text) });
}

function bullet(children: word.ParagraphChild[]): word.Paragraph {
  return new word.Paragraph({ bullet: { level: 0 }, children });
}

function words(text: string): word.TextRun[] {
  return splitCodeSpans(text).map((piece, position) =>
    position % 2 ? new word.TextRun({ text: piece.slice(1, -1), font: "Consolas" }) : new word.TextRun(piece),
  );
}
