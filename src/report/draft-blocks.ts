// Cuts a writer's Markdown into sections, blocks and statements, each still with its marks.
import { Marked, type MarkedToken, type Token, type Tokens } from "marked";
import { oneLine } from "../text.ts";
import { hasMarks, leadingMarks, takeMarks } from "./marks.ts";
import { maskCode, outsideCode, splitBold, withoutInvisible } from "./plain.ts";
import { splitSentences } from "./sentences.ts";
import type { ReportBlock } from "./types.ts";

const LEAD_IN = /^\*\*[^*]{1,60}\*\*[.:]?$/;

/** `<commit>` at the start of a line is text, and `---` under a paragraph makes no heading of it. */
const markdownReader = new Marked({ tokenizer: { html: () => undefined, lheading: () => undefined } });

/** A statement as it was written. For a block of code, `raw` holds only its marks. */
interface Written {
  raw: string;
  cells?: string[];
  code?: { text: string; language?: string };
  continues?: boolean;
}

export interface WrittenBlock {
  block: ReportBlock;
  statements: Written[];
}

interface WrittenSection {
  heading?: string;
  sub?: boolean;
  blocks: WrittenBlock[];
}

export function outlineOf(markdown: string): { title?: string; sections: WrittenSection[] } {
  const tokens = markdownReader.lexer(tidied(markdown)) as MarkedToken[];
  const first = tokens.find((token) => token.type === "heading");
  const title = first?.depth === 1 ? first : undefined;
  const parts: { heading?: Tokens.Heading; body: MarkedToken[] }[] = [{ body: [] }];
  for (const token of tokens) {
    if (token === title || token.type === "space") continue;
    if (token.type === "heading") parts.push({ heading: token, body: [] });
    else parts.at(-1)?.body.push(token);
  }
  const sections = parts.map(({ heading, body }) => ({
    heading: heading?.text,
    sub: heading && heading.depth > 2,
    blocks: blocksOf(body.flatMap(unnested)),
  }));
  return { title: title?.text, sections };
}

/** Of a draft that is still being written, all that stands before its latest heading. */
export function finishedSections(soFar: string): string {
  const tokens = markdownReader.lexer(soFar);
  const latest = tokens.findLastIndex((token) => token.type === "heading" && token.depth > 1);
  return tokens
    .slice(0, Math.max(0, latest))
    .map(({ raw }) => raw)
    .join("");
}

export const introduces = (raw: string): boolean => /[:：]\**$/.test(takeMarks(raw).text.trim());

/** Mends what models get wrong often enough: a fence around everything, `(P1)`, and marks on a closing fence. */
function tidied(markdown: string): string {
  const text = withoutInvisible(markdown).trim();
  const [, language, inside = ""] = /^`{3,}(markdown|md)?\r?\n(.*)\n`{3,}$/s.exec(text) ?? [];
  const lines = (language || (hasMarks(inside) && !inside.includes("```")) ? inside : text).split(/\r?\n/);
  // Beside proper citations, `(P1)` is more likely a name.
  const citesInRound = !/[[【]P\d/i.test(text);
  let open: string | undefined;
  return lines
    .map((line) => {
      const [, indent = "", fence, rest = ""] = /^(\s*(?:(?:[-*]|\d+\.) +)?)(`{3,}|~{3,})\s*([^`]*)$/.exec(line) ?? [];
      if (!open && !fence) return outsideCode(line, (prose) => withSquareBrackets(prose, citesInRound));
      if (!open) open = fence;
      else if (fence?.startsWith(open) && leadingMarks(rest) === rest.trim()) {
        open = undefined;
        if (rest) return `${indent}${fence}\n${indent}${rest}`;
      }
      return line;
    })
    .join("\n");
}

function withSquareBrackets(prose: string, citesInRound: boolean): string {
  const text = prose.replace(/\\\[(P\d+)\\\]/g, "[$1]").replaceAll("(reasoned)", "[reasoned]");
  return citesInRound ? text.replace(/\((P\d+(?:, ?P\d+)*)\)/g, "[$1]") : text;
}

/** A table or a list of bullets inside an item stands after it, and the list counts on below. */
function unnested(token: MarkedToken): MarkedToken[] {
  if (token.type !== "list") return [token];
  const isBlock = (inner: Token) => inner.type === "table" || (inner.type === "list" && !inner.ordered);
  const at = token.items.findIndex(({ tokens }) => tokens.some(isBlock));
  const item = token.items[at];
  if (!item) return [token];
  const cut = item.tokens.findIndex(isBlock);
  const above = { ...token, items: [...token.items.slice(0, at), { ...item, tokens: item.tokens.slice(0, cut) }] };
  const below = { ...token, start: (Number(token.start) || 1) + at + 1, items: token.items.slice(at + 1) };
  const rest = (item.tokens.slice(cut) as MarkedToken[]).filter(({ type }) => type !== "space");
  // Only what stands straight under the item can be indented there.
  if (rest[0]?.type === "list") Object.assign(rest[0], { nested: true });
  return [above, ...rest, ...(below.items.length > 0 ? unnested(below) : [])];
}

