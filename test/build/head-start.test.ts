// Replies are awaited while tests run, and no gate is the weaker for it.
import { expect, it, onTestFinished, test } from "vitest";
import { z } from "zod";
import { modelRunner } from "../../src/agents/runner.ts";
import { defineTool } from "../../src/agents/types.ts";
import { headStart } from "../../src/build/head-start.ts";
import { listSteps } from "../../src/engine/store/queries.ts";
import { openStore } from "../../src/engine/store/store.ts";
import { openModels } from "../../src/models/models.ts";
import { loadSettings } from "../../src/settings.ts";
import { call, calls, finish } from "../support/agents.ts";
import { inRun } from "../support/engine.ts";
import { startModelServer } from "../support/model-server.ts";
import { describeWith } from "../support/programs.ts";
import { approvedBuild, edit, scriptedBuild, write } from "../support/scripted-build.ts";

/** Gives an agent a head start on the task "A", and then runs it on `task`. */
async function withHeadStart(task, { isHost = false, failsFirst = false } = {}) {
  const model = await startModelServer(({ prompt }) =>
    failsFirst && model.requests.length === 1 ? { status: 401 } : finish({}, call("look", { at: prompt })),
  );
  const looks = [];
  const execute = async ({ at }) => String(looks.push(at));
  const look = defineTool({ name: "look", description: "Looks.", input: z.object({ at: z.string() }), execute });
  const prompt = { agent: "test/looker", description: "Looks.", text: "Look.", fast: false };
  const agent = { key: "looker", prompt, tools: [look], result: z.object({}) };
  async function body(run, settings) {
    const runner = { ...modelRunner(openModels(model.choice, settings), settings), isHost };
    await headStart(runner, (early) => early.run(run, { ...agent, task: "A" }));
    const early = { requests: model.requests.length, looks: [...looks] };
    const { ok } = await runner.run(run, { ...agent, task });
    return { early, ok, requests: model.requests.length, looks };
  }
  return inRun(body, { settings: model.env });
}

test.each([
  ["is used by the same task", "A", {}, { early: 1, inAll: 1 }],
  ["is never carried out if the task has changed", "B", {}, { early: 1, inAll: 2 }],
  ["is asked for again if it failed", "A", { failsFirst: true }, { early: 1, inAll: 2 }],
  ["is not asked of a host", "A", { isHost: true }, { early: 0, inAll: 1 }],
])("an early reply %s", async (_, task, options, requests) => {
  expect(await withHeadStart(task, options)).toEqual({
    early: { requests: requests.early, looks: [] },
    ok: true,
    requests: requests.inAll,
    looks: [task],
  });
});

const testOf = (assertion) =>
  `import assert from "node:assert";\nimport { test } from "node:test";\nimport { sum } from "../sum.js";
test("adds", () => ${assertion});\n`;
const FAILS_FIRST = write("test/sum.test.js", testOf("assert.equal(sum(1, 2), 3)"));
const steps = [
  { do: "command", command: `node -e 'import("./sum.js").then(({ sum }) => console.log(sum(20, 22)))'` },
  { do: "expect_reply", has: "42", criterion: "AC1" },
];
const SMALL_FIX = {
  files: {
    "sum.js": "export const sum = (a, b) => a - b;\n",
    "test/slow.test.js": `import { test } from "node:test";\ntest("waits", (_, done) => setTimeout(done, 2000));\n`,
  },
  agents: {
    "ideation/orchestrator": finish({
      small: { title: "Add", problem: "It subtracts.", criteria: ["It adds"], hasInterface: false, files: ["sum.js"] },
    }),
    "engineering/test-author": finish({ report: "Done." }, FAILS_FIRST),
    "engineering/engineer": finish({ report: "Done." }, edit("sum.js", "a - b", "a + b")),
    "qa/*": [calls(call("act", { steps })), { ...finish({ summary: "Tried it.", findings: [] }), delayMs: 500 }],
  },
};

describeWith(["git", "bwrap"], "a small fix", () => {
  it("has replies on their way while the recipe, the new tests, the code and QA's walk are proved", async () => {
    const { cli, settings, asked } = await approvedBuild(SMALL_FIX);
    const { run } = await cli("build", "Fix sum", "--yes");
    expect(run.status).toBe("complete");
    expect([...asked("ideation/"), ...asked("engineering/engineer"), ...asked("engineering/fresh-eyes")]).toHaveLength(
      3,
    );

    const store = await openStore(loadSettings(settings));
    onTestFinished(() => store.close());
    const journal = await listSteps(store, run.id);
    const step = (key) => journal.find((each) => key.test(each.key));
    const [proof, failFirst] = [step(/^recipe\/first$/), step(/tests\/[0-9a-f]{40}$/)];
    expect(step(/^ideation-1\/orchestrator\/1$/).startedAt).toBeLessThan(proof.endedAt);
    expect(step(/engineer\/1$/).startedAt).toBeLessThan(failFirst.endedAt);
    expect(step(/engineer\/1\.1$/).startedAt).toBeGreaterThanOrEqual(failFirst.endedAt);
    expect(step(/fresh-eyes\/1$/).startedAt).toBeLessThan(step(/engineer\/1\.2$/).endedAt);
    expect(step(/runs-program$/).startedAt).toBeLessThan(step(/functional\/2$/).endedAt);
  });

  it("carries out nothing that the engineer wrote for tests that were refused", async () => {
    const passes = write("test/sum.test.js", testOf("assert.equal(sum(0, 0), 0)"));
    const { cli, asked } = await approvedBuild({
      ...SMALL_FIX,
      agents: {
        ...SMALL_FIX.agents,
        "engineering/test-author": [passes, passes, FAILS_FIRST].map((each) => finish({ report: "Done." }, each)),
        "engineering/engineer": ({ prompt }) =>
          finish({ report: "Done." }, edit("sum.js", "a - b", prompt.includes("sum(0, 0)") ? "a + b + 0" : "a + b")),
      },
    });
    const { run } = await cli("build", "Fix sum", "--yes");
    expect(run.status).toBe("complete");
    expect(asked("engineering/engineer")).toHaveLength(2);
    expect(asked("engineering/fresh-eyes")[0].prompt).toContain("+export const sum = (a, b) => a + b;");
  });

  it("takes no review of code that then failed its tests", async () => {
    const blocking = [{ title: "It multiplies", detail: "It should add.", blocking: true }];
    const { cli, asked } = await approvedBuild({
      ...SMALL_FIX,
      agents: {
        ...SMALL_FIX.agents,
        "engineering/engineer": [edit("sum.js", "a - b", "a * b"), edit("sum.js", "a * b", "a + b")].map((each) =>
          finish({ report: "Done." }, each),
        ),
        "engineering/fresh-eyes": ({ prompt }) => finish({ findings: prompt.includes("a * b") ? blocking : [] }),
      },
    });
    const { run } = await cli("build", "Fix sum", "--yes");
    expect(run.status).toBe("complete");
    expect(asked("engineering/engineer")).toHaveLength(2);
    expect(asked("engineering/fresh-eyes").map(({ prompt }) => prompt.includes("a + b"))).toEqual([false, true]);
  });

  it("calls no model before a recipe that is not saved has been approved", async () => {
    const { cli, model } = await scriptedBuild(SMALL_FIX);
    expect((await cli("build", "Fix sum")).run.question.kind).toBe("recipe");
    expect(model.requests).toEqual([]);
  });
});
