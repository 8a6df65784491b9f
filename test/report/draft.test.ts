import { describe, expect, test } from "vitest";
import { sentencesOf } from "../../src/report/citations.ts";
import { draftOf, parseDraft } from "../../src/report/draft.ts";

const resolve = (label) => (/^P[1-5]$/.test(label) ? label : undefined);
const parse = (markdown, options = {}) => parseDraft(markdown, resolve, options);
const sentences = (markdown, options = {}) => sentencesOf(parse(markdown, options).sections);
const cited = (markdown) => sentences(markdown).map(({ text, passageIds }) => [text, ...passageIds]);
const FENCE = "```";

describe("marks", () => {
  test.each([
    "Tides turn [P1][P2].",
    "Tides turn. [P1] [P2]",
    "Tides [P1] turn [P2].",
    "Tides turn [P1], [P2].",
    "Tides turn [P1-P2].",
    "Tides turn [P1, 2].",
    "Tides turn ([P1]; [P2]).",
    "Tides turn [[P1]][[P2]].",
    "Tides turn **[P1][P2]**.",
    "Tides turn [P1, p. 7][^P2].",
    "Tides turn [P1](https://made.up)[P2].",
    String.raw`Tides *turn* \[P1\]\[P2\].`,
    "Tides turn.\n\nSources: [P1][P2]",
  ])("are read in %j", (markdown) => expect(cited(markdown)).toEqual([["Tides turn.", "P1", "P2"]]));

  test("give a statement its basis", () => {
    const markdown =
      "It rose 13.6% [= (1874 - 1650) / 1650 * 100] to 2 * 937 [P1]. [= 2 * 937][= 1.5*2] Buy it [reasoned]. " +
      "Wait [reasoned from P2, P3]. No price is given [not found].";
    expect(sentences(markdown)).toMatchObject([
      {
        text: "It rose 13.6% to 2 * 937.",
        basis: "computed",
        formula: "(1874 - 1650) / 1650 * 100; 2 * 937; 1.5*2",
        passageIds: ["P1"],
      },
      { text: "Buy it.", basis: "reasoned", passageIds: [], verdict: "unchecked" },
      { text: "Wait.", basis: "reasoned", passageIds: ["P2", "P3"] },
      { text: "No price is given.", gap: true, passageIds: [] },
    ]);
  });

  test("inside code are code", () => {
    expect(cited(`Use \`m[P2]\` [P1]:\n${FENCE}\nx = m[P3] # (P4)\n${FENCE}`)).toEqual([
      ["Use `m[P2]`:", "P1"],
      ["x = m[P3] # (P4)", "P1"],
    ]);
  });

  test("end a sentence even before a name in lower case", () => {
    expect(cited("Stop it [P1]. rsync copies it. [P2] It ends at 3 a.m. [P3] or later.")).toEqual([
      ["Stop it.", "P1"],
      ["rsync copies it.", "P2"],
      ["It ends at 3 a.m. or later.", "P3"],
    ]);
  });
});

test("bold survives, and a short lead-in stays with its sentence", () => {
  expect(cited("**Check it.** Keys matter [P1]. **Use `a`. Not b [P2].** **Go.** [P3] Now [P4].")).toEqual([
    ["**Check it.** Keys matter.", "P1"],
    ["**Use `a`.** **Not b.**", "P2"],
    ["**Go.**", "P3"],
    ["Now.", "P4"],
  ]);
});

