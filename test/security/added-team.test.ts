import { expect, it } from "vitest";
import { proveFindings } from "../../src/build/teams/added/findings.ts";
import { maskWithLabels } from "../../src/credentials/mask.ts";
import { inRun } from "../support/engine.ts";
import { describeWith } from "../support/programs.ts";
import { openTestWorkspace } from "../support/repository.ts";
import { TOKEN } from "./support.ts";

describeWith(["git", "bwrap"], "a team that is only files", () => {
  it("proves findings about a secret without repeating it, and none about a file outside", async () => {
    const line = `const token = "${TOKEN}";`;
    const { workspace, repo } = await openTestWorkspace({ "sync.js": line });
    const proofs = [
      { file: "sync.js", quote: maskWithLabels(line) },
      { command: "! grep token sync.js" },
      { file: "../sync.js", quote: "token" },
    ];
    const findings = proofs.map((proof) => ({ title: "A secret", severity: "high", problem: "", ...proof }));
    const context = { workspace, input: {}, team: { name: "privacy" }, documents: { feature: { commit: repo.head } } };
    const summary = await inRun((run) => proveFindings({ ...context, run }, "proof", { summary: "", findings }, []));
    expect(summary.findings.map(({ blocking }) => blocking)).toEqual([true, true, false]);
    expect(JSON.stringify(summary)).not.toContain(TOKEN);
  });
});
