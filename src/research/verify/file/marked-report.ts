// Someone's report with a verdict on each claim, in the form that the page and the exports show.
import { uniqueBy } from "../../../lists.ts";
import { numberSources } from "../../../report/citations.ts";
import { ENGLISH_LABELS } from "../../../report/labels.ts";
import type { Report, ReportBlock, Section, Sentence } from "../../../report/types.ts";
import { termsOf } from "../../../sources/terms.ts";
import type { Passage } from "../../../sources/types.ts";
import { rankLines } from "../exhibits.ts";
import { type Line, quotationsOf } from "../lines.ts";
import { type Checked, sourcesRead, tallyOf } from "./result.ts";
import type { OpenedSource } from "./sources.ts";
import type { ReadBlock, Statement } from "./statements.ts";

export function markedReport(
  name: string,
  blocks: ReadBlock[],
  checked: Checked[],
  opened: Map<string, OpenedSource>,
): Report {
  const shown = checked.map((one) => ({ ...one, passages: passagesFor(one) }));
  const marked = new Map(shown.map((one) => [one.claim.statement, marksOf(one, one.passages)]));
  const sentenceOf = (statement: Statement): Sentence => {
    const { text, cells, code } = statement;
    return { text, cells, ...(code && { code: {} }), passageIds: [], evidence: [], ...marked.get(statement) };
  };
  const [first] = blocks;
  const title = first?.type === "heading" && !first.statements[0]?.isClaim ? first.statements[0]?.text : undefined;
  const sections = sectionsOf(blocks.slice(title ? 1 : 0), sentenceOf);
  const passages = uniqueBy(
    shown.flatMap((one) => one.passages),
    ({ id }) => id,
  );
  const sources = sourcesRead(opened).map((source) => ({ ...source, reason: "" }));
  return {
    topic: name,
    title: title ?? name,
    language: "en",
    date: new Date().toISOString().slice(0, 10),
    labels: {
      ...ENGLISH_LABELS,
      method: "About this check",
      researched: "Checked on {date}.",
      checks: "Sources are numbered anew. A claim that is not supported points to the closest passage of each source.",
    },
    notices: [[`A check of ${name}.`, ...tallyOf(checked)].join(" ")],
    sections,
    sources: numberSources(sections, passages, sources),
    passages,
    questions: [],
    disagreements: [],
    gaps: [],
    removed: [],
    sawLocalText: true,
  };
}

/** The passages that support a claim, or else the closest one of each source that it cites, for the reader to compare. */
function passagesFor({ claim, verdict, lines }: Checked): Passage[] {
  const closest = (): Line[] =>
    claim.exhibits.flatMap((exhibit) => rankLines(termsOf(claim.text), [exhibit])[0] ?? exhibit.lines[0] ?? []);
  const shown = verdict === "supported" ? lines : claim.cited ? closest() : [];
  return [...new Set(shown.map(({ part }) => part as Passage))];
}

function marksOf({ claim, verdict, reason, lines, formula = claim.formula }: Checked, passages: Passage[]) {
  const evidence = passages.flatMap((passage) =>
    quotationsOf(lines.filter(({ part }) => part === passage)).map(({ quote, location }) => ({
      passageId: passage.id,
      quote,
      location,
    })),
  );
  const basis = claim.basis ?? (formula ? ("computed" as const) : undefined);
  return { verdict, reason, basis, formula, evidence, passageIds: passages.map(({ id }) => id) };
}

function sectionsOf(blocks: ReadBlock[], sentenceOf: (statement: Statement) => Sentence): Section[] {
  let open: Section = { blocks: [] };
  const sections = [open];
  for (const read of blocks) {
    const [first] = read.statements;
    if (read.type === "heading" && !first?.isClaim) {
      open = { heading: first?.text, sub: (read.level ?? 2) > 2, blocks: [] };
      sections.push(open);
      continue;
    }
    const block = blockOf(read, read.statements.map(sentenceOf));
    const last = open.blocks.at(-1);
    if (last && runsOn(last, block)) last.sentences.push(...block.sentences);
    else open.blocks.push(block);
  }
  return sections.filter(({ heading, blocks }) => heading || blocks.length > 0);
}

function blockOf({ type, number, columns = [] }: ReadBlock, sentences: Sentence[]): ReportBlock {
  if (type === "row") return { type: "table", header: columns, sentences };
  if (type !== "item") return { type: type === "quote" ? "quote" : "paragraph", sentences };
  const item = sentences.map((sentence, index) => ({ ...sentence, continues: index > 0 }));
  return { type: "list", ordered: number !== undefined, start: number, sentences: item };
}

/** Items and rows are read one by one, and shown as one list or table. */
function runsOn(last: ReportBlock, next: ReportBlock): boolean {
  if (last.type === "table" && next.type === "table") return last.header.join() === next.header.join();
  return last.type === "list" && next.type === "list" && last.ordered === next.ordered && next.start !== 1;
}
