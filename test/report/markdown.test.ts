import fc from "fast-check";
import { parseHTML } from "linkedom";
import { Marked } from "marked";
import { describe, expect, test } from "vitest";
import { citedSources, mapSentences, numberSources } from "../../src/report/citations.ts";
import { parseDraft } from "../../src/report/draft.ts";
import { extractSections } from "../../src/report/extracts.ts";
import { ENGLISH_LABELS } from "../../src/report/labels.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { plainText } from "../../src/report/plain.ts";
import { withPartsCited } from "../../src/research/verify/cells.ts";

const SOURCES = [
  { id: "a", url: "https://real.test/a_(b)", title: "Alpha", date: "2024-05", reason: "" },
  { id: "b", url: "file:///papers/beta%20two.pdf", title: "Beta", path: "beta two.pdf", retracted: true, reason: "" },
];
const LINKS = ["https://real.test/a_%28b%29", "beta%20two.pdf#page=3", "beta%20two.pdf#page=7"];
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
const passed = (sentence) => ({ ...sentence, verdict: sentence.verdict && "supported" });
const rendered = (text) => renderMarkdown(reportOf(draftOf(text).sections.map((it) => mapSentences(it, passed))));

describe("citations", () => {
  test("are numbered by first use, and references give the place, pages and date", () => {
    const markdown = rendered("First [P2]. Second. [P1, P3] Third [p2][P3].");
    expect(markdown).toContain("First [1] (p. 7). Second [1] (p. 3) [2]. Third [1] (p. 3, p. 7).");
    expect(markdown).toContain(`[1] Beta, beta two.pdf, Retracted, [p. 3](${LINKS[1]}), [p. 7](${LINKS[2]})`);
    expect(markdown).not.toContain("/papers");
    expect(markdown).toContain(`[2] [Alpha](${LINKS[0]}), real.test, 2024-05`);
  });

  test("tell apart the sections of one source, and two files of one name", () => {
    const lease = (year) => ({
      id: year,
      url: `file:///srv/${year}/lease.md`,
      path: `${year}/lease.md`,
      title: "Lease",
    });
    const sources = [lease("2023"), lease("2024")];
    const passages = [
      { id: "P1", sourceId: "2023", text: "", location: "§ Rent", anchor: "rent" },
      { id: "P2", sourceId: "2023", text: "", location: "§ Term" },
      { id: "P3", sourceId: "2024", text: "", location: "§ Rent" },
    ];
    const markdown = renderMarkdown(
      reportOf(draftOf("Rent rose [P1][P3]. It ends [P2].").sections, { passages, sources }),
    );
    expect(markdown).toMatch(/Rent rose \[1\]ᵃ\[2\].* It ends \[1\]ᵇ/);
    expect(markdown).toContain(
      "[1] Lease, 2023/lease.md, ᵃ[§ Rent](2023/lease.md#rent), ᵇ§ Term\n\n[2] [Lease](2024/lease.md), 2024/lease.md, § Rent",
    );
  });

  test("stay in their cells, with the sign of reasoning and the working", () => {
    const table =
      "| Turbine | Output | Growth | Buy? |\n|-|-|-|-|\n| A | 3 MW [P1] | 50% [P2][= 3 / 2 * 100 - 100] | Yes [reasoned] |";
    const [row] = draftOf(table).sections[0].blocks[0].sentences;
    expect(row).toMatchObject({ passageIds: ["P1", "P2"], basis: "computed" });
    expect(rendered(table)).toMatch(/\| A \| 3 MW \[1\] \| 50% \(.*3 \/ 2 × 100 - 100\) \[2\] \(p\. 7\) \| Yes‡/);
  });

  test("stay on a table that was written inside a step, and the steps count on", () => {
    const steps =
      "1. Start it [P1].\n2. Look [P1].\n\n   | Sign | Cure |\n   |-|-|\n   | Late | Wait [P1] |\n\n3. Stop it [P1].";
    expect(rendered(steps)).toContain(
      "2. Look [1].\n\n| Sign | Cure |\n| --- | --- |\n| Late | Wait [1] |\n\n3. Stop it [1].",
    );
  });

  test("stay on the rows of a table and the items of a list", () => {
    const markdown = rendered(
      "| Site | MW | Source |\n|-|-|-|\n| **Nova** | 0.3 | [P1] |\n\n1. Dive [P2].\n2. Drill [P1].",
    );
    expect(markdown).toContain("| Site | MW |\n| --- | --- |\n| **Nova** | 0.3 [1] |");
    expect(markdown).toContain("1. Dive [2] (p. 7).\n2. Drill [1].");
  });

  test("in round brackets count only where there are no others", () => {
    expect(rendered("Tides turn (P1, P2).")).toContain("Tides turn [1][2] (p. 7).");
    expect(rendered("The first stage (P1) is slow [P2].")).toContain("The first stage (P1) is slow [1] (p. 7).");
  });

  test("sit before the full stop in Chinese, with no spaces", () => {
    expect(rendered("潮汐可以预测[P1]。成本仍然很高。【P2】")).toContain("潮汐可以预测[1]。成本仍然很高[2] (p. 7)。");
  });
});

