import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { describeGraph } from "../../src/engine/graph.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { withContext } from "../../src/research/context.ts";
import { planner } from "../../src/research/planner.ts";
import { researchGraph } from "../../src/research/workflow.ts";
import { startServer } from "../support/http.ts";
import { passagesIn, planOf, questionIn, toolCall } from "../support/research-model.ts";
import { FILES, PAGES, setUp, TOPIC } from "./setup.ts";

describe("a written report", () => {
  test("goes to a team only when it is long, and the evidence can fill it", async () => {
    const subjects = ["rotors", "seals", "cables", "costs"];
    const note = (subject, n) => Array.from({ length: 60 }, (_, word) => `${subject} item${n}x${word}`).join(" ");
    const notes = subjects.flatMap((subject) => [1, 2, 3, 4].map((n) => [`${subject}${n}.md`, note(subject, n)]));
    for (const [files, depth, outlines] of [
      [FILES, "deep", 0],
      [Object.fromEntries(notes), "standard", 0],
      [Object.fromEntries(notes), "deep", 1],
    ]) {
      const { start, requestsOf } = await setUp({ files, model: { planner: () => planOf(subjects) } });
      await start({ depth });
      expect(requestsOf("synthesizer")).toHaveLength(outlines);
    }
  });

  test("plans no more sections than have two passages, and many branches at once raise no warning", async () => {
    const subjects = ["rotors", "seals", "cables", "costs", "permits", "tides", "grids"];
    const notes = subjects.flatMap((subject) =>
      [1, 2].map((n) => [`${subject}${n}.md`, `Note ${n} is on ${subject}.`]),
    );
    const synthesizer = ({ prompt }) => {
      const sections = subjects.map((heading, index) => ({
        heading,
        point: "",
        passages: [passagesIn(prompt)[index].label],
      }));
      return {
        json: { title: "Tides", answer: { point: "Yes", passages: ["P1"] }, sections, disagreements: [], missing: [] },
      };
    };
    const warned = vi.spyOn(process, "emitWarning");
    const model = { planner: () => planOf(subjects), synthesizer };
    const { start, requestsOf } = await setUp({ files: Object.fromEntries(notes), pages: PAGES, model });
    await start({ depth: "deep", arrangement: { synthesizer: true } });
    const [{ prompt }] = requestsOf("synthesizer");
    expect(prompt).toContain(`Plan ${Math.min(8, Math.floor(passagesIn(prompt).length / 2))} sections`);
    expect(requestsOf("writer")).toHaveLength(8);
    expect(warned).not.toHaveBeenCalled();
  });

  test("is planned from the folder's map and the web's first results, by a planner for each", async () => {
    const { start, requestsOf } = await setUp({ pages: PAGES, files: FILES, model: {} });
    await start();
    const prompts = requestsOf("planner").map(({ prompt }) => prompt);
    expect(prompts.map((prompt) => [prompt.includes("MeyGen"), prompt.includes("seals.md: Wildlife")]).sort()).toEqual([
      [false, true],
      [true, false],
    ]);
  });

  test("opens with the answer, cites what was read, and ends with its sources", async () => {
    const { start, web } = await setUp({ pages: PAGES, files: FILES, model: {} });
    const run = await start();

    expect(run).toMatchObject({ status: "complete", warnings: [], stoppedBy: null });
    expect(run.markdown.match(/^#+ .*/gm)).toEqual([
      "# A scripted report",
      "## First theme",
      "## Second theme",
      "## Sources",
      "## About this report",
    ]);
    expect(run.markdown).toContain(`[MeyGen](${web.url}/meygen), 127.0.0.1, 2023-02-20`);
    expect(run.markdown).toContain("Files: 3 found, 3 read, 3 cited.");
    expect(run.fields.research_plan).toEqual([TOPIC]);
    expect(run.fields.sources).toHaveLength(5);
    const claim = run.fields.claims.find(({ text }) => text.includes("MeyGen"));
    const source = run.fields.sources.find(({ title }) => title === "MeyGen");
    expect(claim).toMatchObject({ verdict: "supported", evidence: { 0: { source_id: source.id } } });
    expect(PAGES["/meygen"].text).toContain(claim.evidence[0].quote);
    expect(run.report.sources.every(({ reason }) => reason.includes("relevant"))).toBe(true);
    expect(run.events.map(({ type }) => type)).toEqual(
      expect.arrayContaining(["plan", "source", "outline", "agent.tool", "section"]),
    );
  });

  test("has a conflict looked into once, and then shows both its sides", async () => {
    const side = (point, label) => ({ point, passages: [label] });
    const outline = {
      title: "Tides",
      answer: side("They turn", "P1"),
      sections: [{ heading: "Turning", ...side("Rotors", "P1") }],
      disagreements: [
        { about: "Tidal cost", sides: [side("Dear", "P2"), side("Cheap", "P3")] },
        { about: "Invented", sides: [side("Real", "P1"), side("Unreal", "P77")] },
      ],
      missing: [{ question: "Do seals mind?", searches: [{ words: "seals" }] }],
    };
    const { start, requestsOf } = await setUp({ files: FILES, model: { synthesizer: () => ({ json: outline }) } });
    const { markdown, report } = await start();

    expect(
      requestsOf("researcher")
        .map(({ prompt }) => questionIn(prompt))
        .sort(),
    ).toEqual(["Do seals mind?", "Do the sources really conflict, or speak of different things? Tidal cost", TOPIC]);
    expect(requestsOf("synthesizer")).toHaveLength(2);
    expect(report.disagreements.map(({ about }) => about)).toEqual(["Tidal cost"]);
    expect(markdown).toMatch(/## Where the sources disagree\n\n.*\[2\].*\[3\]/);

    await start({ arrangement: { synthesizer: true, laterRounds: false } });
    expect(requestsOf("researcher")).toHaveLength(4);
  });

  test("marks an answer that one web page alone backs", async () => {
    const { start } = await setUp({ pages: PAGES, model: {} });
    expect((await start({ depth: "quick" })).markdown).toMatch(/\[1\]†.*Rests on a single source/s);
  });

  test("loses a sentence whose figure its source contradicts, and lists it", async () => {
    const writer = ({ prompt }) => {
      const { label } = passagesIn(prompt).find(({ origin }) => origin.endsWith("Costs"));
      return `Power from tidal turbines cost 178 pounds per megawatt hour in 2022 [${label}]. Power from tidal turbines cost 41 pounds per megawatt hour in 2022 [${label}].`;
    };
    const { start } = await setUp({ files: FILES, model: { writer, other: () => "" } });
    const run = await start({ depth: "quick" });

    expect(run.markdown).toContain("178 pounds");
    expect(run.markdown).not.toContain("41 pounds");
    expect(run.report.removed.map(({ text }) => text)).toEqual([
      "Power from tidal turbines cost 41 pounds per megawatt hour in 2022.",
    ]);
  });

  test("verifies a finished section while another is still being written", async () => {
    let release = () => {};
    const held = new Promise((resolve) => {
      release = () => resolve(undefined);
    });
    const writer = ({ prompt }) => (/Second theme.*YOURS/.test(prompt) ? held : undefined);
    const { start, engine } = await setUp({ files: FILES, model: { writer } });
    const running = start();
    const verified = async () => {
      const steps = await engine.store.db.selectFrom("steps").select("details").execute();
      expect(steps.map(({ details }) => JSON.parse(details).key)).toContain("verifier-1");
    };
    await vi.waitFor(verified, { timeout: 20_000 });
    release();
    expect((await running).markdown).toContain("## Second theme");
  });
});

describe("searches of the web", () => {
  test("are made one by one, up to the limit, when a plan gives several in one entry", async () => {
    const questions = [{ question: "What do turbines do?", searches: [{ words: "rotors; seals;; costs; fish" }] }];
    const planner = () => ({ json: { kind: "survey", language: "en", questions } });
    const { start, web } = await setUp({ pages: PAGES, model: { planner } });
    await start({ depth: "standard" });
    expect(web.queries.slice(1).toSorted()).toEqual(["costs", "rotors", "seals"]);
  });

  test("do not blame a page for the time in which the worker was busy", async () => {
    const pages = {
      ...PAGES,
      "/third": { title: "Tidal turbines power", text: "Tidal turbines make power.", delayMs: 700 },
    };
    const { start } = await setUp({ pages, model: {} });
    const block = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    const otherWork = setInterval(block, 1);
    const run = await start({ depth: "quick" }).finally(() => clearInterval(otherWork));
    expect(run.report.web).toMatchObject({ read: 3, missed: [] });
  });

  test("may open a page that a site's pace held back", async () => {
    const pages = { ...PAGES, "/robots.txt": { body: "User-agent: *\nCrawl-delay: 2.5" } };
    const researcher = ({ turn, prompt }) =>
      turn === 0 ? toolCall("open", { target: /Also: (D\d+)/.exec(prompt)[1] }) : undefined;
    const { start } = await setUp({ pages, model: { researcher } });
    const run = await start({ depth: "quick" });
    expect(run.report.web).toMatchObject({ read: 2, missed: [] });
  });

  test("do not wait for a page that hangs, and name it", async () => {
    const pages = { ...PAGES, "/slow": { title: "Tidal turbines power", hang: true } };
    const { start, web } = await setUp({ pages, model: {} });
    const run = await start({ depth: "quick" });

    expect(run.status).toBe("complete");
    expect(run.report.web.missed).toEqual([{ url: `${web.url}/slow`, reason: "too slow to wait for" }]);
    expect(renderMarkdown(run.report)).toContain(`Could not read \`${new URL(web.url).host}/slow\`: too slow`);
    expect(run.events.find(({ type }) => type === "missed").message).toContain("/slow");
  });

  test("go out while the plan is being written, and only once", async () => {
    const [first, rest] = JSON.stringify(planOf(["floating turbines", "array grid"]).json).split(/(?<=}\]},)/);
    const sent = () => vi.waitFor(() => expect(web.queries).toContain("floating turbines"), { timeout: 20_000 });
    const { start, web, engine } = await setUp({
      pages: PAGES,
      model: { planner: () => ({ pieces: [first, sent, rest] }) },
    });
    const run = await start();
    expect(web.queries.toSorted()).toEqual([TOPIC, "array grid", "floating turbines"]);
    expect((await engine.steps(run.id)).filter(({ kind }) => kind === "search")).toHaveLength(3);
  });

  test("open the topic's own results while the planner thinks", async () => {
    const planner = () =>
      vi.waitFor(() => expect(web.fetched).toContain("/meygen"), { timeout: 20_000 }).then(() => {});
    const { start, web } = await setUp({ pages: PAGES, model: { planner } });
    expect((await start()).status).toBe("complete");
  });
});

