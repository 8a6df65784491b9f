// One small build, scripted for every agent. Everything else in it is real: the engine, git, the sandbox, the tests.
import { saveRecipe } from "../../src/workspace/recipe/saved.ts";
import { Recipe } from "../../src/workspace/recipe/schema.ts";
import { type AgentScripts, agentOf, call, calls, finish, readAs, scriptAgents } from "./agents.ts";
import { runCli } from "./cli.ts";
import { tempFolder } from "./folders.ts";
import { startModelServer } from "./model-server.ts";
import { makeRepository } from "./repository.ts";
import type { ModelRequest, ScriptedReply } from "./scripted-model.ts";

export const IDEA = "Show how many notes there are";
export const BRANCH = "conductor/count-the-notes";

const page = (body: string) =>
  '<!doctype html><html lang="en"><head><meta name="viewport" content="width=device-width"><title>Notes</title>' +
  `</head><body><main><h1>Notes</h1>${body}</main></body></html>`;
const testFile = (name: string, body: string) =>
  'import assert from "node:assert";\nimport { test } from "node:test";\nimport * as notes from "../notes.js";\n' +
  `test("${name}", () => ${body});\n`;

const NOTES = 'export const render = (notes) => notes.map((note) => "<p>" + note + "</p>").join("");\n';
const SERVER = `import { createServer } from "node:http";
import * as notes from "./notes.js";
const all = ["Milk", "Eggs"];
const headers = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": "default-src 'self'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
};
createServer((request, response) => {
  if (new URL(request.url, "http://app").pathname !== "/") return response.writeHead(404).end();
  response.writeHead(200, headers).end('${page("' + notes.render(all) + '")}');
}).listen(process.env.PORT, "127.0.0.1");
`;
export const COUNT = 'export const count = (notes) => notes.length + " notes";\n';

export const LIBRARY = {
  "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
  "notes.js": NOTES,
  "test/render.test.js": testFile("renders", 'assert.match(notes.render(["a"]), /<p>a/)'),
};
export const WEB_APP = {
  ...LIBRARY,
  "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test", start: "node server.js" } }),
  "server.js": SERVER,
};

export const briefFor = (web: boolean) => ({
  title: "Count the notes",
  problem: "People cannot tell how many notes they have.",
  scenarios: ["With two notes, it says 2 notes."],
  nonGoals: ["Counting words"],
  criteria: [{ id: "AC1", text: 'Two notes are counted as "2 notes".' }],
  assumptions: [],
  hasInterface: web,
  size: "medium",
  openQuestions: [],
});

export const write = (file_path: string, content: string) => call("Write", { file_path, content });
export const edit = (file_path: string, old_string: string, new_string: string) =>
  call("Edit", { file_path, old_string, new_string });
export const writeTest = (name: string, body: string) => write(`test/${name}.test.js`, testFile(name, body));
export const discovery = (helpers = { interviewer: false, sceptic: false }) =>
  finish({ discovery: { facts: "notes.js renders notes.", ...helpers } });
export const choose = (team: string, reason = `It is time for ${team}.`) => ({
  json: { team, reason, instruction: "" },
});