describe("text is unaltered, and escaped only where it must be", () => {
  const shown = (markdown) => parseHTML(`<main>${new Marked().parse(markdown)}</main>`).document.querySelector("main");
  const CASES = [
    ["Run git reset --hard <commit> now", String.raw`Run git reset --hard \<commit> now`],
    ["--force-with-lease=<ref> is safer", String.raw`--force-with-lease=\<ref> is safer`],
    ["Read argv[1] or grid[0][2] first", "Read `argv[1]` or `grid[0][2]` first"],
    ["Ask ops@firm.test or https://wiki.firm.test/a_b", "Ask `ops@firm.test` or `https://wiki.firm.test/a_b`"],
    ["Skip *.log, src/**/a/**/b and __init__", String.raw`Skip \*.log, src/\*\*/a/\*\*/b and \_\_init\_\_`],
    ["Keep it in [0, 1] always", String.raw`Keep it in \[0, 1\] always`],
    ['Add <input type="date"> there', 'Add &lt;input type="date"> there'],
    [String.raw`MY_VAR, a < b, 2 * 3, a | b, ~5 ms, R&D, [options], @me and C:\Users stay`],
  ];

  test.each(CASES)("%s", (text, escaped = text) => {
    const passages = [{ id: "P1", sourceId: "a", text }];
    const prose = renderMarkdown(reportOf(draftOf(`${text} [P1].`, { sourceText: text }).sections));
    const extract = renderMarkdown(
      reportOf(extractSections(passages, SOURCES, ""), { passages, extracts: "no-model" }),
    );
    for (const markdown of [prose, extract]) {
      expect(markdown).toContain(`${escaped} [1]`);
      expect(shown(markdown).textContent).toContain(text);
      expect(shown(markdown).querySelectorAll("a")).toHaveLength(1);
    }
  });

  test("an address that no source gave is taken out of prose, and code is left alone", () => {
    expect(rendered("See https://made.up/x [7], or run `curl http://localhost:80/[P2]` [P1].")).toContain(
      "See …, or run `curl http://localhost:80/[P2]` [1].",
    );
  });
});

describe("extracts of one place", () => {
  const at = (position, text, heading = "FAQ") => ({ id: `P${position}`, sourceId: "a", position, text, heading });
  const order = (...bestFirst) =>
    extractSections(bestFirst, SOURCES, "").flatMap(({ blocks }) => blocks.map((it) => it.sentences[0].passageIds[0]));
  const long = "Tides turn. ".repeat(100);

  test("stand in the document's order", () => {
    expect(order(at(7, "Hold the key."), at(6, "How do I reset it?"), at(5, "5.2."))).toEqual(["P5", "P6", "P7"]);
    expect(order(at(7, "Hold the key."), at(2, "Two.", "Intro"), at(1, long, "Intro"))).toEqual(["P7", "P1", "P2"]);
  });

  test("do not bury the best answer", () => {
    const passages = [at(7, "Hold the key."), at(2, long), at(9, "Wait."), at(6, "How do I reset it?"), at(1, "Hi.")];
    expect(order(...passages)).toEqual(["P6", "P7", "P9", "P1", "P2"]);
  });
});

test("steps keep their code, and reasoning and arithmetic are shown as such", () => {
  const markdown = rendered(
    "Prefer tides [P1][reasoned]. Output rose 25% [P1][= (5 - 4) / 4 * 100].\n\n### Steps\n\n" +
      "1. **Dive.** Run this [P1]:\n```sh\ndive <depth>\n```\n2. Drill [reasoned].\n```sh [P1]\ndrill\n```",
  );
  expect(markdown).toContain(
    "Prefer tides [1]‡. Output rose 25% (= (5 - 4) / 4 × 100) [1].\n\n" +
      `‡ *${ENGLISH_LABELS.reasoned}*\n\n### Steps\n\n` +
      "1. **Dive.** Run this [1]:\n\n   ```sh\n   dive <depth>\n   ```\n\n" +
      "2. Drill [1]‡.\n\n   ```sh\n   drill\n   ```\n\n## ",
  );
});

test("code with no lead-in, or with a doubt, keeps its citation under it", () => {
  expect(rendered("```sh [P1]\ndrill\n```")).toContain("```\n\nSource: [1]\n");
  const doubted = renderMarkdown(reportOf(draftOf("Run:\n```sh [P1]\ndrill\n```").sections));
  expect(doubted).toContain("Run:\n\n```sh\ndrill\n```\n\nSource: [1] *(unchecked)*");
});

