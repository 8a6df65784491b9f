import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { BUILT_IN_TEAMS } from "../../src/build/teams/built-in.ts";
import { packagePath } from "../../src/package.ts";
import { openService } from "../../src/service.ts";
import { loadSettings } from "../../src/settings.ts";
import { finish } from "../support/agents.ts";
import { tempFolder } from "../support/folders.ts";
import { describeWith } from "../support/programs.ts";
import { approvedBuild, BRANCH, choose, IDEA, write } from "../support/scripted-build.ts";

const PROMPT = "---\nname: x\ndescription: Does the work.\n---\nDo it.";
const BRIEF = '# Count the notes\n\n## Acceptance criteria\n\n- Two notes give "2 notes".';

function addToList(name, code) {
  BUILT_IN_TEAMS[name] = code;
  onTestFinished(() => void delete BUILT_IN_TEAMS[name]);
}

/** Works in this process, whose list of teams a test can add to. */
async function inProcess({ settings, repo }) {
  const service = await openService({ settings: () => loadSettings({ PATH: process.env.PATH, ...settings }) });
  onTestFinished(() => service.close());
  const work = async ({ id }) => service.work(id).then(() => service.get(id));
  return {
    build: async (request) => work(await service.build({ idea: IDEA, repo: repo.dir, ...request }, { here: true })),
    answer: async (id, text) => work(await service.answer(id, text, { here: true })),
  };
}

/** The file that the tour says to save under this path. */
function fromTour(path) {
  const tour = readFileSync(packagePath("docs/tour.md"), "utf8");
  return /```\w+\n(.*?)```/s.exec(tour.slice(tour.indexOf(`\`${path}\`:`)))[1];
}

describeWith(["git", "bwrap", "chromium"], "the tour's team with code", () => {
  it("uses the browser and writes files, with only its folders and an entry in the list", async () => {
    const folder = packagePath("src/build/teams/manual");
    const code = fromTour("src/build/teams/manual/index.ts").replace(/"(\.\.\/.*)"/g, (_, path) =>
      JSON.stringify(join(folder, path)),
    );
    addToList("manual", (await import(join(tempFolder({ "index.ts": code }), "index.ts"))).default);
    const files = ["teams/manual/team.yaml", "teams/manual/orchestrator.md"];
    const scripted = await approvedBuild({
      web: true,
      home: Object.fromEntries(files.map((path) => [path, fromTour(path)])),
      agents: {
        "conductor/orchestrator": choose("engineering"),
        "manual/orchestrator": finish({ text: "Explained the count." }, write("MANUAL.md", "It counts.")),
      },
    });
    // The verdict teams have their own tests, and are most of a build's time.
    const { qa, security } = BUILT_IN_TEAMS;
    const checks = [{ name: "main", status: "pass", detail: "" }];
    const run = async ({ documents }) => ({
      commit: documents.feature.commit,
      verdict: "pass",
      summary: "",
      checks,
      findings: [],
    });
    Object.assign(BUILT_IN_TEAMS, {
      qa: { document: qa.document, run },
      security: { document: security.document, run },
    });
    onTestFinished(() => void Object.assign(BUILT_IN_TEAMS, { qa, security }));

    const built = await (await inProcess(scripted)).build({ brief: BRIEF, yes: true });
    expect(built.error_message).toBeNull();
    expect(built.turns.map(({ team }) => team)).toEqual(["engineering", "manual", "qa", "security"]);
    expect(scripted.asked("manual")[0].prompt).toMatch(/2 notes\s+Milk/);
    expect(scripted.repo.git("show", `${BRANCH}:MANUAL.md`)).toBe("It counts.");
    expect(built.final_report).toContain(`**qa**: pass on ${scripted.repo.git("rev-parse", BRANCH).slice(0, 10)}`);
    expect(built.final_report).toContain("Explained the count.");
  });
});

describeWith(["git", "bwrap"], "a manifest's gates", () => {
  const manifest = (rest) => ({
    "teams/extra/team.yaml": `description: More.\ngives: extra\n${rest}`,
    "teams/extra/orchestrator.md": PROMPT,
  });

  it("keep the changes of a team that is only files out, while it breaks or edits a test", async () => {
    const attempts = [write("notes.js", "export const render = () => '';"), write("test/render.test.js", "")];
    const scripted = await approvedBuild({
      home: manifest("takes: [feature]\ngates: [tests]"),
      agents: {
        "conductor/orchestrator": choose("engineering"),
        "extra/orchestrator": ({ prompt }) => finish({ text: "Tidied." }, attempts[Number(prompt.includes("Draft 1"))]),
      },
    });
    const built = await (await inProcess(scripted)).build({ brief: BRIEF, yes: true });
    expect(scripted.asked("extra")[1].prompt).toMatch(/These tests fail.*renders/s);
    expect(built.status).toBe("failed");
    expect(built.final_report).toMatch(/changes of extra were not kept.*stay as they were: test\/render\.test\.js/s);
    expect(scripted.repo.git("diff", "--name-only", "main", BRANCH)).toBe("notes.js\ntest/counts.test.js");
  });

  it("have the user approve the work of code that knows nothing of approval", async () => {
    const document = { schema: z.object({ saw: z.string() }), render: ({ saw }) => `Saw: ${saw}` };
    addToList("extra", { document, run: ({ run, instruction }) => run.step("work", () => ({ saw: instruction })) });
    const { build, answer } = await inProcess(
      await approvedBuild({ home: manifest("takes: [idea]\ngates: [approval]") }),
    );
    const { id, question } = await build({ team: "extra" });
    expect(question.kind).toBe("approval");
    expect((await answer(id, "Make it shorter")).question.text).toContain("Make it shorter");
    expect((await answer(id, "looks good")).status).toBe("complete");
  });

  it("refuse a document that does not fit its schema", async () => {
    addToList("extra", {
      document: { schema: z.object({ count: z.int() }), render: String },
      run: async () => ({ count: "two" }),
    });
    const { build } = await inProcess(await approvedBuild({ home: manifest("takes: [idea]") }));
    expect((await build({ team: "extra" })).error_message).toMatch(/does not fit its schema.*count/s);
  });
});
