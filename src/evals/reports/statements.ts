// Cuts a report into the statements that are judged. It reads only the Markdown, so every arm is cut alike.
import { type MarkedToken, marked, type Token } from "marked";
import { hasWords, oneLine } from "../../text.ts";

export interface CitedStatement {
  /** A sentence, a table's row or a block of code, without markers. */
  text: string;
  /** The numbers of the sources that it cites. */
  cites: number[];
  /** The heading or the table's header that comes just before it. */
  under?: string;
}

const CODE_SPAN = /(`+).+?\1/gs;
const MARKER = / ?\[(\d+(?:, ?\d+)*)\]/g;
/** A stop, with any closing marks and markers after it. An abbreviation's or an initial's does not count. */
const SENTENCE_END =
  /(?<!\b(?:e\.g|i\.e|vs|cf|pp?|No|Inc|approx|[A-Z]\.[A-Z]))[.!?][*_"”)]*(?: ?\[[\d, ]+\])*\s+|[。！？]/g;

/** The text with its code spans blanked, since `a[1]` cites nothing and `a. b` ends nothing. Positions are kept. */
const withoutCode = (text: string): string => text.replace(CODE_SPAN, (span) => "x".repeat(span.length));

export function statementsOf(markdown: string): CitedStatement[] {
  const statements: CitedStatement[] = [];
  let headings: string[] = [];

  function add(statement: CitedStatement, inherited: number[]): void {
    // Markers that stand alone, as under a block of code, belong to what came before them.
    if (!hasWords(statement.text)) {
      const last = statements.at(-1);
      if (last) last.cites = [...new Set([...last.cites, ...statement.cites])];
      return;
    }
    const cites = statement.cites.length > 0 ? statement.cites : inherited;
    statements.push({ text: statement.text, cites, under: headings.join("\n") || undefined });
    headings = [];
  }

  /** A list, table or block of code that cites nothing takes the sources of the sentence that introduces it. */
  function walk(tokens: Token[], inherited: number[]): void {
    for (const token of tokens as MarkedToken[]) {
      const last = headings.length === 0 ? statements.at(-1) : undefined;
      const introduced = last && (token.type === "code" || /:\**$/.test(last.text)) ? last.cites : inherited;
      if (token.type === "heading") headings.push(token.raw.trim());
      else if (token.type === "code") add({ text: token.raw.trim(), cites: [] }, introduced);
      else if (token.type === "blockquote") walk(token.tokens, introduced);
      else if (token.type === "list") for (const item of token.items) walk(item.tokens, introduced);
      else if (token.type === "table") {
        const [header, ...rows] = [token.header, ...token.rows].map((row) =>
          parse(row.map(({ text }) => text).join(" | ")),
        );
        headings.push(`Table: ${header?.text}`);
        for (const row of rows) add(row, header?.cites.length ? header.cites : introduced);
      } else if ("text" in token) for (const sentence of sentencesOf(token.text)) add(parse(sentence), inherited);
    }
  }

  walk(marked.lexer(markdown), []);
  return statements;
}

function sentencesOf(text: string): string[] {
  const ends = [...withoutCode(text).matchAll(SENTENCE_END)].map((end) => end.index + end[0].length);
  return [0, ...ends].map((start, at) => text.slice(start, ends[at]));
}

function parse(sentence: string): CitedStatement {
  const markers = [...withoutCode(sentence).matchAll(MARKER)];
  const text = sentence.replace(MARKER, (whole, _, at) => (markers.some(({ index }) => index === at) ? "" : whole));
  const cites = markers.flatMap(([, numbers = ""]) => numbers.split(",").map(Number));
  return { text: oneLine(text), cites: [...new Set(cites)] };
}

/** Words as a reader counts them: markers, bullets and the bars of a table are none. */
export function countWords(markdown: string): number {
  return markdown.replace(MARKER, "").split(/\s+/).filter(hasWords).length;
}