test("gaps are listed only where the text does not state them", () => {
  const { sections } = draftOf("Tides turn [P1]. No price is given [not found].");
  const withGaps = (...gaps) => renderMarkdown(reportOf(sections, { gaps }));
  expect(withGaps()).not.toContain(ENGLISH_LABELS.gaps);
  expect(withGaps("No price is given.")).not.toContain(ENGLISH_LABELS.gaps);
  expect(withGaps("No price is given.", "Who runs it?")).toContain(`${ENGLISH_LABELS.gaps}\n\n- Who runs it?\n\n`);
});

test("files that could not be read are named from the given folder", () => {
  const unreadable = [{ url: "file:///papers/old/a%20b.pdf", reason: "EACCES, open '/papers/old/a b.pdf'" }];
  const files = { found: 2, read: 1, cited: 1, skipped: 0, scanned: [], unreadable };
  const markdown = renderMarkdown(reportOf(draftOf("Tides turn [P2].").sections, { files }));
  expect(markdown).toContain("- Could not read old/a b.pdf: EACCES, open 'a b.pdf'");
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
    "**",
    "~",
    "1. ",
    "[= 1",
    "[reasoned]",
    "\n```\n",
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
    expect(tokens.filter(({ type }) => ["html", "image", "def"].includes(type))).toEqual([]);
    expect(tokens.filter(({ type, href }) => type === "link" && !LINKS.includes(href))).toEqual([]);
    expect(markdown).not.toMatch(/\u202e|(?!\n)\p{Cc}/u);

    const numbers = citedSources(report).map(({ number }) => `[${number}]`);
    const references = markdown.split("\n## Sources\n").at(-1);
    const body = [];
    marked.walkTokens(marked.lexer(markdown.slice(0, -references.length)), (token) => {
      if (token.type === "text" && !token.tokens) body.push(...(token.raw.match(/\[\d+\]/g) ?? []));
    });
    expect(new Set(body)).toEqual(new Set(numbers));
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
        const passages = [{ id: "P1", sourceId: "a", text, heading: title, location: title }];
        const sources = [{ ...SOURCES[0], title }];
        expectInert(reportOf(extractSections(passages, sources, "tide"), { passages, sources, extracts: "no-model" }));
      }),
      { seed: 12, numRuns: 1500 },
    );
  });
});

test("each cell shows its own working, with long numbers grouped", () => {
  const row = "| Vacuum | 80,000 rows [P1][= 0.2 * 400000] | 40 days [P1][= 80000 / 2000.00001] |";
  expect(rendered(`| Job | After | Every |\n|---|---|---|\n${row}`)).toContain(
    "| 80,000 rows (= 0.2 × 400,000) [1] | 40 days (= 80,000 / 2000.00001) [1] |",
  );
});

test("a mark stays with its own sentence in a cell, and vouches for none after it", () => {
  const row = "| Zip | Check names [P1]. Cap the size too | **Safe. Mostly** [P2]. So use it [reasoned] |";
  expect(rendered(`| Job | Do | Why |\n|---|---|---|\n${row}`)).toContain(
    "| Zip | Check names [1]. Cap the size too | **Safe. Mostly** [2] (p. 7). So use it‡ |",
  );
});

test("proof that the verifier adds to a row goes to the marked part that it speaks of, never to a label", () => {
  const table = "| Need | Alpha | Beta |\n|-|-|-|\n| Seals | Seals avoid it [reasoned] | Noisy [P1] |";
  const evidence = [{ passageId: "P2", quote: "Seals avoid blades." }];
  const checked = mapSentences(draftOf(table).sections[0], (row) =>
    withPartsCited({ ...passed(row), passageIds: ["P1", "P2"], evidence }, (id) => id),
  );
  expect(renderMarkdown(reportOf([checked]))).toContain("| Seals | Seals avoid it [2] (p. 7)‡ | Noisy [1] |");
});

test("the writer's own code makes no reasoning of the fact that introduces it", () => {
  expect(rendered("Rotors turn [P1]:\n\n```sh [reasoned]\nspin\n```")).toContain(
    "Rotors turn [1]:\n\n```sh\nspin\n```\n\n##",
  );
});

test("the writer's own code has no line for its source, even with no lead-in", () => {
  expect(rendered("Rotors turn [P1].\n\n## Do\n\n```sh [reasoned]\nspin\n```")).toContain(
    "```sh\nspin\n```\n\n## Sources",
  );
});

test("a step's warnings stay under it, and the steps count on", () => {
  expect(rendered("1. Drill [P1].\n   - Not at sea [P1].\n2. Pour [P1].")).toContain(
    "1. Drill [1].\n\n    - Not at sea [1].\n\n2. Pour [1].",
  );
});
