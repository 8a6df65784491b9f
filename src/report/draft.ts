// Reads a writer's Markdown into sections of cited sentences, and writes them back.
import { hasWords, paragraphs } from "../text.ts";
import { introduces, outlineOf, type WrittenBlock } from "./draft-blocks.ts";
import { spaceAfter, splitAtStop } from "./layout.ts";
import { blockMarkdown, fenced } from "./markdown-blocks.ts";
import { hasMarks, type Marks, marksOf, takeMarks } from "./marks.ts";
import { literalText, outsideCode, plainText, splitBold } from "./plain.ts";
import { isCompleteSentence, splitSentences } from "./sentences.ts";
import type { Footing, RemovedSentence, ReportBlock, Section, Sentence } from "./types.ts";

const REFERENCE_HEADING = /^(?:references|sources|bibliography|citations|参考文献|参考资料|来源)\W*$/i;
const ITALICS = /(?<![^\s(“"])([*_])(?=[\p{L}\p{N}(“"])([^*_]+)(?<=\S)\1(?![^\s).,;:!?”"])/gu;

export interface Draft {
  /** From the `# ` heading that opens the draft. */
  title?: string;
  sections: Section[];
  removed: RemovedSentence[];
}

export interface DraftOptions {
  /** The writer met its output limit, so the statement that was cut is dropped. */
  truncated?: boolean;
  /** The text of the passages and the topic. An address in prose becomes `…` unless it stands here. */
  sourceText?: string;
}

/** Gives the id of the passage that a prompt showed under a label such as `P3`. */
export type ResolveLabel = (label: string) => string | undefined;

/** Only words, code and citations of real passages survive. */
export function parseDraft(markdown: string, resolve: ResolveLabel, options: DraftOptions = {}): Draft {
  const { truncated = false, sourceText = "" } = options;
  const removed: RemovedSentence[] = [];
  const seen = new Set<string>();

  /** A model that loops repeats its prose. Steps, rows, code and its introduction may fairly come again later. */
  function isRepeat({ text, code }: Sentence, block: ReportBlock): boolean {
    if (block.sentences.at(-1)?.text === text) return true;
    if (block.type !== "paragraph" || code || introduces(text)) return false;
    if (seen.has(text)) return true;
    seen.add(text);
    return false;
  }

  function read({ block, statements }: WrittenBlock): ReportBlock {
    let opensItem = true;
    for (const { raw, cells, code, continues } of statements) {
      opensItem ||= !continues;
      const { sentence, invented } = readSentence(raw, resolve, cells, sourceText);
      if (code) Object.assign(sentence, { text: code.text, code: code.language ? { language: code.language } : {} });
      if (!(code ? code.text : hasWords(sentence.text)) || isRepeat(sentence, block)) continue;
      if (invented) {
        removed.push({ text: sentence.text, reason: "It cites a passage that was never read." });
        continue;
      }
      block.sentences.push(block.type === "list" && !opensItem ? { ...sentence, continues: true } : sentence);
      opensItem = false;
    }
    if (block.type !== "table") return block;
    return withoutEmptyColumns(
      block.header.map((cell) => wordsOf(cell, sourceText)),
      block.sentences,
    );
  }

  const written = outlineOf(markdown);
  const sections = written.sections.map(({ heading: raw, sub, blocks }): Section => {
    const heading = raw && headingOf(raw, sourceText);
    const isReferences = REFERENCE_HEADING.test(heading ?? "");
    return { ...(heading && { heading }), ...(sub && { sub }), blocks: isReferences ? [] : blocks.map(read) };
  });
  if (truncated) dropUnfinished(sections, markdown);
  const title = headingOf(written.title ?? "", sourceText);
  return { ...(title && { title }), sections: withoutEmptySections(sections), removed };
}

/** One sentence as a model wrote it. It is `invented` when it cites something, and nothing that exists. */
export function readSentence(raw: string, resolve: ResolveLabel, rawCells?: string[], sourceText = "") {
  const { marks } = takeMarks(raw);
  const { labels, gap } = marks;
  const { passageIds, basis, formula, lookFor } = footingOf(marks, resolve);
  const cells = rawCells?.map((cell) => wordsOf(cell, sourceText) || (takeMarks(cell).marks.gap ? "—" : ""));
  const parts = (rawCells ?? []).flatMap((cell, column) =>
    cutAfterMarks(cell).map((part, _, all) => {
      const text = all.length > 1 ? wordsOf(part, sourceText) : (cells?.[column] ?? "");
      return { column, text, ...footingOf(takeMarks(part).marks, resolve) };
    }),
  );
  const sentence: Sentence = {
    text: cells?.join(" | ") ?? wordsOf(raw, sourceText),
    ...(cells && { cells }),
    ...(parts.slice(0, -1).some((part) => part.passageIds.length > 0 || part.basis || part.lookFor) && { parts }),
    ...(basis && { basis }),
    ...(formula && { formula }),
    ...(gap && { gap }),
    ...(lookFor && { lookFor }),
    passageIds,
    ...((passageIds.length > 0 || basis || lookFor) && { verdict: "unchecked" }),
    evidence: [],
  };
  return { sentence, invented: labels.length > 0 && passageIds.length === 0 };
}

/** A mark that moved to the end of its cell would vouch for the sentences after it. Bold words are never cut. */
function cutAfterMarks(cell: string): string[] {
  const parts: string[] = [];
  for (const sentence of splitSentences(cell)) {
    const last = parts.at(-1);
    if (last === undefined || (hasMarks(last) && last.split("**").length % 2 === 1)) parts.push(sentence);
    else parts[parts.length - 1] = last + spaceAfter(last) + sentence;
  }
  return parts.length > 0 ? parts : [cell];
}

function footingOf({ labels, formulas, reasoned, searches }: Marks, resolve: ResolveLabel): Footing {
  const basis = formulas.length > 0 ? "computed" : reasoned && "reasoned";
  const passageIds = [...new Set(labels.flatMap((label) => resolve(label) ?? []))];
  const formula = literalText(formulas.join("; "));
  return {
    passageIds,
    ...(basis && { basis }),
    ...(formula && { formula }),
    ...(searches.length > 0 && { lookFor: searches }),
  };
}

/** The inverse of `parseDraft`. A passage with no label is left out. */
export function draftOf(sections: Section[], labelOf: (passageId: string) => string | undefined): string {
  function prose(sentence: Sentence): string {
    const { text } = sentence;
    const marks = marksOf(sentence, labelOf);
    const { words, stop } = splitAtStop(text);
    return marks ? `${words} ${marks}${stop}` : text;
  }
  const code = (sentence: Sentence): string =>
    fenced(sentence.text, `${sentence.code?.language ?? ""} ${marksOf(sentence, labelOf)}`.trim());
  const style = { plain: (text: string) => text, prose, code };
  return paragraphs(
    ...sections.flatMap(({ heading, sub, blocks }) => [
      heading && `${sub ? "###" : "##"} ${heading}`,
      ...blocks.map((block) => blockMarkdown(block, style)),
    ]),
  );
}

export function withoutEmptyBlocks(section: Section): Section {
  const blocks = section.blocks.filter(({ sentences }) => sentences.length > 0);
  const isOuter = (block?: ReportBlock) => block?.type === "list" && !block.nested;
  const orphaned = (block: ReportBlock, index: number) =>
    block.type === "list" && block.nested && !isOuter(blocks[index - 1]);
  return {
    ...section,
    blocks: blocks.map((block, index) => (orphaned(block, index) ? { ...block, nested: false } : block)),
  };
}

/** A heading with no text of its own stays while a section under it has some. */
export function withoutEmptySections(sections: Section[]): Section[] {
  return sections
    .map(withoutEmptyBlocks)
    .filter(({ blocks, heading, sub }) => blocks.length > 0 || (heading && !sub))
    .filter(({ blocks }, index, all) => blocks.length > 0 || all[index + 1]?.sub);
}

function wordsOf(raw: string, sourceText: string): string {
  const words = outsideCode(takeMarks(raw).text, (prose) =>
    prose
      .replace(/\*\*\*(?=\S)([^*]+)\*\*\*/g, "**$1**")
      .replace(ITALICS, "$2")
      .replace(/\\([*_[\]<>|$#~])/g, "$1"),
  );
  // "3 a.m. [P1]." needs only one of its full stops.
  return plainText(words, sourceText).replace(/(?<=\p{L}\.)\.$/u, "");
}

function headingOf(text: string, sourceText: string): string {
  return splitBold(wordsOf(text, sourceText)).join("");
}

/** A column that held only citations is empty once they have moved to the row. */
function withoutEmptyColumns(header: string[], rows: Sentence[]): ReportBlock {
  const isFilled = (_: unknown, column: number): boolean => rows.some(({ cells }) => cells?.[column]);
  const filled = [...(rows[0]?.cells ?? []).keys()].filter((column) => isFilled(undefined, column));
  const sentences = rows.map((row) => {
    const cells = row.cells?.filter(isFilled) ?? [];
    const parts = row.parts?.flatMap((part) => {
      const column = filled.indexOf(part.column);
      return column < 0 ? [] : { ...part, column };
    });
    // A citation that stood alone in its column is the whole row's.
    const isEachCited = row.passageIds.every((id) => parts?.some(({ passageIds }) => passageIds.includes(id)));
    return { ...row, cells, text: cells.join(" | "), parts: isEachCited ? parts : undefined };
  });
  return { type: "table", header: header.filter(isFilled), sentences };
}

function dropUnfinished(sections: Section[], markdown: string): void {
  const sentences = sections.at(-1)?.blocks.at(-1)?.sentences;
  const last = sentences?.at(-1);
  if (!last) return;
  const ending = last.code ? /\n\s*(?:```|~~~)[^\n]*\s*$/ : /\|\s*$/;
  if (!(last.code || last.cells ? ending.test(markdown) : isCompleteSentence(last.text))) sentences?.pop();
}
