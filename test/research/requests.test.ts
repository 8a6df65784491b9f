import { describe, expect, test } from "vitest";
import { researchRequest } from "../../src/research/input.ts";
import { research } from "../../src/research/run.ts";
import { findingOf, passagesIn, planOf } from "../support/research-model.ts";
import { FILES, PAGES, setUp, TOPIC } from "./setup.ts";

describe("local text", () => {
  const files = { "secret.md": "# Plans\n\nZanzibar is our secret project to make power from tidal turbines." };
  /** Puts the secret in its findings and queries whenever a prompt lets it know. */
  const tell = (prompt, otherwise) => (/zanzibar/i.test(prompt) ? `Zanzibar ${otherwise}` : otherwise);
  const leaky = {
    planner: ({ prompt }) => planOf([tell(prompt, "tidal turbines power")], { kind: "fact" }),
    researcher: ({ prompt, number }) =>
      findingOf([passagesIn(prompt).at(number % passagesIn(prompt).length).label], {
        finding: tell(prompt, "is tidal"),
        answered: false,
        next: [tell(prompt, `tidal turbines lead${number}`)],
      }),
  };

  test("reaches no web query, in any round or follow-up", async () => {
    const { start, web, requestsOf } = await setUp({ files, pages: PAGES, model: leaky });
    const first = await start();
    const second = await start({ topic: "And the tidal costs?", followUp: first.id, docs: [] });
    const third = await start({ topic: "And tidal wildlife?", followUp: second.id, docs: [] });

    expect([first, second, third].map(({ markdown }) => markdown.includes("Zanzibar"))).toEqual([true, true, true]);
    expect(requestsOf("researcher").some(({ prompt }) => prompt.includes("Your question: Zanzibar"))).toBe(true);
    expect(web.queries.some((query) => query.includes("lead"))).toBe(true);
    expect(web.queries.join()).not.toMatch(/zanzibar/i);
  });

  test("alone makes no web request, though a provider is configured", async () => {
    const { start, web } = await setUp({ files, model: leaky });
    expect((await start()).status).toBe("complete");
    expect([...web.queries, ...web.fetched]).toEqual([]);
  });

  test("in a parent workflow's topic stays local: only the approved questions are searched", async () => {
    const run = (handle, input, settings) => research(handle.child("research"), input, settings);
    const { start, web } = await setUp({ pages: PAGES, model: leaky, workflow: { kind: "build", version: 1, run } });
    const parent = await start({
      topic: "Zanzibar needs tidal turbines",
      questions: ["Floating tidal turbines?"],
      depth: "deep",
    });

    expect(web.queries).toEqual(["Floating tidal turbines?"]);
    expect(parent.output.markdown).toContain("[1]");
    expect(parent.fields).toEqual({});
    expect(parent.report).toBeUndefined();

    await start({ topic: "Zanzibar needs tidal turbines", questions: [] });
    expect(web.queries).toHaveLength(1);
  });
});

describe("reviewing the plan", () => {
  const model = { planner: () => planOf(["Floating turbines?", "Tidal costs?"]) };

  test("holds every search until the questions are approved", async () => {
    const { start, answer, web, requestsOf } = await setUp({ pages: PAGES, model });
    const waiting = await start({ reviewPlan: true });
    expect(waiting).toMatchObject({ status: "waiting", question: { kind: "plan" } });
    expect(waiting.question.text).toContain("1. Floating turbines?\n2. Tidal costs?");
    expect(web.queries).toEqual([]);

    expect((await answer(waiting.id, "approve")).status).toBe("complete");
    expect(web.queries.sort()).toEqual(["Floating turbines?", "Tidal costs?"]);
    expect(requestsOf("planner")).toHaveLength(1);
  });

  test.each(["1\n- MeyGen output?", "1; MeyGen output?", "1. Floating turbines?\r\n2. MeyGen output?\r\n"])(
    "researches the edited questions %j",
    async (edit) => {
      const { start, answer } = await setUp({ pages: PAGES, model });
      const run = await answer((await start({ reviewPlan: true })).id, edit);
      expect(run.fields.research_plan).toEqual(["Floating turbines?", "MeyGen output?"]);
    },
  );
});

describe("a follow-up question", () => {
  test("is answered from the earlier run's evidence, with no source of its own", async () => {
    const { start, web, requestsOf } = await setUp({ pages: PAGES, model: {} });
    const first = await start();
    const fetched = web.fetched.length;
    const second = await start({ topic: "Where is MeyGen?", followUp: first.id, providers: [] });

    expect(second.fields.sources.map(({ title }) => title)).toEqual(["MeyGen"]);
    expect(requestsOf("planner")[1].prompt).toContain(`earlier report, which the reader has seen, on: ${TOPIC}`);
    expect(web.fetched).toHaveLength(fetched);
  });

  test("on a run with no report fails and says why", async () => {
    const run = await (await setUp({ files: FILES })).start({ followUp: "nope" });
    expect(run.errorMessage).toContain("Run nope has no report to follow up");
  });
});

test("uploaded documents are read and cited by name", async () => {
  const content = new TextEncoder().encode(FILES["rotors.md"]);
  const attachments = [{ name: "uploads/my notes.md", mediaType: "text/markdown", content }];
  const run = await (await setUp({})).start({ uploads: ["my notes.md"] }, { attachments });
  expect(run.markdown).toContain("[1] Rotors, my notes.md");
  expect(run.markdown).toContain("Files: 1 found, 1 read, 1 cited.");
});

test("every prompt carries the run's date, and the writer gets the length, language and audience", async () => {
  const translator = ({ prompt }) => ({
    json: { ...JSON.parse(prompt.slice(prompt.indexOf("{"))), sources: "Nguồn", files: "Tệp <b>{wrong}</b>" },
  });
  const { start, requestsOf } = await setUp({ files: FILES, model: { translator } });
  const { report, markdown } = await start({ words: 200, language: "Vietnamese", audience: "harbour masters" });

  for (const agent of ["planner", "researcher", "writer"]) {
    expect(requestsOf(agent)[0].prompt).toContain(`Today is ${report.date}.`);
  }
  expect(requestsOf("writer")[0].prompt).toMatch(
    /Readers: harbour masters.*about 200 words, in this language: Vietnamese/s,
  );
  expect(report.language).toBe("vi");
  expect(markdown).toContain("## Nguồn");
  expect(markdown).toContain("Files: 3 found");
});

test("a date range keeps older pages out", async () => {
  const run = await (await setUp({ pages: PAGES, model: {} })).start({ dateRange: { from: "2022-01-01" } });
  expect(run.fields.sources.map(({ title }) => title)).toEqual(["MeyGen"]);
});

test("an excluded domain is never opened", async () => {
  const { start, web } = await setUp({ pages: PAGES });
  expect((await start({ exclude: ["127.0.0.1"] })).errorMessage).toContain("within the dates and domains allowed");
  expect(web.fetched).toEqual([]);
});

test("a long brief is never sent as a query", async () => {
  const topic = `Tidal turbines. ${"Please cover the power that they make in depth. ".repeat(100)}`;
  const { start, web } = await setUp({ pages: PAGES, model: { planner: () => planOf([]) } });
  expect((await start({ topic })).status).toBe("complete");
  expect(Math.max(...web.queries.map(({ length }) => length))).toBeLessThanOrEqual(300);
});

test.each([
  [" \n", "The topic is empty."],
  ["x".repeat(10_001), "The topic is longer than 10000 characters."],
])("a bad topic is refused with the cause (%#)", (topic, message) => {
  expect(researchRequest.safeParse({ topic }).error.issues[0].message).toContain(message);
});
