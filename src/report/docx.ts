import * as word from "docx";
import { labelsOf } from "./labels.ts";
import * as layout from "./layout.ts";
import { methodNotes } from "./notes.ts";
import { spansOf, withoutInvisible } from "./plain.ts";
import { citationFinder, type Reference, referencesOf } from "./references.ts";
import type { Report, ReportBlock, Section, Sentence } from "./types.ts";

type Cite = (sentence: Sentence) => word.ParagraphChild[];
type Part = word.Paragraph | word.Table;

const FONT = "Calibri";
const CODE_FONT = "Consolas";
const ACCENT = "0B5D6B";
const SOFT = "59636E";
const FAILED = "FBDCD4";
const ITEM_INDENT = 720;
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
    heading2: {
      run: { font: FONT, size: 24, bold: true, color: "1F2328" },
      paragraph: { keepNext: true, spacing: { before: 240, after: 80 } },
    },
  },
  paragraphStyles: [
    { id: "Code", name: "Code", paragraph: { keepLines: true, spacing: { line: 240, lineRule: "auto" } } },
    { id: "Note", name: "Note", run: { size: 18, color: SOFT }, paragraph: { spacing: { after: 80 } } },
    { id: "Quote", name: "Quote", paragraph: { indent: { left: 480, right: 480 } } },
    { id: "Cell", name: "Cell", run: { size: 20 }, paragraph: { spacing: { before: 60, after: 60 } } },
  ],
};

export function renderDocx(stored: Report): Promise<Uint8Array> {
  const report = fitForXml(stored);
  const { labels } = report;
  const cite = citer(report);
  const gaps = layout.gapsToList(report);
  const { summary, unread } = methodNotes(report);
  // Each list of steps has a numbering of its own, or Word would count on from the last.
  const steps = report.sections.flatMap(({ blocks }) => blocks.filter((block) => "ordered" in block && block.ordered));
  const children: Part[] = [
    new word.Paragraph({ heading: word.HeadingLevel.TITLE, children: words(report.title) }),
    ...report.notices.map((notice) => paragraph(notice, "Note")),
    ...report.sections.flatMap((section) => renderSection(section, cite, steps, report)),
    ...(gaps.length > 0 ? [heading(labels.gaps)] : []),
    ...gaps.map((gap) => new word.Paragraph({ bullet: { level: 0 }, children: words(gap) })),
    heading(labels.sources),
    ...referencesOf(report).map(reference),
    heading(labels.method),
    ...[summary, ...unread].map((note) => paragraph(note, "Note")),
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
      numbering: { config: steps.map(numberingOf) },
      sections: [{ children, footers: { default: footer } }],
    }),
  );
}

/** One character that XML forbids, such as U+FFFF, makes Word refuse the whole file. */
function fitForXml(report: Report): Report {
  return JSON.parse(JSON.stringify(report), (_, value) =>
    typeof value === "string" ? withoutInvisible(value).replace(/[\v\f]/g, " ") : value,
  );
}

function numberingOf(block: ReportBlock, index: number) {
  const level: word.ILevelsOptions = {
    level: 0,
    format: word.LevelFormat.DECIMAL,
    text: "%1.",
    start: "start" in block ? block.start : 1,
    style: { paragraph: { indent: { left: ITEM_INDENT, hanging: 360 } } },
  };
  return { reference: `steps-${index}`, levels: [level] };
}

function citer(report: Report): Cite {
  const labels = labelsOf(report);
  const citationsOf = citationFinder(report);
  return (sentence) => {
    const { text } = sentence;
    const working = layout.workingOf(sentence);
    const markers = citationsOf(sentence).flatMap(({ number, letters, places }) => {
      const marker = new word.TextRun({ text: `[${number}]${letters}`, superScript: true, color: ACCENT });
      return [
        new word.InternalHyperlink({ anchor: `source_${number}`, children: [marker] }),
        ...places.flatMap(({ name, link }, index) =>
          linked(`${index > 0 ? "," : ""}\u00a0${name}`, link, { superScript: true, color: SOFT }),
        ),
      ];
    });
    const doubt = layout.doubtOf(sentence, labels);
    const look = sentence.verdict === "unsupported" ? { shading: { fill: FAILED } } : undefined;
    const marks = [
      ...(working ? [new word.TextRun({ text: ` (${working})`, size: 18, color: SOFT })] : []),
      ...markers,
      ...words(layout.signsOf(sentence), { superScript: true, color: SOFT }),
      ...words(doubt && ` ${doubt}`, { ...look, italics: true }),
    ];
    if (sentence.code) return marks.length > 0 ? [...words(`${labels.codeSource} `), ...marks] : [];
    const { words: body, stop } = layout.splitAtStop(text, report);
    return [...words(body, look), ...marks, ...words(stop + layout.spaceAfter(text))];
  };
}

