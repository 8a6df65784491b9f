import fc from "fast-check";
import { expect, test } from "vitest";
import { exhibitOf } from "../../src/research/verify/exhibits.ts";
import { workOut } from "../../src/research/verify/figures/formula.ts";
import { inspect } from "../../src/research/verify/inspect.ts";

const holds = (property) => fc.assert(property, { seed: 15, numRuns: 300 });
const SOURCE = "Sales were $1,874 million, against $1,650 million. The rate is 15%.";
const findings = (text, formula, source = SOURCE, topic) =>
  inspect({ text, formula, topic, basis: "computed", cited: true, exhibits: [exhibitOf("p", [], source)] }).findings;

test.each([
  ["2 + 3 * 4", 14],
  ["10 - 4 - 3", 3],
  ["-2 ^ 2", -4],
  ["2 ** 3 ** 2", 512],
  ["($1,874 − $1,650) ÷ 2 × 3", 336],
  ["200 * 15%", 30],
  ["abs(3 - 5) + sqrt(9)", 5],
  ["ceil(log2(1000)) + floor(log10(250))", 12],
])("%s is %d", (formula, value) => expect(workOut(formula).value).toBe(value));

test.each([
  "",
  "1 +",
  "(1",
  "1 2",
  "1 / 0",
  "1 / (1 / 0)",
  "process.exit(1)",
  "sales ^ 0",
  "constructor(1)",
  "(".repeat(9999),
])("formula %# has no value", (formula) => expect(workOut(formula)).toBeUndefined());

test("any expression comes to what the same arithmetic gives in code", () => {
  const operators = {
    "+": (a, b) => a + b,
    "-": (a, b) => a - b,
    "*": (a, b) => a * b,
    "/": (a, b) => a / (b || Number.NaN),
  };
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 4 },
      fc
        .integer({ min: 1, max: 1e8 })
        .map((cents) => ({ text: (cents / 100).toLocaleString("en"), value: cents / 100 })),
      fc
        .tuple(tie("tree"), fc.constantFrom(...Object.keys(operators)), tie("tree"))
        .map(([a, sign, b]) => ({ text: `(${a.text} ${sign} ${b.text})`, value: operators[sign](a.value, b.value) })),
    ),
  }));
  holds(
    fc.property(tree, ({ text, value }) => {
      expect(workOut(text)?.value ?? Number.NaN).toBe(value);
    }),
  );
});

test("no text makes it throw", () => {
  const text = fc.string({ unit: fc.constantFrom(..."0159.,+-*/^%() ex") });
  holds(
    fc.property(text, (formula) => {
      expect(Number.isFinite(workOut(formula)?.value ?? 0)).toBe(true);
    }),
  );
});

test("a change passes at any precision, and fails when its last digit is two out", () => {
  const figure = fc.integer({ min: 101, max: 999 });
  holds(
    fc.property(figure, figure, fc.integer({ min: 1, max: 3 }), (before, after, decimals) => {
      const change = Math.abs(((after - before) / before) * 100);
      const check = (shown) =>
        findings(
          `It moved by ${shown.toFixed(decimals)}%.`,
          `(${after} - ${before}) / ${before} * 100`,
          `From ${before} to ${after}.`,
        );
      expect(check(change)).toEqual([]);
      expect(check(change + 2 * 10 ** -decimals)).toContainEqual(expect.objectContaining({ weight: "fault" }));
    }),
  );
});

test.each([
  ["Sales rose 13.6%.", "(1874 - 1650) / 1650"],
  ["Sales rose by $224 million.", "1874 - 1650"],
  ["Together they came to $3.5 billion.", "1874 + 1650"],
  ["The gap is $224 million, or 14%.", "1874 - 1650; 224 / 1650 * 100"],
  ["Tax is about $280 million.", "1874 * 0.15"],
  ["That is $5.13 million a day.", "1874 / 365"],
  ["It names two years.", "1 + 1"],
])("%s follows from %s", (text, formula) => expect(findings(text, formula)).toEqual([]));

test("a wrong result is a fault, and an operand from nowhere is a doubt unless the user gave it", () => {
  expect(findings("Sales rose by $242 million.", "1874 - 1650")[0]).toEqual({
    weight: "fault",
    reason: "1874 - 1650 is 224.",
  });
  expect(findings("It is $74 million over.", "1874 - 1800")).toMatchObject([{ weight: "doubt" }]);
  expect(findings("It is $74 million over.", "1874 - 1800", SOURCE, "Our plan was $1.8 billion.")).toEqual([]);
});
