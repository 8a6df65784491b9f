import fc from "fast-check";
import { Marked } from "marked";
import { describe, expect, test } from "vitest";
import { citedSources, numberSources } from "../../src/report/citations.ts";
import { parseDraft } from "../../src/report/draft.ts";
import { extractSections } from "../../src/report/extracts.ts";
import { ENGLISH_LABELS } from "../../src/report/labels.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { plainText } from "../../src/report/plain.ts";

const SOURCES = [
  { id: "a", url: "https://real.test/a_(b)", title: "Alpha", date: "2024-05", reason: "" },
  { id: "b", url: "file:///papers/beta%20two.pdf", title: "Beta", retracted: true, reason: "" },
];
const LINKS = ["https://real.test/a_%28b%29", "file:///papers/beta%20two.pdf"];
const PASSAGES = [
  { id: "P1", sourceId: "a", text: "One." },
  { id: "P2", sourceId: "b", text: "Two.", page: 7 },
  { id: "P3", sourceId: "b", text: "Three.", page: 3 },
];

function reportOf(sections, { passages = PASSAGES, sources = SOURCES, ...rest } = {}) {
  const fixed = { title: "Title", date: "2027-01-02", labels: ENGLISH_LABELS, notices: [], gaps: [], removed: [] };
  return { ...fixed, sections, passages, sources: numberSources(sections, passages, sources), ...rest };
}
const draftOf = (text, options = {}) =>
  parseDraft(text, (label) => PASSAGES.find(({ id }) => id === label)?.id, options);
const rendered = (text) => renderMarkdown(reportOf(draftOf(text).sections)).replaceAll(/ \*\(unchecked\)\*/g, "");

describe("citations", () => {
  test("are numbered by first use, and references give the place, pages and date", () => {
    const markdown = rendered("First [P2]. Second. [P1, P3] Third [p2][P3].");
    expect(markdown).toContain("First [1]. Second [1][2]. Third [1].");
    expect(markdown).toContain(`[1] [Beta](${LINKS[1]}), beta two.pdf, p. 3, 7, Retracted`);
    expect(markdown).toContain(`[2] [Alpha](${LINKS[0]}), real.test, 2024-05`);
  });

  test("stay on the rows of a table and the items of a list", () => {
    const markdown = rendered(
      "| Site | MW | Source |\n|-|-|-|\n| **Nova** | 0.3 | [P1] |\n\n1. Dive [P2].\n2. Drill [P1].",
    );
    expect(markdown).toContain("| Site | MW |\n| --- | --- |\n| Nova | 0.3 [1] |");
    expect(markdown).toContain("1. Dive [2].\n2. Drill [1].");
  });

  test("in round brackets count only where there are no others", () => {
    expect(rendered("Tides turn (P1, P2).")).toContain("Tides turn [1][2].");
    expect(rendered("The first stage (P1) is slow [P2].")).toContain("The first stage (P1) is slow [1].");
  });

  test("sit before the full stop in Chinese, with no spaces", () => {
    expect(rendered("潮汐可以预测[P1]。成本仍然很高。【P2】")).toContain("潮汐可以预测[1]。成本仍然很高[2]。");
  });
});

test("code, comparisons and names survive", () => {
  const markdown = rendered("Set `MAX_SIZE` or MY_VAR so that a < b & `List<T>` holds for R&D [P1].");
  expect(markdown).toContain("Set `MAX_SIZE` or MY_VAR so that a &lt; b & List&lt;T> holds for R&D [1].");
});

test("a draft that was cut off ends at its last full sentence", () => {
  const { sections } = draftOf("Whole [P1]. Half a thou", { truncated: true });
  expect(sections[0].blocks[0].sentences.map(({ text }) => text)).toEqual(["Whole."]);
});

describe("whatever a model or a page writes", () => {
  const piece = fc.constantFrom(
    "[",
    "]",
    "(",
    ")",
    "!",
    "<",
    ">",
    "`",
    "``",
    "\\",
    "*",
    "_",
    "|",
    ":",
    "#",
    "&",
    "@",
    ".",
    "。",
    " ",
    "\n",
    "\n\n",
    "[P1]",
    "[P2]",
    "[P9]",
    "[7]",
    "7",
    "[^1]",
    "【9】",
    "Word",
    "Tide.",
    "- ",
    "> ",
    "## ",
    "    ",
    "|-|-|\n",
    "```",
    "https://evil.test/x",
    "ht",
    "tp://evil.test",
    "www.",
    "evil.test",
    "//evil.test",
    "me@evil.test",
    "javascript:go()",
    "[a](https://evil.test)",
    "![a](//evil.test/i)",
    "[a]: //evil.test",
    "[1]: //evil.test",
    "<https://evil.test>",
    "<script>",
    "</script>",
    "<img src=x>",
    "<a href='",
    "<!--",
    "-->",
    "&lt;",
    "&#91;",
    "\u200b",
    "\u001b[2J",
    "\u202e",
  );
  const hostile = fc.array(piece, { maxLength: 30, size: "max" }).map((pieces) => pieces.join(""));

  function expectInert(report) {
    const markdown = renderMarkdown(report);
    const marked = new Marked();
    const tokens = [];
    marked.walkTokens(marked.lexer(markdown), (token) => void tokens.push(token));
    expect(tokens.filter(({ type }) => ["html", "image", "def", "code"].includes(type))).toEqual([]);
    expect(tokens.filter(({ type, href }) => type === "link" && !LINKS.includes(href))).toEqual([]);
    const withoutReferences = LINKS.reduce((text, link) => text.replace(link, ""), markdown);
    expect(withoutReferences).not.toMatch(/https?:\/\/|www\.\w|<|\u202e|(?!\n)\p{Cc}/u);

    const numbers = citedSources(report).map(({ number }) => `[${number}]`);
    const [body, references] = markdown.split("\n## Sources\n");
    expect(new Set(body.match(/(?<!\\)\[\d+\]/g))).toEqual(new Set(numbers));
    expect(references.match(/^\[\d+\]/gm) ?? []).toEqual(numbers);
  }

  test("prose holds no link, image, HTML or marker of its own, and every reference is used", () => {
    fc.assert(
      fc.property(hostile, hostile, (prose, other) => {
        const words = plainText(other);
        expectInert(reportOf(draftOf(prose).sections, { title: words, gaps: [words] }));
      }),
      { seed: 11, numRuns: 1500 },
    );
  });

  test("nor do extracts and the titles of sources", () => {
    fc.assert(
      fc.property(hostile, hostile, (text, title) => {
        const passages = [{ id: "P1", sourceId: "a", text }];
        const sources = [{ ...SOURCES[0], title }];
        expectInert(reportOf(extractSections(passages, sources, "tide"), { passages, sources, extracts: "no-model" }));
      }),
      { seed: 12, numRuns: 1500 },
    );
  });
});
