import { Lexer, type MarkedToken, type Token } from "marked";
import { hasWords } from "../text.ts";
import { plainText } from "./plain.ts";
import { isCompleteSentence, splitSentences } from "./sentences.ts";
import type { Block, RemovedSentence, Section, Sentence } from "./types.ts";

const CITATION = /\s?[[【]\s*(P\d+(?:\s*[,;，、–-]\s*P?\d+)*)\s*[\]】]/gi;
const REFERENCE_HEADING = /^(?:references|sources|bibliography|citations|参考文献|参考资料|来源)\W*$/i;

export interface Draft {
  sections: Section[];
  removed: RemovedSentence[];
}

/** Gives the id of the passage that a prompt showed under a label such as `P3`. */
export type ResolveLabel = (label: string) => string | undefined;

/**
 * Turns a model's Markdown into sections of plain, cited sentences. Only words and citations of real passages
 * survive. With `truncated`, the sentence that the output limit cut is dropped.
 */
export function parseDraft(markdown: string, resolve: ResolveLabel, { truncated = false } = {}): Draft {
  const removed: RemovedSentence[] = [];
  const seen = new Set<string>();

  function toSentences(raw: string, cells?: string[]): Sentence[] {
    const { sentence, invented } = readSentence(raw, resolve, cells);
    if (!hasWords(sentence.text) || seen.has(sentence.text)) return [];
    seen.add(sentence.text);
    if (!invented) return [sentence];
    removed.push({ text: sentence.text, reason: "It cites a passage that was never read." });
    return [];
  }

  function toBlock(token: MarkedToken): Block | undefined {
    if (token.type === "paragraph" || token.type === "blockquote") {
      return { type: "paragraph", sentences: splitSentences(wordsOf(token.tokens)).flatMap((raw) => toSentences(raw)) };
    }
    if (token.type === "list") {
      const sentences = token.items.flatMap((item) => toSentences(wordsOf(item.tokens)));
      return { type: "list", ordered: token.ordered, sentences };
    }
    if (token.type !== "table") return undefined;
    const rows = token.rows.map((row) => row.map((cell) => wordsOf(cell.tokens)));
    const header = token.header.map((cell) => withoutCitations(wordsOf(cell.tokens)));
    return withoutEmptyColumns(
      header,
      rows.flatMap((cells) => toSentences(cells.join(" | "), cells)),
    );
  }

  const sections: Section[] = [{ blocks: [] }];
  for (const token of new Lexer().lex(withSquareBrackets(unfenced(markdown))) as MarkedToken[]) {
    if (token.type === "heading") sections.push({ heading: withoutCitations(wordsOf(token.tokens)), blocks: [] });
    if (REFERENCE_HEADING.test(sections.at(-1)?.heading ?? "")) continue;
    const block = toBlock(token);
    if (block) sections.at(-1)?.blocks.push(block);
  }
  if (truncated) dropUnfinished(sections);
  return { sections: sections.map(withoutEmptyBlocks).filter(({ blocks }) => blocks.length > 0), removed };
}

/** One sentence as a model wrote it. It is `invented` when it cites something, and nothing that exists. */
export function readSentence(raw: string, resolve: ResolveLabel, rawCells?: string[]) {
  const labels = [...raw.matchAll(CITATION)].flatMap((match) => match[1]?.match(/\d+/g) ?? []);
  const passageIds = [...new Set(labels.flatMap((number) => resolve(`P${number}`) ?? []))];
  const cells = rawCells?.map(withoutCitations);
  const sentence: Sentence = {
    text: cells?.join(" | ") ?? withoutCitations(raw),
    ...(cells && { cells }),
    passageIds,
    ...(passageIds.length > 0 && { verdict: "unchecked" }),
    evidence: [],
  };
  return { sentence, invented: labels.length > 0 && passageIds.length === 0 };
}

export function withoutEmptyBlocks(section: Section): Section {
  return { ...section, blocks: section.blocks.filter(({ sentences }) => sentences.length > 0) };
}

function withoutCitations(text: string): string {
  // "3 a.m. [P1]." needs only one of its full stops.
  return plainText(text.replace(CITATION, "")).replace(/(?<=\p{L}\.)\.$/u, "");
}

function unfenced(markdown: string): string {
  return /^```(?:markdown|md)?\n(.*)\n```$/s.exec(markdown.trim())?.[1] ?? markdown;
}

/** Small models often cite as `(P1)`. Beside proper citations, such a thing is more likely a name. */
function withSquareBrackets(markdown: string): string {
  return markdown.search(CITATION) >= 0 ? markdown : markdown.replace(/\((P\d+(?:, ?P\d+)*)\)/g, "[$1]");
}

function wordsOf(tokens: Token[]): string {
  return (tokens as MarkedToken[]).map(tokenWords).join("");
}

function tokenWords(token: MarkedToken): string {
  switch (token.type) {
    case "image":
    case "def":
    case "code":
      return "";
    case "br":
    case "space":
      return " ";
    case "codespan":
      return `\`${token.text.replaceAll("`", "")}\``;
    case "link":
      return /^P\d+$/i.test(token.text) ? `[${token.text}]` : wordsOf(token.tokens);
    case "list":
      return token.items.map((item) => ` ${wordsOf(item.tokens)}`).join("");
    case "paragraph":
      return `${wordsOf(token.tokens)} `;
    default:
      // HTML is kept for now, so that `plainText` can drop a script together with its body.
      if ("tokens" in token && token.tokens) return wordsOf(token.tokens);
      return "text" in token ? token.text : "";
  }
}

/** A column that held only citations is empty once they have moved to the row. */
function withoutEmptyColumns(header: string[], rows: Sentence[]): Block {
  const isFilled = (_: string, column: number): boolean => rows.some(({ cells }) => cells?.[column]);
  const sentences = rows.map((row) => {
    const cells = row.cells?.filter(isFilled) ?? [];
    return { ...row, cells, text: cells.join(" | ") };
  });
  return { type: "table", header: header.filter(isFilled), sentences };
}

function dropUnfinished(sections: Section[]): void {
  const sentences = sections.at(-1)?.blocks.at(-1)?.sentences;
  if (!isCompleteSentence(sentences?.at(-1)?.text ?? "")) sentences?.pop();
}