function blocksOf(tokens: MarkedToken[]): WrittenBlock[] {
  const blocks: WrittenBlock[] = [];
  for (const [index, token] of tokens.entries()) {
    const last = blocks.at(-1);
    if (token.type === "table") blocks.push(tableOf(token));
    else if (token.type === "list") {
      const statements = token.items.flatMap((item) =>
        statementsOf(item.tokens).map((statement, position) => ({ ...statement, continues: position > 0 })),
      );
      const start = token.ordered && Number(token.start) > 1 ? { start: Number(token.start) } : {};
      const nested = "nested" in token && { nested: true };
      // Code that is not indented under its step ends the list for Markdown, but not for its writer.
      const goesOn =
        last?.block.type === "list" && last.block.ordered === token.ordered && last.statements.at(-1)?.code;
      if (goesOn && !nested && !("nested" in last.block)) last.statements.push(...statements);
      else
        blocks.push({
          block: { type: "list", ordered: token.ordered, ...start, ...nested, sentences: [] },
          statements,
        });
    } else {
      const statements = statementsOf([token], last?.statements);
      const isBetweenItems = tokens.slice(index + 1, index + 3).some(({ type }) => type === "list");
      const isIntroduced = introduces(last?.statements.at(-1)?.raw ?? "");
      const joins =
        last?.block.type === "paragraph" ||
        (last?.block.type === "list" && (last.block.ordered || isBetweenItems || isIntroduced));
      if (statements[0]?.code && joins) last?.statements.push({ ...statements[0], continues: true });
      else if (statements.length > 0) blocks.push({ block: { type: "paragraph", sentences: [] }, statements });
    }
  }
  for (const { statements } of blocks) lendMarksToCode(statements);
  return blocks;
}

/** The statements of a paragraph or of one item. Marks that open a paragraph go to what stands `before` it. */
function statementsOf(tokens: Token[], before: Written[] = []): Written[] {
  const statements: Written[] = [];
  for (const token of tokens as MarkedToken[]) {
    if (token.type === "blockquote") statements.push(...statementsOf(token.tokens));
    else if (token.type === "list") statements.push(...flattened(token));
    else if (token.type === "table") statements.push(...tableOf(token).statements.map(({ raw }) => ({ raw })));
    else if (token.type === "code" && !(token.codeBlockStyle && hasMarks(token.text))) statements.push(codeOf(token));
    else if ("text" in token) {
      const text = oneLine(token.text);
      const earlier = statements.length > 0 ? statements : before;
      const marks = leadingMarks(text);
      const takers = earlier.at(-1)?.code ? earlier.slice(-1) : earlier.filter(({ raw }) => !hasMarks(raw));
      const isForEarlier = marks === text || Boolean(earlier.at(-1)?.code);
      if (isForEarlier) for (const taker of takers) taker.raw += bracketsIn(marks);
      statements.push(...sentencesIn(isForEarlier ? text.slice(marks.length) : text).map((raw) => ({ raw })));
    }
  }
  return statements;
}

const bracketsIn = (text: string): string => /[[【].*[\]】]/.exec(text)?.[0] ?? "";

/** A list inside an item runs on in that item, so its fragments need punctuation to stay apart. */
function flattened({ items }: Tokens.List): Written[] {
  return items.flatMap((item, index) => {
    const statements = statementsOf(item.tokens);
    const last = statements.at(-1);
    const isOpen = last && !last.code && !/[.!?;:,。！？；：]\W*$/.test(maskCode(takeMarks(last.raw).text));
    if (isOpen) last.raw += index < items.length - 1 ? ";" : ".";
    return statements;
  });
}

function codeOf({ text, lang = "" }: Tokens.Code): Written {
  const language = /^[\w+#.-]{1,30}(?=[\s[]|$)/.exec(lang)?.[0];
  return { raw: bracketsIn(lang), code: { text: text.replace(/^\s*\n/, "").trimEnd(), language } };
}

/** Code with no marks of its own rests on what the sentence before it cites. */
function lendMarksToCode(statements: Written[]): void {
  for (const [index, statement] of statements.entries()) {
    if (!statement.code || hasMarks(statement.raw)) continue;
    const { labels, reasoned } = takeMarks(statements[index - 1]?.raw ?? "").marks;
    const lent = labels.length === 0 && reasoned ? ["reasoned"] : labels;
    statement.raw = lent.map((mark) => `[${mark}]`).join("");
  }
}

function sentencesIn(paragraph: string): string[] {
  // Bold that spans sentences is closed and opened again, so that each can stand alone.
  const restressed = splitBold(paragraph).map((piece, position) =>
    position % 2 ? `**${splitSentences(piece).join("** **")}**` : piece,
  );
  const sentences: string[] = [];
  for (const sentence of splitSentences(restressed.join(""))) {
    const last = sentences.at(-1) ?? "";
    sentences.push(LEAD_IN.test(last) && !hasMarks(last) ? `${sentences.pop()} ${sentence}` : sentence);
  }
  return sentences;
}

/** Markdown's own rules would split a cell at a bar in its code, and drop marks that follow the last bar. */
function tableOf({ raw, header }: Tokens.Table): WrittenBlock {
  const [top = "", , ...lines] = raw.trim().split("\n");
  const rows = lines.map((line) => line.trim()).filter((line) => leadingMarks(line) !== line);
  const below = lines.filter((line) => !rows.includes(line.trim())).map(bracketsIn);
  const shared = [...takeMarks(top).marks.labels.map((label) => `[${label}]`), ...below].join("");
  const statements = rows.map((row) => {
    const all = cellsIn(row);
    const cells = header.map((_, n) => (n < header.length - 1 ? (all[n] ?? "") : all.slice(n).join(" ")));
    return { raw: cells.join(" | ") + (hasMarks(row) ? "" : shared), cells };
  });
  return { block: { type: "table", header: header.map(({ text }) => text), sentences: [] }, statements };
}

function cellsIn(row: string): string[] {
  const line = outsideCode(row, (prose) => prose.replace(/<br\s*\/?>/gi, " ")).replace(/^\|/, "");
  const bars = [...maskCode(line).matchAll(/(?<!\\)\|/g)].map(({ index }) => index);
  return [-1, ...bars].map((bar, n) =>
    line
      .slice(bar + 1, bars[n])
      .replaceAll("\\|", "|")
      .trim(),
  );
}