describe("for evaluation", () => {
  test("one prompt can replace the synthesizer and the writers, and the verifier can be left out", async () => {
    const writer = () => "Currents turn the rotors [P1].\n\n## Money\n\nIt costs 999 pounds [P2].";
    const { start, model } = await setUp({ files: FILES, model: { writer } });
    const run = await start({ arrangement: { synthesizer: false, verifier: false } });

    expect(model.requests).toHaveLength(3);
    expect(run.markdown).toContain("## Money\n\nIt costs 999 pounds [2] *(unchecked)*.");
  });

  test("a node can be called alone", async () => {
    const run = (handle, input, settings) =>
      withContext(handle, input, settings, (context) => planner(handle, {}, context));
    const model = { planner: () => planOf(["Cost?", "cost?", "Wildlife?"]) };
    const { start } = await setUp({ model, files: FILES, workflow: { kind: "planner", version: 1, run } });
    expect((await start()).output.plan.questions.map(({ text }) => text)).toEqual(["Cost?", "Wildlife?"]);
  });
});

describe("the graph", () => {
  test("can be described, with the writer and verifier of its subgraph", async () => {
    const { nodes, edges } = await describeGraph(researchGraph);
    expect(nodes).toEqual(expect.arrayContaining(["planner", "researcher", "synthesizer", "writer", "verifier"]));
    expect(edges).toContainEqual({ from: "writer", to: "verifier", conditional: false });
    expect(edges).toContainEqual({ from: "synthesizer", to: "writer", conditional: true });
    expect(edges.flatMap(({ from, to }) => [from, to]).filter((name) => !nodes.includes(name))).toEqual([]);
  });

  test("uploads nothing when LangSmith tracing is switched on", async () => {
    const uploads = [];
    const smith = await startServer((request, response) => response.end(String(uploads.push(request.url))));
    vi.stubEnv("LANGSMITH_ENDPOINT", smith.url);
    vi.stubEnv("LANGSMITH_TRACING", "true");
    vi.stubEnv("LANGCHAIN_TRACING_V2", "true");
    const { start } = await setUp({ files: FILES });
    expect((await start()).status).toBe("complete");
    await sleep(500);
    vi.unstubAllEnvs();
    expect(uploads).toEqual([]);
  });

  test("commits the other researchers' calls when one fails, and a resume repeats none", async () => {
    let keyWorks = false;
    const model = {
      planner: () => planOf(["tidal rotors", "tidal costs", "tidal seals"]),
      async researcher({ prompt }) {
        if (questionIn(prompt) !== "tidal seals") return sleep(150);
        await vi.waitFor(() => expect(requestsOf("researcher").length).toBeGreaterThanOrEqual(3), { timeout: 20_000 });
        return keyWorks ? undefined : { status: 401, error: "Incorrect API key provided" };
      },
    };
    const { start, resume, requestsOf } = await setUp({ files: FILES, model });
    const failed = await start();
    expect(failed.status).toBe("failed");

    keyWorks = true;
    expect((await resume(failed.id)).status).toBe("complete");
    const asked = requestsOf("researcher").map(({ prompt }) => questionIn(prompt));
    expect(asked.sort()).toEqual(["tidal costs", "tidal rotors", "tidal seals", "tidal seals"]);
    expect(requestsOf("planner")).toHaveLength(1);
  });
});
