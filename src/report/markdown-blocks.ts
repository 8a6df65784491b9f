// The Markdown of a block's structure, shared by the finished report and the draft that a writer revises.
import { itemsOf, renderRow, spaceAfter, stretchesOf } from "./layout.ts";
import type { ReportBlock, Sentence } from "./types.ts";

export interface BlockStyle {
  /** Text that carries no citation. */
  plain(text: string): string;
  /** A sentence, or a cell of a row, with its citations. */
  prose(sentence: Sentence): string;
  code(sentence: Sentence): string;
  /** Set where a block of code may leave its citations to the sentence that introduces it. */
  citesCodeAbove?: boolean;
}

export function blockMarkdown(block: ReportBlock, style: BlockStyle): string {
  if (block.type === "table") {
    const rows = block.sentences.map((row) => renderRow(row, style.plain, style.prose).map((cell) => cell.join("")));
    const lines = [block.header.map(style.plain), block.header.map(() => "---"), ...rows];
    return lines.map((cells) => `| ${cells.map(withEscapedBars).join(" | ")} |`).join("\n");
  }
  if (block.type === "quote") {
    // A quotation's lines come from one passage, so only the last carries its marker.
    const lines = block.sentences.map((line, index, all) =>
      index < all.length - 1 ? style.plain(line.text) : style.prose(line),
    );
    return lines.map((line) => `> ${line}`).join("  \n");
  }
  if (block.type === "paragraph") return flow(block.sentences, style);
  const items = itemsOf(block.sentences).map((item, index) => {
    const bullet = block.ordered ? `${(block.start ?? 1) + index}. ` : "- ";
    const text = bullet + flow(item, style).replace(/\n(?=.)/g, `\n${" ".repeat(bullet.length)}`);
    return text.includes("\n") ? `${text}\n` : text;
  });
  const list = items.join("\n").trimEnd();
  return block.nested ? list.replace(/^(?=.)/gm, "    ") : list;
}

/** The fence is longer than any run of backticks in the code, so nothing in it can close the block. */
export function fenced(code: string, info = ""): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${info}\n${code}\n${fence}`;
}

function flow(sentences: Sentence[], style: BlockStyle): string {
  const stretches = stretchesOf(style.citesCodeAbove ? withCodeCitedAbove(sentences) : sentences).map((stretch) => {
    if (stretch[0]?.code) return style.code(stretch[0]);
    return stretch.map((sentence) => style.prose(sentence) + spaceAfter(sentence.text)).join("");
  });
  return stretches.map((stretch) => stretch.trimEnd()).join("\n\n");
}

/**
 * Markers read better on a lead-in than alone under its code. A doubt about the code stays under it. The writer's own code
 * is told by having no marker, since a sign on the lead-in would make reasoning of a source's fact.
 */
function withCodeCitedAbove(sentences: Sentence[]): Sentence[] {
  const handsUp = (code?: Sentence, lead?: Sentence) =>
    code?.code && code.verdict === "supported" && lead && !lead.code && lead.verdict !== "unchecked";
  return sentences.map((sentence, index) => {
    const next = sentences[index + 1];
    if (handsUp(sentence, sentences[index - 1])) return { ...sentence, passageIds: [], evidence: [], basis: undefined };
    if (!next || !handsUp(next, sentence)) return sentence;
    return {
      ...sentence,
      passageIds: [...new Set([...sentence.passageIds, ...next.passageIds])],
      evidence: [...sentence.evidence, ...next.evidence],
    };
  });
}

/** A bar ends a cell, even inside code, unless an odd number of backslashes stands before it. */
function withEscapedBars(cell: string): string {
  return cell.replace(/(\\*)\|/g, (_, slashes: string) => `${slashes}${slashes.length % 2 ? "\\\\" : "\\"}|`);
}
