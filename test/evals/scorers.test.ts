// Each scorer is proved by degrading its component and watching the score fall.
import { describe, expect, it } from "vitest";
import { loadDataSet } from "../../src/evals/data.ts";
import {
  claimsIn,
  findingOf,
  lenientCheck,
  passagesIn,
  planOf,
  researchScript,
  topicIn,
} from "../support/research-model.ts";
import { literalJudge, openBench, writeDataSet } from "./support.ts";

const builtIn = loadDataSet();
const { corpus, cases } = builtIn;

async function scoresWith(agents, request, options = {}) {
  const { evaluate } = await openBench({ script: researchScript(agents), ...options });
  return (await evaluate(request)).mean;
}

describe("the planner's scores", () => {
  it("fall when it asks the same thing in several ways", async () => {
    const request = { suites: ["planner"], ids: ["desalination"] };
    const good = await scoresWith(
      { planner: () => planOf(["Energy use?", "Cost?", "Brine and marine life?"]) },
      request,
    );
    const bad = await scoresWith({ planner: () => planOf(["Cost?", "What are the costs?"]) }, request);
    expect([good("aspects covered"), good("overlap between questions")]).toEqual([0.6, 0]);
    expect(bad("aspects covered")).toBeCloseTo(0.2);
    expect(bad("overlap between questions")).toBe(1);
  });
});

describe("retrieval's score", () => {
  it("falls when the index holds each text under another's name", async () => {
    const shifted = corpus.map((item, index) => ({ ...corpus.at(index - 12), id: item.id }));
    const request = { suites: ["retrieval"] };
    const good = await scoresWith({}, request);
    const bad = await scoresWith({}, request, { data: writeDataSet({ corpus: shifted, questions: cases.questions }) });
    expect(good("recall@5")).toBeGreaterThan(0.7);
    expect(bad("recall@5")).toBeLessThan(0.3);
  });
});

describe("the researcher's scores", () => {
  it("fall when it keeps the wrong passage and reports from memory", async () => {
    const request = { suites: ["researcher"], ids: ["subsidy"] };
    const keeping = (wanted, finding) => ({
      researcher: ({ prompt }) =>
        findingOf([passagesIn(prompt).find(({ text }) => text.includes("levy") === wanted).label], { finding }),
      planner: () => planOf(["tram running costs"]),
    });
    const good = await scoresWith(keeping(true, "The city pays."), request);
    const bad = await scoresWith(keeping(false, "A national lottery pays."), request);
    expect([good("gold sources kept"), good("findings grounded")]).toEqual([1, 1]);
    expect([bad("gold sources kept"), bad("findings grounded")]).toEqual([0, 0]);
  });
});

describe("the synthesizer's scores", () => {
  it("fall when it tours the sources and sees the wrong conflict", async () => {
    const request = { suites: ["synthesizer"], ids: ["barrier"] };
    const outline = (themes, sides) => () => ({
      json: {
        title: "The barrier",
        answer: { point: "Perhaps", passages: ["P2"] },
        missing: [],
        sections: themes.map((passages) => ({ heading: `On ${passages}`, point: "A point", passages })),
        disagreements: [{ about: "Damage", sides: sides.map((label) => ({ point: label, passages: [label] })) }],
      },
    });
    const names = ["themes with two findings", "contradictions noticed", "invented disagreements"];
    const good = await scoresWith(
      {
        synthesizer: outline(
          [
            ["P1", "P2"],
            ["P4", "P7"],
          ],
          ["P2", "P3"],
        ),
      },
      request,
    );
    const bad = await scoresWith({ synthesizer: outline([["P1", "P2"], ["P4"]], ["P2", "P5"]) }, request);
    expect(names.map((name) => good(name))).toEqual([1, 1, 0]);
    expect(names.map((name) => bad(name))).toEqual([0.5, 0, 1]);
  });
});

