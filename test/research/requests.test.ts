import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { researchRequest } from "../../src/research/input.ts";
import { tempFolder } from "../support/folders.ts";
import { passagesIn, planOf } from "../support/research-model.ts";
import { FILES, PAGES, setUp, TOPIC } from "./setup.ts";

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

  test("can revise the report and drop a source, with no new research", async () => {
    const planner = ({ prompt }) =>
      prompt.includes("Topic: Drop")
        ? planOf([], { kind: "revision", drop: [Number(/\[(\d)\] seals/.exec(prompt)[1])] })
        : undefined;
    const { start, requestsOf } = await setUp({ files: FILES, model: { planner } });
    const first = await start({ depth: "standard" });
    const revised = await start({ topic: "Drop the wildlife source", followUp: first.id, depth: "standard" });

    expect(requestsOf("researcher")).toHaveLength(1);
    const { prompt } = requestsOf("writer")[1];
    expect(prompt).toMatch(/the earlier report">.*turn their rotors \[P\d\]\./s);
    expect(passagesIn(prompt)).toHaveLength(2);
    expect(revised.fields.sources.map(({ title }) => title).sort()).toEqual(["Costs", "Rotors"]);
    expect(revised.report.topic).toBe(TOPIC);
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
    /Readers: harbour masters.*about 200 words, not counting marks or code, in this language: Vietnamese/s,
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

test("an excluded file is never shown or cited, nor inherited by a follow-up", async () => {
  const { start, model } = await setUp({ files: FILES, model: {} });
  const first = await start();
  const asked = model.requests.length;
  for (const request of [{}, { followUp: first.id, docs: [] }]) {
    const run = await start({
      exclude: researchRequest.parse({ topic: TOPIC, exclude: ["Seals.md"] }).exclude,
      ...request,
    });
    expect(run.fields.sources.map(({ title }) => title).sort()).toEqual(["Costs", "Rotors"]);
  }
  expect(
    model.requests
      .slice(asked)
      .map(({ text }) => text)
      .join(),
  ).not.toContain("Seals keep");
});

test.each([
  [
    "edited",
    (folder) => writeFileSync(join(folder, "costs.md"), "# Costs\n\nTidal power now costs 90 pounds."),
    /: costs.md$/,
  ],
  ["removed", (folder) => rmSync(folder, { recursive: true }), /: rotors.md, .*costs.md/],
])("documents %s before a resume are named, and the run finishes", async (_, change, names) => {
  let keyWorks = false;
  const writer = () => (keyWorks ? undefined : { status: 401, error: "Incorrect API key provided" });
  const { start, resume, folder } = await setUp({ files: FILES, model: { writer } });
  const failed = await start({ depth: "standard" });
  change(folder);
  keyWorks = true;
  const run = await resume(failed.id);
  expect(run.status).toBe("complete");
  expect(run.report.notices).toEqual([expect.stringMatching(names)]);
  expect(run.warnings).toEqual(run.report.notices);
});

test("a user's own prompt replaces a research agent's", async () => {
  const home = tempFolder({ "teams/research/writer.md": "---\nname: w\ndescription: d\n---\nWrite like a sailor." });
  const { start, requestsOf } = await setUp({ files: FILES, model: {}, settings: () => ({ CONDUCTOR_HOME: home }) });
  await start({ depth: "quick" });
  expect(requestsOf("writer")[0].system).toContain("Write like a sailor.");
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
