import { describe, expect, test, vi } from "vitest";
import { sentencesOf } from "../../src/report/citations.ts";
import { claimsIn } from "../support/research-model.ts";
import { setUp } from "./setup.ts";

const count = (length) => [...Array(length).keys()];
const about = (name) =>
  count(14).map((n) => `Tidal turbines make power at the ${name} site on day ${n} of the ${name} trial.`);
const SITES = ["north", "south", "east", "west", "outer", "inner", "upper", "lower"];
/** Enough evidence for a report that two writers share. */
const files = Object.fromEntries(SITES.map((name) => [`${name}.md`, `# ${name}\n\n${about(name).join(" ")}`]));

const section = (name) =>
  `## ${name}\n\n${[..."abcdefghijkl"].map((letter) => `The ${name} turbines of class ${letter} make power from the tide [P1].`).join(" ")}\n\n`;
const OPENING = "# Tides\n\nTurbines make power [P1].\n\n";
const outline = (yours) => `<outline>\nMine:\n## First: rotors\nYours:\n## ${yours}: costs\n</outline>\n`;
const isSecond = ({ prompt }) => prompt.includes("You write the second half");
const isLead = ({ prompt }) => prompt.includes("You lead");
const headingsOf = ({ report }) => report.sections.map(({ heading }) => heading);
const until = (check) => () => vi.waitFor(check, { timeout: 20_000 });
const PAIR = { arrangement: { synthesizer: false, pair: true } };

describe("a report that is still being written", () => {
  test("has its finished sections checked and shown, each once", async () => {
    const shown = until(() => expect(requestsOf("verifier")).toHaveLength(2));
    const writer = () => ({ pieces: [OPENING, section("First"), "## Last\n", shown, "\nThe tide turns [P1].\n"] });
    const { start, requestsOf } = await setUp({ files, model: { writer } });
    const run = await start({ arrangement: { synthesizer: false } });

    expect(headingsOf(run)).toEqual([undefined, "First", "Last"]);
    expect(requestsOf("verifier").map(({ prompt }) => claimsIn(prompt).length)).toEqual([1, 12, 1]);
    const positions = run.events.filter(({ type }) => type === "section").map(({ data }) => data.position);
    expect(positions.toSorted()).toEqual([0, 1, 2]);
  });

  test("may repeat in a later section a figure that an earlier one worked out", async () => {
    const draft =
      "# Tides\n\nThe trial ran for 156 hours [P1][= 13 * 12].\n\n## Power\n\nTidal turbines make power for 156 hours of the trial [P1].";
    const { start, requestsOf } = await setUp({ files, model: { writer: () => draft } });
    const { report } = await start({ arrangement: { synthesizer: false } });
    expect(sentencesOf(report.sections).map(({ verdict }) => verdict)).toEqual(["supported", "supported"]);
    expect(requestsOf("verifier").filter(({ prompt }) => prompt.includes("worked out earlier"))).toHaveLength(1);
  });

  test("takes no line of code for a heading", async () => {
    const writer = () => ({ pieces: [OPENING, "Run this [P1]:\n\n```sh\n", "## a comment\n", "make power\n```\n"] });
    const { start, requestsOf } = await setUp({ files, model: { writer } });
    await start({ arrangement: { synthesizer: false } });
    expect(requestsOf("verifier")).toHaveLength(1);
  });
});

describe("a pair of writers", () => {
  test("write their halves at once, from the same evidence", async () => {
    const begun = until(() => expect(requestsOf("writer")).toHaveLength(2));
    const writer = (request) =>
      isSecond(request) ? section("Second") : { pieces: [OPENING, outline("Second"), begun, section("First")] };
    const { start, requestsOf } = await setUp({ files, model: { writer } });
    const run = await start(PAIR);

    expect(headingsOf(run)).toEqual([undefined, "First", "Second"]);
    expect(run.markdown).not.toMatch(/outline|Yours/);
    expect(sentencesOf(run.report.sections).filter(({ verdict }) => verdict !== "supported")).toEqual([]);
    expect(requestsOf("verifier")).toHaveLength(3);
    const [lead, second] = requestsOf("writer").map(({ prompt }) => prompt);
    expect(second.startsWith(lead.split("You lead")[0])).toBe(true);
    expect(second).toMatch(/Turbines make power \[P1\]\.\n<\/data>.*## Second: costs/s);
  });

  test("follow the last outline when the lead's stream breaks", async () => {
    async function breaks() {
      await until(() => expect(requestsOf("writer")).toHaveLength(2))();
      throw new Error("The connection drops.");
    }
    function writer(request) {
      if (isSecond(request)) return section(/Yours:\n## (\w+)/.exec(request.prompt)[1]);
      return request.body.stream
        ? { pieces: [OPENING, outline("Stale"), breaks] }
        : OPENING + outline("Second") + section("First");
    }
    const { start, requestsOf } = await setUp({ files, model: { writer } });
    expect(headingsOf(await start(PAIR))).toEqual([undefined, "First", "Second"]);
  });

  test("repeat no committed call on a resume", async () => {
    let keyWorks = false;
    function writer(request) {
      if (!isSecond(request)) return { pieces: [OPENING, outline("Second"), section("First")] };
      return keyWorks ? section("Second") : { status: 401, error: "Incorrect API key provided", delayMs: 300 };
    }
    const { start, resume, requestsOf } = await setUp({ files, model: { writer } });
    const failed = await start(PAIR);
    expect(failed.status).toBe("failed");

    keyWorks = true;
    expect(headingsOf(await resume(failed.id))).toEqual([undefined, "First", "Second"]);
    expect(requestsOf("writer").filter(isLead)).toHaveLength(1);
    expect(requestsOf("verifier")).toHaveLength(3);
  });

  test.each([
    ["gives no outline", OPENING + section("First"), "", [undefined, "First"]],
    ["writes it all", OPENING + outline("Second") + section("Second"), section("Second"), [undefined, "Second"]],
    ["is let down by the second", OPENING + outline("Second") + section("First"), " ", [undefined, "Alone"]],
  ])("leave a whole report when the lead %s", async (_, lead, second, headings) => {
    const writer = (request) => (isLead(request) ? lead : isSecond(request) ? second : OPENING + section("Alone"));
    const { start } = await setUp({ files, model: { writer } });
    expect(headingsOf(await start(PAIR))).toEqual(headings);
  });

  test.each([
    ["none is asked for", { depth: "standard" }, {}, {}],
    ["the report is short", { ...PAIR, words: 500 }, {}, {}],
    ["the budget is tight", PAIR, { budget: { tokens: 15_000 } }, {}],
    ["the model takes one call at a time", PAIR, {}, { CONDUCTOR_MODEL_CONCURRENCY: "1" }],
  ])("are not used when %s", async (_, input, options, settings) => {
    const { start, requestsOf } = await setUp({ files, model: {}, settings: () => settings });
    await start(input, options);
    expect(requestsOf("writer").map(isLead)).toEqual([false]);
  });
});