describe("a block of code", () => {
  const CODE = "SELECT  *\n\n  FROM t; -- <b>";
  test.each([
    ["in its info string", `${FENCE}sql [P3][P5]\n${CODE}\n${FENCE}\nThen wait [P2].`],
    ["on the line after", `${FENCE}sql\n${CODE}\n${FENCE}\n[P3][P5]\nThen wait [P2].`],
    ["on its closing fence", `${FENCE}sql\n${CODE}\n${FENCE} [P3][P5]\n\nThen wait [P2].`],
  ])("has its labels %s", (_, markdown) => {
    expect(cited(`Run [P1]:\n\n${markdown}`)).toEqual([
      ["Run:", "P1"],
      [CODE, "P3", "P5"],
      ["Then wait.", "P2"],
    ]);
    expect(sentences(markdown)[0].code).toEqual({ language: "sql" });
  });

  test.each(["", "  ", "   "])("indented by %j stays in its step", (indent) => {
    const code = [`${FENCE}sh`, "stop", FENCE, "[P4]"].map((line) => indent + line).join("\n");
    const { blocks } = parse(`1. Save [P1]. Stop [P2]:\n\n${code}\n\n2. Start [P3].`).sections[0];
    expect(blocks).toHaveLength(1);
    expect(blocks[0].sentences.map(({ text, continues, passageIds }) => [text, continues, ...passageIds])).toEqual([
      ["Save.", undefined, "P1"],
      ["Stop:", true, "P2"],
      ["stop", true, "P4"],
      ["Start.", undefined, "P3"],
    ]);
  });

  test("that the output limit cut is dropped", () => {
    expect(sentences(`Run [P1]:\n${FENCE}sh\nrm -rf /tmp`, { truncated: true })).toHaveLength(1);
    expect(sentences(`Run [P1]:\n${FENCE}sh\nls\n${FENCE}`, { truncated: true })).toHaveLength(2);
  });
});

test("a nested list stays under its item, and an item outlives its first sentence", () => {
  const { sections } = parse("- Set:\n  - `a` [P1]\n  - `b` [P2]\n- Made up [P9]. Restart [P3].");
  expect(draftOf(sections, resolve)).toBe("- Set:\n\n    - `a` [P1]\n    - `b` [P2]\n\n- Restart [P3].");
});

test("a list inside a step stands under it, and the steps count on", () => {
  const { sections } = parse("1. Set:\n   - `a` [P1]\n   - `b` [P2]\n2. Restart [P3].");
  expect(draftOf(sections, resolve)).toBe("1. Set:\n\n    - `a` [P1]\n    - `b` [P2]\n\n2. Restart [P3].");
});

test("a row is one statement, with marks in any cell, after the last, or in the header", () => {
  const table =
    "| Way | Cost [P5] |\n|---|---|\n| `a | b` [P1] | 4 [= 2 * 2] |\n| c<br>d | 5 | [P2]\n| e | 6 |\n| f [P3] | [not found] |";
  expect(sentences(table)).toMatchObject([
    { cells: ["`a | b`", "4"], passageIds: ["P1"], formula: "2 * 2" },
    { cells: ["c d", "5"], passageIds: ["P2"] },
    { cells: ["e", "6"], passageIds: ["P5"] },
    { cells: ["f", "—"], passageIds: ["P3"], gap: true },
  ]);
});

test("a draft that is written back reads the same", () => {
  const body = [
    "**Go by sea.** It is 25% cheaper [P1][P2][= (4 - 3) / 4 * 100]. Book early [P2][reasoned].",
    "## Plan",
    "### Before",
    "1. Pack [P1]. Then run [P2]:",
    `   ${FENCE}sh [P3]\n   pack --all <bag>\n   ${FENCE}`,
    "2. Restart [P4].",
    "### After",
    "3. Restart [P4].",
    "| Way | Days |\n| --- | --- |\n| `a\\|b` | 3 [P5] |",
    "No fare is given [not found].",
  ].join("\n\n");
  const { title, sections } = parse(`# Crossing **soon**\n\n${body}`);
  expect(title).toBe("Crossing soon");
  expect(sections.map(({ heading, sub }) => [heading, sub])).toEqual([
    [undefined, undefined],
    ["Plan", undefined],
    ["Before", true],
    ["After", true],
  ]);
  expect(draftOf(sections, resolve)).toBe(body);
});
