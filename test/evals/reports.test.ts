import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { loadDataSet } from "../../src/evals/data.ts";
import { agentOf, call, calls, finish, scriptAgents } from "../support/agents.ts";
import { runCli } from "../support/cli.ts";
import { makePdf } from "../support/documents.ts";
import { tempFolder } from "../support/folders.ts";
import { describeWith } from "../support/programs.ts";
import { researchScript } from "../support/research-model.ts";
import { dataIn, linesIn, openBench, writeDataSet } from "./support.ts";

const TOPIC = {
  id: "ferry",
  topic: "When does the harbour ferry sail, and what is the fare?",
  points: [{ point: "every twenty minutes", vital: true }, { point: "four crowns" }, { point: "storm flag" }],
};
const REPORT = {
  report:
    "The ferry sails every twenty minutes [1]. The fare is nine crowns [1]. The ferry is green.\n\n" +
    "So come early. The documents do not say whether bicycles may board.",
  sources: [{ number: 1, file: "./harbour/ferry.html" }],
};
const bash = (command) => call("Bash", { command });

function ferryFolder() {
  const folder = tempFolder();
  mkdirSync(join(folder, "harbour"));
  const filler = "<p>Gulls nest on the old warehouse roofs in spring, and leave again before the herring come.</p>";
  writeFileSync(
    join(folder, "harbour/ferry.html"),
    `<title>Harbour ferry</title><p>The harbour ferry sails every <b>twenty</b> minutes from the north quay.</p>
     ${filler.repeat(60)}<p>The harbour ferry fare is four crowns for each crossing.</p>`,
  );
  writeFileSync(join(folder, "cycling.md"), "# Cycling\n\nBicycles may board at no charge.\n");
  return folder;
}

const bothArms = (turns) => (request) =>
  agentOf(request) === "evals/one-agent" ? scriptAgents({ "*": turns })(request) : researchScript()(request);

const judge = scriptAgents({
  "evals/key-points"({ prompt }) {
    const [report, points] = [dataIn(prompt, "report"), linesIn(prompt, "key points")];
    const made = points.filter(({ text }) => report.includes(text)).map(({ n }) => n);
    const lost = points.filter(({ n }) => !made.includes(n)).map(({ n }) => ({ n, partly: n === 2, why: "Not said." }));
    return { json: { made, lost, gaps: report.includes("do not say") ? ["Bicycles", "Dogs"] : [] } };
  },
  "evals/gaps": [
    calls(bash("grep -ri bicycles ."), bash("grep -ri dogs .")),
    ({ toolResults }) =>
      finish({ verdicts: toolResults.map((why, at) => ({ n: at + 1, found: why.includes(".md:"), why })) }),
  ],
  "evals/statements"({ prompt, turn }) {
    const none = { backed: [], follows: [], unsupported: [], uncited: [], noClaim: [], wrong: [] };
    if (!prompt.includes("nine crowns"))
      return finish({ ...none, backed: linesIn(prompt, "statements").map(({ n }) => n) });
    const fare = [{ n: 2, why: "It is four." }];
    // It calls the uncited third sentence backed, and at first passes over the fifth.
    return finish({ ...none, backed: [1, 3], follows: [4], unsupported: fare, wrong: fare, noClaim: turn ? [5] : [] });
  },
  "evals/cited-preference": ({ prompt }) => ({
    json: { why: "The other has the fare wrong.", better: dataIn(prompt, "report A").includes("nine") ? "B" : "A" },
  }),
});