describe("the writer's scores", () => {
  const request = { suites: ["writer"], arms: ["no-verifier"], ids: ["shellfish", "ferry-fare"], words: 100 };

  async function written(answer, otherwise) {
    const writer = ({ prompt }) => {
      const passages = passagesIn(prompt);
      const right = passages.find(({ text }) => text.includes("2030"));
      const other = passages.find((passage) => passage !== right);
      return topicIn(prompt).includes("shellfish")
        ? answer(`[${right.label}]`, `[${other.label}]`)
        : `${otherwise} The ferry sails six times a day [P1].`;
    };
    const planner = ({ prompt }) => ({
      json: {
        kind: "fact",
        language: "en",
        questions: [{ question: "Harvesting?", searches: [{ words: `${topicIn(prompt)} Senn` }] }],
      },
    });
    const mean = await scoresWith({ planner, writer }, request);
    return (name) => mean(name, "no-verifier");
  }

  it("fall when it cites the wrong source, misses the answer and bluffs", async () => {
    const good = await written((right) => `Harvesting is banned until 2030 ${right}.`, "It could not be established.");
    const bad = await written((_, other) => `Shellfish may be taken now ${other}.`, "A ticket costs 9 crowns.");
    const names = ["cited sentences supported", "citation precision", "supported claims per report", "plan coverage"];
    for (const name of [...names, "correct answers", "says when there is no answer", "all gold sources cited"]) {
      expect([name, good(name)]).toEqual([name, 1]);
      expect(bad(name)).toBeLessThanOrEqual(0.5);
    }
    expect(bad("citation recall")).toBeLessThan(good("citation recall"));
  });

  it("fall in precision alone when it pads its citations", async () => {
    const padded = await written((right, other) => `Harvesting is banned until 2030 ${right}${other}.`, "");
    expect(padded("citation recall")).toBe(1);
    expect(padded("citation precision")).toBeCloseTo(2 / 3);
  });

  it("prefer the fuller report, in whichever place it is shown", async () => {
    const writer = ({ prompt }) => (prompt.includes("Write the whole report") ? "The barrier closed [P1]." : undefined);
    const compared = { suites: ["writer"], arms: ["workflow", "team"], ids: ["barrier-worth"], words: 500 };
    expect((await scoresWith({ writer }, compared))("preferred", "team")).toBe(1);
  });
});

describe("the verifier's score", () => {
  it("falls when it passes everything, and is one half when it fails everything", async () => {
    const isTrue = ({ text }) =>
      cases.claims.some(({ claim, label }) => text.startsWith(claim) && label === "supported");
    const passing = async (ok) => {
      const check = (claim) => ({ ...lenientCheck(claim), ok: ok(claim) });
      const verifier = ({ prompt }) => ({ json: { checks: claimsIn(prompt).map(check) } });
      return (await scoresWith({ verifier }, { suites: ["verifier"], ids }))("balanced accuracy");
    };
    // Two supported claims and four others, none of which code can settle.
    const ids = [6, 16, 10, 15, 20, 22].map((number) => `claim-${number}`);
    expect(await passing(isTrue)).toBe(1);
    expect(await passing(() => true)).toBeCloseTo(0.5);
    expect(await passing(() => false)).toBeCloseTo(0.5);
  });
});

describe("the judge's agreement", () => {
  it("falls to chance for a judge that accepts everything", async () => {
    const all = Array.from({ length: 15 }, (_, index) => index + 1);
    const credulous = () => ({ json: { backed: all, unbacked: [], noClaim: [], idle: [] } });
    const agreement = async (judge) => (await scoresWith({}, { suites: ["judge"] }, { judge }))("balanced agreement");
    expect(await agreement(literalJudge)).toBeGreaterThan(0.55);
    expect(await agreement(credulous)).toBeCloseTo(0.5);
  });
});

describe("the conductor's score", () => {
  it("falls when it always goes straight to Engineering", async () => {
    const request = { suites: ["conductor"], ids: ["familiar-pattern", "new-page", "open-fact", "qa-failed"] };
    const choosing = (pick) => ({
      other: ({ prompt }) => ({ json: { team: pick(prompt), reason: "It fits.", instruction: "" } }),
    });
    const sensible = (prompt) =>
      /dashboard/.test(prompt) ? "design" : /VAT/.test(prompt) ? "research" : "engineering";
    const good = await scoresWith(choosing(sensible), request);
    const bad = await scoresWith(
      choosing(() => "engineering"),
      request,
    );
    expect([good("right team, by model"), good("right team, by rule")]).toEqual([1, 1]);
    expect(bad("right team, by model")).toBeCloseTo(1 / 3);
  });
});
