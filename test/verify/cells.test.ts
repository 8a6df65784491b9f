import { expect, test } from "vitest";
import { withPartsCited } from "../../src/research/verify/cells.ts";

const documentOf = (id) => id.split("#")[0];

/** The citations of each cell, given what the writer cited and what the verifier quoted. */
function citationsOf(cells, quotes) {
  const parts = cells.map(([text, id], column) => ({ column, text, passageIds: [id] }));
  const evidence = Object.entries(quotes).map(([passageId, quote]) => ({ passageId, quote }));
  const row = withPartsCited({ text: "", parts, evidence, passageIds: Object.keys(quotes) }, documentOf);
  return row.parts.map(({ passageIds }) => passageIds);
}

const SUBSTITUTES = ["Replaces all matches", "python"];
const QUOTE = { python: "It replaces all matches with the given text." };

test("a passage that no cell cited goes to the cell whose own passage failed", () => {
  const quotes = { ...QUOTE, usage: "Prints all lines that hold matches." };
  expect(citationsOf([SUBSTITUTES, ["Only prints", "synopsis"]], quotes)).toEqual([["python"], ["usage"]]);
});

test("further proof goes to the cell that cites the same document", () => {
  const quotes = { ...QUOTE, git: "Use Perl patterns.", "git#basic": "It replaces no matches." };
  expect(citationsOf([SUBSTITUTES, ["Needs a flag", "git"]], quotes)).toEqual([["python"], ["git", "git#basic"]]);
});

test("a cell takes its neighbour's passage only if that says most of it", () => {
  expect(citationsOf([SUBSTITUTES, ["No replace option", "git"]], QUOTE)).toEqual([["python"], []]);
  expect(citationsOf([SUBSTITUTES, ["With the given text", "git"]], QUOTE)).toEqual([["python"], ["python"]]);
});

test("a passage that no cell cited goes to the cell of reasoning that rests on it", () => {
  const parts = [
    { column: 0, text: "Matches lines", passageIds: ["python"] },
    { column: 1, text: "One at a time", passageIds: [], basis: "reasoned" },
  ];
  const evidence = ["python", "git"].map((passageId) => ({ passageId, quote: "It matches lines." }));
  const row = withPartsCited({ text: "", parts, evidence, passageIds: ["python", "git"] }, documentOf);
  expect(row.parts.map(({ passageIds }) => passageIds)).toEqual([["python"], ["git"]]);
});

test.each([
  ["recalled", { lookFor: ["lookbehind"], passageIds: ["postgres#limits", "git"] }],
  ["reasoned", { basis: "reasoned", passageIds: [] }],
])("a %s cell of a comparison takes no passage from another column's document", (_, footing) => {
  const parts = [
    { column: 0, text: "Fixed length", passageIds: ["python"] },
    { column: 1, text: "Yes", passageIds: ["postgres"] },
    { column: 2, text: "Needs a flag", ...footing },
  ];
  const passageIds = ["python", "postgres", "postgres#limits", "git"];
  const evidence = passageIds.map((passageId) => ({ passageId, quote: "It looks behind." }));
  const row = withPartsCited({ text: "", parts, evidence, passageIds }, documentOf);
  expect(row.parts.map((part) => part.passageIds)).toEqual([["python"], ["postgres", "postgres#limits"], ["git"]]);
});
