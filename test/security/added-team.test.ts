import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { maskWithLabels } from "../../src/credentials/mask.ts";
import { call, calls, finish } from "../support/agents.ts";
import { runCli } from "../support/cli.ts";
import { describeWith } from "../support/programs.ts";
import { approvedBuild, buildScript, COUNT, edit, IDEA, writeTest } from "../support/scripted-build.ts";
import { TOKEN } from "./support.ts";

const PROMPT = "---\nname: x\ndescription: Knows the rules.\n---\nApply the rules.";
const home = {
  "teams/privacy/team.yaml": "description: Checks logs.\ntakes: [feature]\ngives: privacy\ngates: [verdict]",
  "teams/privacy/orchestrator.md": PROMPT,
  "teams/privacy/reader.md": PROMPT,
};
const NOBODY = finish({ briefs: [] });
const isPlanning = ({ prompt }) => prompt.includes("Your specialists");
const serious = (title, proof) => ({ title, severity: "high", problem: "", ...proof });

describeWith(["git", "bwrap"], "a team that is only files", () => {
  it("blocks only on a proof that says something about the code, and repeats no secret", async () => {
    const line = `const token = "${TOKEN}";`;
    const findings = [
      serious("quoted", { file: "sync.js", quote: maskWithLabels(line) }),
      serious("shown", { command: "! grep token sync.js" }),
      serious("a letter", { file: "sync.js", quote: "e" }),
      serious("parts of words", { file: "sync.js", quote: "st tok" }),
      serious("outside", { file: "../sync.js", quote: "const token" }),
      serious("always fails", { command: "echo Bad; exit 1" }),
    ];
    const orchestrator = (request) => (isPlanning(request) ? NOBODY : finish({ summary: "Read it.", findings }));
    const { cli, repo, settings, asked } = await approvedBuild({
      home,
      agents: { "privacy/orchestrator": orchestrator },
    });
    writeFileSync(join(repo.dir, "sync.js"), line);
    repo.git("add", "--all");
    repo.git("commit", "--quiet", "--message=Sync");
    const { run } = await cli("team", "privacy", "--yes");

    const { stdout } = await runCli(["show", run.id, "documents/privacy-1.json"], settings);
    const document = JSON.parse(stdout);
    const blocking = (document.body ?? document).findings.filter(({ blocking }) => blocking);
    expect(blocking.map(({ title }) => title)).toEqual(["quoted", "shown"]);
    expect(asked("privacy/orchestrator").at(-1).last).toMatch(/A single word.*with no repository/s);
    expect(stdout).not.toContain(TOKEN);
  });

  it("has its finding replayed after a reformatting and a crash, though it never reports it again", async () => {
    const usual = buildScript();
    const logged = "export const log = (name) => console.log(name);\n";
    const findings = [
      serious("Logs names", { file: "notes.js", quote: "console.log(name)" }),
      serious("Older than the change", { file: "notes.js", quote: "notes.map" }),
    ];
    const inRework = (agent, reply) => (request) => (request.prompt.includes("Logs names") ? reply(request) : agent);
    let [turns, reworks] = [0, 0];
    const { cli } = await approvedBuild({
      home,
      agents: {
        "engineering/engineer": inRework(
          finish({ report: "Done." }, edit("notes.js", "export const render", `${COUNT}${logged}export const render`)),
          () => {
            const [from, to] =
              reworks === 1 ? ["console.log(name)", "console.log( name )"] : ["console.log( name )", "name"];
            return finish(
              { report: "Done." },
              edit("notes.js", `${from};`, `${to};\nexport const fix${reworks} = true;`),
            );
          },
        ),
        "engineering/test-author": inRework(usual["engineering/test-author"], ({ prompt }) => {
          const test = `fix${++reworks}`;
          const regressions = [{ finding: /with id (\w+)/.exec(prompt)[1], test }];
          return finish({ report: "Done.", regressions }, writeTest(test, `assert.ok(notes.${test})`));
        }),
        "privacy/orchestrator": (request) => {
          if (!isPlanning(request)) return finish({ summary: "Read it.", findings: turns === 1 ? findings : [] });
          if (request.turn === 0) turns++;
          return turns === 2 ? calls(call("Glob", { pattern: "none" })) : NOBODY;
        },
      },
    });
    const { run } = await cli("build", IDEA, "--yes");

    expect([run.status, run.error_message]).toEqual(["complete", null]);
    const reasons = run.turns.filter(({ team }) => team === "engineering").map(({ reason }) => reason);
    expect(reasons.slice(1)).toEqual(Array(2).fill(expect.stringContaining("1 blocking finding from privacy")));
    expect(run.final_report).toContain('Replayed and fixed: "Logs names"');
  });
});
