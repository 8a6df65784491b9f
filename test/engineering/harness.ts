import { existsSync } from "node:fs";
import { join } from "node:path";
import { modelRunner } from "../../src/agents/runner.ts";
import engineering from "../../src/build/teams/engineering/index.ts";
import { loadRoster, teamNamed } from "../../src/build/teams/load.ts";
import { openModels } from "../../src/models/models.ts";
import { saveRecipe } from "../../src/workspace/recipe/saved.ts";
import { Recipe } from "../../src/workspace/recipe/schema.ts";
import { openWorkspace } from "../../src/workspace/workspace.ts";
import { agentOf, call, readAs } from "../support/agents.ts";
import { openTestEngine } from "../support/engine.ts";
import { startModelServer } from "../support/model-server.ts";

export const write = (file_path, content) => call("Write", { file_path, content });
export const shell = (command) => call("Bash", { command });
export const finish = (input = {}) => call("finish", { report: "Done.", ...input });

/** A node:test file. `tests` maps names to assertions about `math`, the module under test. */
export function testFile(tests) {
  const imports =
    'import assert from "node:assert";\nimport { test } from "node:test";\nimport * as math from "../math.js";';
  return [imports, ...Object.entries(tests).map(([name, body]) => `test("${name}", (t) => { ${body} });`)].join("\n");
}

export const ADD = "export const add = (a, b) => a + b;\n";
export const DOUBLE = `${ADD}export const double = (n) => n * 2;\n`;
export const DOUBLE_TEST = testFile({ doubles: "assert.equal(math.double(2), 4)" });
export const MANIFEST = JSON.stringify({ type: "module", scripts: { test: "node --test" } });
export const PROJECT = {
  "package.json": MANIFEST,
  "math.js": ADD,
  "test/add.test.js": testFile({ adds: "assert.equal(math.add(1, 2), 3)" }),
};

const BRIEF = {
  title: "Double numbers",
  problem: "People add a number to itself.",
  criteria: [{ id: "AC1", text: "double(2) is 4" }],
  scenarios: [],
  nonGoals: [],
  assumptions: [],
  openQuestions: [],
  hasInterface: false,
  size: "medium",
};

const HANDOVER = { commitSubject: "Add double", summary: "Doubles.", surface: "library", howToTry: "double(2)" };

const WITH_OLD_FAILURE = {
  test: { command: "npm test", format: "node" },
  knownFailures: [{ test: "was broken", cause: "It asserts what is false." }],
};

const USUAL_REPLIES = {
  "set-up": [[finish({ recipe: WITH_OLD_FAILURE })]],
  architect: [[finish({ plan: "Export double from math.js." })]],
  "test-author": [[write("test/double.test.js", DOUBLE_TEST), finish()]],
  engineer: [[write("math.js", DOUBLE), finish()]],
};

/** Replies go by the order of requests here, which one that is never used would upset. */
const withoutHeadStarts = (runner) => ({
  ...runner,
  run: (run, agent) => (agent.maxTurns === 1 ? Promise.reject(new Error("Not now.")) : runner.run(run, agent)),
});

/**
 * The Engineering team alone, on the real engine, git and sandbox. `replies` gives each specialist's turns in order,
 * across its conversations; the last repeats. Each entry of `reworks` is a further turn of the team, with findings.
 */
export async function openTeam(repo, replies = {}, options = {}) {
  const { path = "light", reworks = [], title = BRIEF.title, recipe } = options;
  const asked = (name) => server.requests.filter((request) => agentOf(request) === `engineering/${name}`);
  const server = await startModelServer(async (request) => {
    const name = agentOf(request).split("/")[1];
    if (name === "answer-reader") return readAs("own-words");
    if (name === "orchestrator") {
      const kickoff = { path, reason: "Its size.", briefing: "Export double." };
      return { toolCalls: [finish(request.prompt.startsWith("Choose the path") ? kickoff : HANDOVER)] };
    }
    const turns = replies[name] ?? USUAL_REPLIES[name] ?? [[finish({ findings: [] })]];
    const turn = turns[Math.min(asked(name).length, turns.length) - 1];
    if (turn.status) return turn;
    return { toolCalls: typeof turn === "function" ? await turn() : turn };
  });

  async function run(run, input, settings) {
    const base = repo.head;
    if (recipe) await saveRecipe(repo.dir, recipe, settings);
    const workspace = await openWorkspace({ runId: run.id, repo: repo.dir, base, settings, signal: run.signal });
    const team = teamNamed(loadRoster(settings), "engineering");
    const build = {
      input,
      settings,
      base,
      workspace,
      team,
      instruction: "",
      runner: withoutHeadStarts(modelRunner(openModels(server.choice, settings), settings)),
    };
    try {
      await engineering.prepare({ ...build, run, documents: {}, rework: [], version: 1 });
      let feature;
      for (const [index, rework] of [[], ...reworks].entries()) {
        const turn = { ...build, documents: { brief: { ...BRIEF, title }, feature }, rework, version: index + 1 };
        feature = await workspace.change(run, `turn-${index}`, (run) => engineering.run({ ...turn, run }));
      }
      await workspace.deliver(feature.commit, "feature");
      return feature;
    } finally {
      await workspace.close();
    }
  }

  const engine = await openTestEngine([{ kind: "engineering", version: 1, run }], { settings: server.env });
  return {
    engine,
    server,
    asked,
    start: (input = {}, options = {}) => engine.start({ repo: repo.dir, yes: true, ...input }, options),
    hasBranch: () => existsSync(join(repo.dir, ".git/refs/heads/feature")),
  };
}

/** `openTeam` with a recipe approved already. That one leaves out npm, whose start costs more than the tests. */
export function openApprovedTeam(repo, replies = {}, options = {}) {
  return openTeam(repo, replies, {
    ...options,
    recipe: Recipe.parse({ test: { command: "node --test", format: "node" } }),
  });
}