function renderSection(section: Section, cite: Cite, steps: ReportBlock[], report: Report): Part[] {
  const notes = layout.signNotes(section, report.sections, labelsOf(report));
  return [
    ...(section.heading ? [heading(section.heading, section.sub)] : []),
    ...section.blocks.flatMap((block) => renderBlock(block, cite, steps)),
    ...notes.map(({ sign, meaning }) => paragraph(`${sign} ${meaning}`, "Note")),
  ];
}

function renderBlock(block: ReportBlock, cite: Cite, steps: ReportBlock[]): Part[] {
  if (block.type === "table") return [table(block.header, block.sentences, cite), paragraph("", "Note")];
  if (block.type === "paragraph") return flow(block.sentences, cite);
  if (block.type === "quote") {
    return block.sentences.map((line) => new word.Paragraph({ style: "Quote", children: cite(line) }));
  }
  const numbering = { reference: `steps-${steps.indexOf(block)}`, level: 0 };
  const opening = block.ordered ? { numbering } : { bullet: { level: block.nested ? 1 : 0 } };
  return layout.itemsOf(block.sentences).flatMap((item) => flow(item, cite, opening));
}

/** A paragraph, or with `opening` an item, whose first stretch carries the number or bullet. */
function flow(sentences: Sentence[], cite: Cite, opening?: word.IParagraphOptions): word.Paragraph[] {
  const inside = opening && { indent: { left: ITEM_INDENT } };
  return layout.stretchesOf(sentences).flatMap((stretch, index) => {
    const position = index === 0 ? opening : inside;
    const children = stretch.flatMap((sentence) => cite(sentence));
    if (!stretch[0]?.code) return new word.Paragraph({ ...position, children });
    const code = codeLines(stretch[0].text);
    return [
      new word.Paragraph({ ...position, style: "Code", shading: { fill: "F3F2EE" }, keepNext: true, children: code }),
      ...(children.length > 0 ? [new word.Paragraph({ ...inside, style: "Note", children })] : []),
    ];
  });
}

function codeLines(code: string): word.TextRun[] {
  return code.split("\n").map((line, index) => {
    return new word.TextRun({ text: line, font: CODE_FONT, size: 18, break: index > 0 ? 1 : 0 });
  });
}

function table(header: string[], rows: Sentence[], cite: Cite): word.Table {
  const cell = (children: word.ParagraphChild[], fill?: string) =>
    new word.TableCell({
      shading: fill ? { fill } : undefined,
      children: [new word.Paragraph({ style: "Cell", children })],
    });
  const body = rows.map((row) => {
    const contents = layout.renderRow(row, (text) => words(text), cite);
    const fill = row.verdict === "unsupported" ? FAILED : undefined;
    return new word.TableRow({ cantSplit: true, children: contents.map((children) => cell(children.flat(), fill)) });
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

function reference({ source, link, details, places }: Reference): word.Paragraph {
  // `word.Bookmark` gives every bookmark the same id, and the format requires each to have its own.
  const { number = 0 } = source;
  const children = [
    new word.BookmarkStart(`source_${number}`, number),
    ...words(`[${number}] `),
    new word.BookmarkEnd(number),
    ...linked(source.title, link),
    ...details.flatMap((detail) => words(`, ${detail}`)),
    ...places.flatMap((place) => [
      ...words(", "),
      ...words(place.letter ?? "", { superScript: true }),
      ...linked(place.name, place.link),
    ]),
  ];
  return new word.Paragraph({ spacing: { after: 80 }, children });
}

function linked(text: string, link?: string, look?: word.IRunOptions): word.ParagraphChild[] {
  if (!link) return words(text, look);
  return [new word.ExternalHyperlink({ link, children: words(text, look ?? { style: "Hyperlink" }) })];
}

function heading(text: string, sub = false): word.Paragraph {
  const level = sub ? word.HeadingLevel.HEADING_2 : word.HeadingLevel.HEADING_1;
  return new word.Paragraph({ heading: level, children: words(text) });
}

function paragraph(text: string, style?: string): word.Paragraph {
  return new word.Paragraph({ style, children: words(text) });
}

function words(text: string, look?: word.IRunOptions): word.ParagraphChild[] {
  return spansOf(text).map(
    (span) =>
      new word.TextRun({
        ...look,
        text: span.text,
        ...(span.code && { font: CODE_FONT }),
        ...(span.bold && { bold: true }),
      }),
  );
}
