import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, it } from "vitest";
import { citedFrom } from "../../src/evals/reports/cited.ts";
import { statementsOf } from "../../src/evals/reports/statements.ts";
import { tempFolder } from "../support/folders.ts";

const cut = (markdown) => statementsOf(markdown).map(({ text, cites }) => [text, ...cites]);

it("cuts prose at sentences, wherever their markers stand, and never inside code", () => {
  expect(cut("**Use oil.** `a[1]. b` holds 2.5 l, e.g. Diesel [1][2]. `pump` hums. [3, 4] It is red.")).toEqual([
    ["**Use oil.**"],
    ["`a[1]. b` holds 2.5 l, e.g. Diesel.", 1, 2],
    ["`pump` hums.", 3, 4],
    ["It is red."],
  ]);
});

it("lends an introduction's sources to the list, table or code under it, and to nothing else", () => {
  const markdown = [
    "Check these [1]:",
    "- The belt.\n- The valve [2].",
    "It is loud [3].",
    "| Part | Life |\n|---|---|\n| Belt | A year |\n| Valve [4] | Ten |",
    "Start it so [5].",
    "```sh\npump --on\n```",
  ].join("\n\n");
  expect(cut(markdown)).toEqual([
    ["Check these:", 1],
    ["The belt.", 1],
    ["The valve.", 2],
    ["It is loud.", 3],
    ["Belt | A year"],
    ["Valve | Ten", 4],
    ["Start it so.", 5],
    ["```sh\npump --on\n```", 5],
  ]);
});

it("keeps every kind of statement in a report with its own file and page", () => {
  const corpus = tempFolder();
  mkdirSync(join(corpus, "guide"));
  for (const file of ["accounts.pdf", "guide/pump.html"]) writeFileSync(join(corpus, file), "");
  const steps = [
    { text: "Run this:", passageIds: [] },
    { text: "pump --on\npump --rate a[1]", code: { language: "sh" }, continues: true, passageIds: ["web"] },
    { text: "So wait.", basis: "reasoned", continues: true, passageIds: [] },
  ];
  const growth = { text: "Sales rose 10%.", basis: "computed", formula: "(11 - 10) / 10", passageIds: ["p3", "p4"] };
  const blocks = [
    { type: "paragraph", sentences: [growth] },
    { type: "list", ordered: true, sentences: steps },
    { type: "table", header: ["Sign", "Use"], sentences: [{ cells: ["a|b", "Either"], passageIds: ["p3"] }] },
  ];
  const report = {
    title: "Pumps",
    notices: [],
    labels: { gaps: "Not found" },
    gaps: ["The price."],
    sections: [{ blocks }],
    sources: [
      { id: "pdf", url: pathToFileURL(join(corpus, "accounts.pdf")).href },
      { id: "site", url: "https://example.org/guide/pump.html" },
    ],
    passages: [
      { id: "p3", sourceId: "pdf", page: 3 },
      { id: "p4", sourceId: "pdf", page: 4 },
      { id: "web", sourceId: "site", location: "§ Starting" },
    ],
  };
  const { text, sources } = citedFrom(report, corpus);
  expect(sources).toEqual([
    { number: 1, file: "accounts.pdf", page: 3 },
    { number: 2, file: "accounts.pdf", page: 4 },
    { number: 3, file: "guide/pump.html", section: "§ Starting" },
  ]);
  expect(cut(text)).toEqual([
    ["Sales rose 10% (= (11 - 10) / 10).", 1, 2],
    ["Run this:"],
    ["```sh\npump --on\npump --rate a[1]\n```", 3],
    ["So wait‡."],
    ["a|b | Either", 1],
    ["‡ *Reasoning from the cited facts, not a source’s own statement.*"],
    ["The price."],
  ]);
});
