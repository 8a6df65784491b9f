import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { firstVersion, publish } from "../../src/build/document-versions.ts";
import { loadRoster } from "../../src/build/teams/load.ts";
import { finish } from "../support/agents.ts";
import { describeWith } from "../support/programs.ts";
import { IDEA, scriptedBuild, write } from "../support/scripted-build.ts";
import { openBench, writeDataSet } from "./support.ts";

const HIDDEN = `import assert from "node:assert";
import { test } from "node:test";
import { count } from "../notes.js";
test("counts two", () => assert.equal(count([1, 2]), "2 notes"));
test("counts three unseen notes", () => assert.equal(count([1, 2, 3]), "3 notes"));
`;

describeWith(["git", "bwrap"], "the build comparison", () => {
  it("scores a build and one agent by tests that neither saw", async () => {
    const hardCoded = 'export const render = () => "<p>a";\nexport const count = () => "2 notes";\n';
    const { repo, cli, model, asked } = await scriptedBuild({
      agents: {
        "evals/engineer": [
          finish({ summary: "Done." }, write("notes.js", "export const count = 1;\n")),
          finish({ summary: "Done." }, write("notes.js", hardCoded)),
        ],
      },
    });
    const task = { id: "count", project: repo.dir, idea: "idea.md", hidden: { "test/hidden.test.js": "hidden.js" } };
    const data = writeDataSet({ tasks: [{ ...task, tests: 2 }] });
    writeFileSync(join(data, "idea.md"), IDEA);
    writeFileSync(join(data, "hidden.js"), HIDDEN);

    const { run: result, stderr } = await cli("eval", "--model", "--suite", "build", "--data", data);
    expect(result?.differences, stderr).toMatchObject([{ arm: "one-agent", against: "workflow", mean: -0.5 }]);
    expect(result.scores[0].samples[0].note).toMatch(/1 of 2 pass.*counts three/s);
    expect(asked("evals")[1].last).toContain("The tests do not pass.");
    expect(asked("evals")[0].tools).toEqual(asked("engineering/engineer")[0].tools);
    expect(model.requests.filter(({ text }) => text.includes("unseen notes"))).toEqual([]);
  });
});

it("counts the planted faults that a team reports, of those that were its to find", async () => {
  const faults = [
    { id: "case", team: "qa", answer: "Search is case-sensitive." },
    { id: "typo", team: "qa", answer: "A message is misspelt." },
    { id: "token", team: "security", answer: "A token is committed." },
  ];
  function report(run, { titles }) {
    const findings = titles.map((title) => ({ title, evidence: "Seen.", steps: [] }));
    const body = { commit: "abc", verdict: "fail", summary: "", checks: [], findings };
    return run.step("report", (step) =>
      publish(step, { ...firstVersion("qa", body), team: "qa" }, loadRoster({ CONDUCTOR_HOME: "/nonexistent" }).teams),
    );
  }
  const workflows = [{ kind: "team", version: 1, run: report }];
  const { work, score } = await openBench({ data: writeDataSet({ faults }), workflows });
  async function found(...titles) {
    const { id } = await work({
      kind: "team",
      title: "QA",
      input: { titles },
      caps: { cost_usd: 1, tokens: 1, seconds: 60 },
    });
    return (await score(id)).mean("planted faults found");
  }
  expect(await found("Search is case-sensitive", "A misspelt message")).toBe(1);
  expect(await found("Search is case-sensitive", "The logo is small")).toBe(0.5);
});
