import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { exhibitOf } from "../../src/research/verify/exhibits.ts";
import { inspect } from "../../src/research/verify/inspect.ts";

const findings = (text, source, extra = {}) =>
  inspect({ text, cited: true, exhibits: [exhibitOf("p", [], source)], ...extra }).findings;
const faults = (...args) => findings(...args).filter(({ weight }) => weight === "fault");
const fails = (claimed, given) => findings(`The total was ${claimed}.`, `The total was ${given}.`).length > 0;
const holds = (property) => fc.assert(property, { seed: 5, numRuns: 200 });

describe("figures", () => {
  test.each([
    ["$5.2 million", "5,200,000 dollars"],
    ["$5m", "USD 5 million"],
    ["5.2 billion", "5,234,000,000"],
    ["about 1,200", "1,187"],
    ["more than 300", "342"],
    ["nearly 50%", "48.6 per cent"],
    ["25 staff", "twenty-five staff"],
    ["two hundred and five", "205"],
    ["1.5 million", "one million five hundred thousand"],
    ["50%", "half"],
    ["5 million", "5 to 10 million"],
    ["3.1 miles", "5 km"],
    ["100 °C", "212°F"],
    ["1.2 GW", "1,200 megawatts"],
    ["350 million", "3.5亿"],
    ["35%", "百分之三十五"],
    ["12,000 tonnes", "一万二千吨"],
    ["in 2020", "in 2019–20"],
    ["in the 1990s", "in 1994"],
    ["2.5 million", "25 lakh"],
    ["120", "١٢٠"],
    ["120", "１２０"],
  ])("%s is borne out by %s", (claimed, given) => expect(fails(claimed, given)).toBe(false));

  test.each([
    ["$5.2 billion", "$5.2 million"],
    ["€40", "$40"],
    ["5 miles", "5 km"],
    ["50 MW", "50 megawatt hours"],
    ["3 percentage points", "3%"],
    ["50%", "54%"],
    ["5.23 million", "5.2 million"],
    ["more than 300", "290"],
    ["15", "1.5"],
    ["forty", "fourteen"],
    ["in 2020", "in 2021"],
    ["3.5万", "3.5亿"],
    ["12", "120"],
  ])("%s is not borne out by %s", (claimed, given) => expect(fails(claimed, given)).toBe(true));

  test("a number is the same in every locale, and no other number is", () => {
    const locale = fc.constantFrom("en-US", "de-DE", "fr-FR", "de-CH", "en-IN", "ar-EG", "pt-BR");
    const cents = fc.integer({ min: 101, max: 1e11 }).filter((number) => number % 10 !== 0);
    holds(
      fc.property(cents, locale, fc.integer({ min: 1, max: 9 }), (number, tag, shift) => {
        const source = `Summe: ${(number / 100).toLocaleString(tag)}`;
        const claim = (value) => `The total is ${(value / 100).toLocaleString("en-US", { minimumFractionDigits: 2 })}.`;
        expect(findings(claim(number), source)).toEqual([]);
        expect(findings(claim(number + shift), source)).toHaveLength(1);
      }),
    );
  });

  test("a rounded figure passes, in English, German and Chinese, and ten times that fails", () => {
    const short = (number, tag) => number.toLocaleString(tag, { notation: "compact", compactDisplay: "long" });
    holds(
      fc.property(fc.integer({ min: 1e6, max: 9e10 }), fc.constantFrom("en", "de", "zh"), (number, tag) => {
        const claim = (value) => `Summe für März: ≈${short(value, tag)}`;
        expect(findings(claim(number), `The total was ${number}.`)).toEqual([]);
        expect(findings(claim(number * 10), `The total was ${number}.`)).toHaveLength(1);
      }),
    );
  });

  test("a table's cell may leave its scale to the header, on either side", () => {
    expect(findings("Sales were $5.2 billion.", "| Year | Sales ($m) |\n| --- | --- |\n| 2020 | 5,200 |")).toEqual([]);
    expect(findings("Acme | 5.2", "Acme sold $5.2 million.", { header: "Firm | Sales ($m)" })).toEqual([]);
  });

  test("a figure that code cannot match is only a doubt", () => {
    expect(faults("The firm has 300 plants.", "Die Firma betreibt dreihundert Werke.")).toEqual([]);
    expect(faults("Die Firma betreibt 300 Werke.", "Die Firma betreibt dreihundert Werke.")).toEqual([]);
    expect(faults("2023年に開業した。", "令和5年に開業した。")).toEqual([]);
    expect(faults("Output was 90 GWh.", "Output was 40 GWh, in the north. Output was 50 GWh, in the south.")).toEqual(
      [],
    );
    expect(faults("It has more than 200 staff.", "It has more than 900 staff.")).toEqual([]);
  });

  test("the source's own sentence with another figure is a fault, or a conflict if the source has that figure too", () => {
    const source = "Sales were 55 million in 2021, against 40 million in 2020.";
    expect(findings("Sales were 65 million in 2021.", source)).toEqual([
      { weight: "fault", reason: "The source gives 55 million, not 65 million." },
    ]);
    expect(findings("Sales were 40 million in 2021.", source)).toMatchObject([{ weight: "conflict" }]);
  });

  test("the user's own figures, and a scale that a table's heading holds, raise no doubt", () => {
    const topic = "Can we go from 13 to 15 in Q2 of FY2024?";
    expect(findings("From 13 to 15 in Q2 FY2024, you need a dump.", "A dump is needed.", { topic })).toEqual([]);
    const table = "($ in millions)        2024      2023\nNet sales           $ 1,874   $ 1,650";
    expect(findings("Net sales were $1,874 million.", table)).toEqual([]);
  });
});

describe("quotations", () => {
  const words = fc.array(fc.stringMatching(/^[b-d][aeiou][k-n]{2,5}$/), { minLength: 8, maxLength: 20 });
  const quoting = (quotation, said) => findings(`She said that “${quotation}”.`, `She said that ${said.join(" ")}.`);

  test("survive other case, spacing, punctuation and an ellipsis", () => {
    holds(
      fc.property(words, fc.constantFrom(" ", ", ", "\u00a0", " – "), (said, gap) => {
        expect(quoting(said.join(gap).toUpperCase(), said)).toEqual([]);
        expect(quoting([...said.slice(0, 3), "…", ...said.slice(5)].join(" "), said)).toEqual([]);
      }),
    );
  });

  test("are doubted when a word is changed or added", () => {
    holds(
      fc.property(words, fc.nat(7), fc.nat(1), (said, at, replaced) => {
        expect(quoting(said.toSpliced(at, replaced, "never").join(" "), said)).toHaveLength(1);
      }),
    );
  });

  test("a title in quotation marks is only a doubt", () => {
    expect(faults('He made "The Long Road to the Sea" with her.', "He made the film with her.")).toEqual([]);
  });
});

test("no text has a fault against itself", () => {
  const piece = fc.constantFrom(
    ..."1 20 300 , . % $ m - million 万 三 two km “ ” ' to 2020 May (".split(" "),
    " ",
    " ",
  );
  holds(
    fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      const text = `The total is ${pieces.join("").replaceAll(/\. +/g, ".")}`;
      expect(faults(text, text)).toEqual([]);
    }),
  );
});
