import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { agentOf, call, finish } from "../support/agents.ts";
import { startCli } from "../support/cli.ts";
import { expireLease } from "../support/lease.ts";
import { describeWith } from "../support/programs.ts";
import { approvedBuild, BRANCH, buildScript, COUNT, IDEA } from "../support/scripted-build.ts";

describeWith(["git", "bwrap", "chromium"], "a whole build with an interface", () => {
  it("survives kill -9 in every team and in the middle of an edit, and repeats no finished call", async () => {
    const victims = [
      "ideation/brief-writer",
      "conductor/orchestrator",
      "design/builder",
      "engineering/fresh-eyes",
      "qa/orchestrator",
      "qa/functional",
      "security/pentest",
    ];
    // The line is appended and the command goes on, so a worktree that was kept would get the line twice.
    const slowEdit = call("Bash", {
      command: "echo '// edited' >> notes.js; touch half-done; while [ -e half-done ]; do sleep 0.05; done",
    });
    const edits = buildScript({ web: true })["engineering/engineer"].toolCalls;
    let worker;
    const { repo, model, settings } = await approvedBuild({
      web: true,
      agents: { "engineering/engineer": finish({ report: "Done." }, ...edits.slice(0, -1), slowEdit) },
      intercept(request) {
        // A tester is killed once it has used the app. The two teams work at once, so theirs come in any order.
        const agent = agentOf(request);
        const isTester = ["qa/functional", "security/pentest"].includes(agent);
        if (isTester ? request.turn === 0 || !victims.includes(agent) : agent !== victims[0]) return undefined;
        // A request that was on its way from a worker that is already dead must not use up a kill.
        if (worker.child.killed) return { hang: true };
        victims.splice(victims.indexOf(agent), 1);
        worker.child.kill("SIGKILL");
        return { hang: true };
      },
    });

    let killedInEdit = false;
    // The first worker to reach the middle of the edit is killed there. The next is let through.
    const watcher = setInterval(() => {
      const [marker] = victims[0] === "engineering/fresh-eyes" ? find(settings.CONDUCTOR_HOME, "half-done") : [];
      if (marker && killedInEdit) rmSync(marker, { force: true });
      else if (marker) killedInEdit = worker.child.kill("SIGKILL");
    }, 100);
    onTestFinished(() => clearInterval(watcher));
    worker = startCli(["build", IDEA, "--yes", "--json"], settings, { cwd: repo.dir });
    while ((await worker.finished).code === null) {
      worker = startCli(["resume", await expireLease(settings), "--json"], settings);
    }

    const run = (await worker.finished).json();
    expect([run.status, run.error_message, victims, killedInEdit]).toEqual(["complete", null, [], true]);
    expect(run.turns.map(({ team }) => team).slice(0, 4)).toEqual(["ideation", "design", "engineering", "qa"]);
    expect(repo.git("show", `${BRANCH}:notes.js`).split("\n").slice(1)).toEqual([COUNT.trim(), "// edited"]);
    expect(repo.git("diff", "--name-only", "main", BRANCH)).toBe("notes.js\nserver.js\ntest/counts.test.js");

    const beforeChecks = model.completed
      .map(({ request }) => request)
      .filter((it) => !/^(qa|security)/.test(agentOf(it)));
    const distinct = new Set(beforeChecks.map(({ text }) => text));
    expect(distinct.size).toBe(beforeChecks.length);
    // Testers work at once, so a kill can fall between another's reply and its commit. None goes back further.
    for (const tester of new Set(
      model.requests.map(agentOf).filter((agent) => /^(qa|security)\/(?!orch)/.test(agent)),
    )) {
      const requests = model.requests.filter((request) => agentOf(request) === tester);
      const turns = requests.map(({ turn }) => turn);
      expect(turns, tester).toEqual(turns.toSorted());
      expect(new Set(requests.map(({ prompt }) => prompt)).size, tester).toBe(1);
    }
    expect(beforeChecks.find((request) => agentOf(request) === "design/visual-reviewer").images).toHaveLength(2);
  });
});

function find(folder, name) {
  try {
    const paths = readdirSync(folder, { recursive: true });
    return paths.filter((path) => path.endsWith(name)).map((path) => join(folder, path));
  } catch {
    // A folder went away while it was being listed.
    return [];
  }
}