describeWith(["bwrap", "pdftotext"], "research against one agent", () => {
  it("judges arms that ran apart, asks the same again on a rerun, and saves reports with reasons", async () => {
    const [data, corpus, saved] = [
      writeDataSet({ topics: [TOPIC, { ...TOPIC, id: "other" }] }),
      ferryFolder(),
      tempFolder(),
    ];
    const script = bothArms([calls(bash("grep -rl ferry .")), finish(REPORT)]);
    const { run, score, variables, model, judging } = await openBench({ script, judge, data, corpus });
    const alone = await run({ suites: ["reports"], arms: ["one-agent"], ids: ["ferry"] });
    const tokens = model.tokensServed();
    const ours = await run({ suites: ["reports"], arms: ["workflow"], ids: ["ferry"] });
    const { row, mean } = await score(alone.id, ours.id);

    expect(mean("tokens", "one-agent")).toBe(tokens);
    expect(mean("words", "one-agent")).toBe(27);
    expect(mean("key points made", "one-agent")).toBe(0.5);
    expect(mean("vital points made", "one-agent")).toBe(1);
    expect(mean("false gaps", "one-agent")).toBe(1);
    expect(mean("wrong or misleading statements", "one-agent")).toBe(1);
    expect(mean("statements supported", "one-agent")).toBeCloseTo(2 / 3);
    expect(row("uncited factual sentences", "one-agent").samples).toMatchObject([
      { value: 1, note: "- The ferry is green." },
    ]);
    expect(mean("statements supported")).toBe(1);
    expect(mean("preferred to one-agent")).toBe(1);

    const first = judging.requests.map(({ text }) => text).sort();
    const asked = (name) => judging.requests.filter((request) => agentOf(request) === `evals/${name}`);
    expect([asked("key-points").length, asked("cited-preference").length]).toEqual([2, 2]);
    expect(first.join()).not.toMatch(/workflow|one-agent|conductor|file:/i);
    expect(dataIn(asked("cited-preference")[0].prompt, "report A")).toContain("[1] harbour/ferry.html");
    const excerpts = dataIn(
      asked("statements").find(({ prompt }) => prompt.includes("nine")).prompt,
      "[1] harbour/ferry.html",
    );
    expect(excerpts).toMatch(/every twenty minutes.*four crowns/s);
    expect(excerpts.length).toBeLessThan(2000);

    const { code, stderr } = await runCli(["eval", "score", alone.id, ours.id, "--reports", saved], variables);
    expect(code, stderr).toBe(0);
    expect(
      judging.requests
        .slice(first.length)
        .map(({ text }) => text)
        .sort(),
    ).toEqual(first);
    const read = (name) => readFileSync(join(saved, name), "utf8");
    expect(read("ferry.one-agent.md")).toContain(REPORT.report);
    expect(read("ferry.one-agent.scores.md")).toMatch(/Lost: storm flag.*False gap: Bicycles.*It is four\./s);
    expect(read("ferry.workflow.scores.md")).toContain("The other has the fare wrong.");
    await expect(score(alone.id, alone.id)).rejects.toThrow("Two runs have one-agent on ferry");
  });

  it("gives the agent only the folder, to read, and sends a broken citation back", async () => {
    const [data, corpus] = [writeDataSet({ topics: [TOPIC] }), ferryFolder()];
    const key = join(data, "topics.jsonl");
    const script = bothArms([
      calls(bash("touch new.txt"), bash(`cat ${key}`), bash("cp cycling.md $TMPDIR/kept"), bash("wc -l $TMPDIR/kept")),
      finish({ report: "It sails [1][2].", sources: [{ number: 1, file: key }] }),
      finish(REPORT),
    ]);
    const { run, model } = await openBench({ script, data, corpus });
    await run({ suites: ["reports"], arms: ["one-agent"] });
    const [written, read, , kept, objection] = model.requests.at(-1).toolResults;
    expect(written).toContain("Read-only");
    expect(existsSync(join(corpus, "new.txt"))).toBe(false);
    expect(read).toContain("No such file");
    expect(kept).toContain("3 $TMPDIR/kept");
    expect(objection).toMatch(/\[2\] is not in sources.*has no file/s);
    expect(model.requests[0].prompt).toContain("harbour/ferry.html");
    expect(() => loadDataSet(data, data)).toThrow("the answers could be read");
  });

  it("counts an answer only with a gold page, or another page that the judge reads and accepts", async () => {
    const cited = { gold: 1, other: 2, idle: 3, wrong: 1 };
    const gold_pages = [{ file: "accounts.pdf", page: 1 }];
    const questions = Object.keys(cited).map((id) => ({
      id,
      question: `Revenue, ${id}?`,
      answers: ["412"],
      gold_pages,
    }));
    const data = writeDataSet({ questions });
    mkdirSync(join(data, "docs"));
    const pages = ["Revenue was 412.", "Sales came to 412.", "The board met twice."].map((text) => [
      [text, 72, 700, 12],
    ]);
    writeFileSync(join(data, "docs/accounts.pdf"), makePdf(pages));
    const { evaluate, judging } = await openBench({
      data,
      script({ prompt }) {
        const id = /Revenue, (\w+)/.exec(prompt)[1];
        const sources = [{ number: 1, file: "accounts.pdf", page: cited[id] }];
        return finish({ report: `It was ${id === "wrong" ? 9 : 412} [1].`, sources });
      },
      judge: ({ prompt }) => ({
        json: {
          why: "Read.",
          right: dataIn(prompt, "report").includes("412"),
          borneOut: prompt.includes("came to 412"),
        },
      }),
    });
    const { row } = await evaluate({ suites: ["answers"], arms: ["one-agent"] });
    const values = (name) => Object.fromEntries(row(name, "one-agent").samples.map(({ id, value }) => [id, value]));
    expect(values("right answers")).toEqual({ gold: 1, other: 1, idle: 1, wrong: 0 });
    expect(values("right, citing a page that bears it out")).toEqual({ gold: 1, other: 1, idle: 0, wrong: 0 });
    expect(judging.requests).toHaveLength(4);
  });
});