/** The script's entries, for a web app or for a library. */
export function buildScript({ web = false } = {}): AgentScripts {
  const report = { report: "Done." };
  const clean = { summary: "Tried it.", findings: [] };
  const command = `node -e 'import("./notes.js").then(({ count }) => console.log(count([1, 2])))'`;
  const steps = web
    ? [
        { do: "open", path: "/" },
        { do: "expect_page", has: "2 notes", criterion: "AC1" },
      ]
    : [
        { do: "command", command },
        { do: "expect_reply", has: "2 notes", criterion: "AC1" },
      ];
  const directions = ["Heading", "Footer", "Badge"].map((name) => ({ name, idea: `The count is a ${name}.` }));
  const showCount = edit("server.js", "notes.render(all)", '"<p>" + notes.count(all) + "</p>" + notes.render(all)');

  return {
    "conductor/orchestrator": ({ prompt }) =>
      web && !prompt.includes("design, version")
        ? choose("design")
        : choose("engineering", web ? "The design is settled." : "There is no interface, so Design is skipped."),
    "conductor/answer-reader": readAs("own-words"),
    "conductor/same-cause": { json: { sameCause: [] } },
    "conductor/listener": { json: { changesRequest: true, reply: "I will revise the brief." } },

    "ideation/orchestrator": discovery({ interviewer: true, sceptic: true }),
    "ideation/interviewer": finish({ questions: [{ question: "Count empty notes?", recommended: "Yes." }] }),
    "ideation/sceptic": finish({ concerns: ["A long list is slow to count."] }),
    "ideation/brief-writer": finish(briefFor(web)),

    "design/scout": finish({ look: "Plain HTML.", starter: page("") }),
    "design/orchestrator": finish({
      directions,
      recommended: 1,
      why: "It is seen first.",
      helpers: ["copywriter", "visual-reviewer", "brief-reviewer"],
    }),
    "design/copywriter": finish({ copy: "- Count: 2 notes" }),
    "design/builder": finish({ html: page("<p>2 notes</p>"), summary: "The count is under the heading." }),
    "design/*": (request) =>
      finish(agentOf(request)?.includes("designer") ? { html: page(`<p>${agentOf(request)}</p>`) } : { problems: [] }),

    "engineering/set-up": finish({
      recipe: {
        test: { command: "node --test", format: "node" },
        ...(web && {
          start: { command: "node server.js" },
          noSignIn: "It has no accounts.",
          sample: { path: "/", text: "Milk" },
        }),
      },
    }),
    "engineering/orchestrator": finish({
      path: "light",
      reason: "It is small.",
      briefing: "Export count from notes.js.",
      commitSubject: "Count the notes",
      summary: "The notes are counted.",
      decisions: ["Empty notes count."],
      surface: web ? "web" : "library",
      routes: web ? ["/"] : [],
      howToTry: "Look for 2 notes.",
    }),
    "engineering/test-author": finish(report, writeTest("counts", 'assert.equal(notes.count([1, 2]), "2 notes")')),
    "engineering/engineer": finish(report, edit("notes.js", NOTES, NOTES + COUNT), ...(web ? [showCount] : [])),
    "engineering/*": finish({ findings: [] }),

    "qa/orchestrator": finish({ briefings: [], summary: "It works." }),
    "qa/*": [calls(call("act", { steps })), finish(clean)],

    "security/orchestrator": finish({ briefings: [], summary: "Nothing was exploitable." }),
    "security/pentest": [calls(call("act", { steps })), finish(clean)],
    "security/*": finish(clean),
  };
}

interface BuildOptions {
  web?: boolean;
  /** Entries that replace the script's. */
  agents?: AgentScripts;
  /** More files for the repository. */
  files?: Record<string, string>;
  /** Files for the data folder. */
  home?: Record<string, string>;
  env?: Record<string, string>;
  /** May answer any request first. */
  intercept?(request: ModelRequest): ScriptedReply | Promise<ScriptedReply>;
}

/** `scriptedBuild` with its recipe approved already. That one leaves out npm, whose start costs more than the tests. */
export async function approvedBuild(options: BuildOptions = {}) {
  const build = await scriptedBuild(options);
  const start = options.web ? { command: "node server.js" } : undefined;
  const recipe = Recipe.parse({ test: { command: "node --test", format: "node" }, start });
  await saveRecipe(build.repo.dir, recipe, build.settings);
  return build;
}

/** A repository, a data folder and a scripted model for the build. `cli` runs the real command with `--json`. */
export async function scriptedBuild(options: BuildOptions = {}) {
  const { web = false, agents = {}, files = {}, home = {}, env = {}, intercept } = options;
  const repo = makeRepository({ ...(web ? WEB_APP : LIBRARY), ...files });
  const script = scriptAgents({ ...buildScript({ web }), ...agents });
  const model = await startModelServer(async (request) => (await intercept?.(request)) ?? script(request));
  const settings = { CONDUCTOR_HOME: tempFolder(home), CONDUCTOR_MODEL_PRICE: "1,5", ...model.env, ...env };
  async function cli(...args: string[]) {
    const { code, stdout, stderr } = await runCli([...args, "--json"], settings, { cwd: repo.dir });
    return { code, stderr, run: stdout ? JSON.parse(stdout) : undefined };
  }
  const asked = (prefix: string) => model.requests.filter((request) => agentOf(request)?.startsWith(prefix));
  return { repo, model, settings, cli, asked };
}
