import { expect, it, onTestFinished, test } from "vitest";
import { openConductor } from "../../src/index.ts";
import { audit, click, openPage, see } from "../page/browser.ts";
import { ORIGIN, startGitHub } from "../support/github-server.ts";
import { connect } from "../support/mcp.ts";
import { describeWith } from "../support/programs.ts";
import { startServe } from "../support/serve.ts";
import { branchWith, FAULTY_NOTES, LOST_NOTES, reports } from "./support.ts";

const faultyBranch = (env = {}) =>
  branchWith({ "notes.js": FAULTY_NOTES }, { "review/behaviour": reports(LOST_NOTES) }, { env });

test("the library and MCP review a branch, and a repository that the server was not given is refused", async () => {
  const { repo, settings, cli } = await faultyBranch();
  const conductor = await openConductor({ settings });
  onTestFinished(() => conductor.close());
  const { output } = await (await conductor.review({ repo: repo.dir, range: "main..topic" })).result();
  expect(output).toMatchObject({ verdict: "fail", findings: [{ file: "notes.js", line: 2, test: LOST_NOTES.test }] });

  const { call } = await connect({ ...settings, PATH: process.env.PATH });
  const { run_id } = await call("review", { repo: repo.dir });
  expect((await cli("watch", run_id)).code).toBe(1);
  expect(JSON.stringify(await call("result", { run_id }))).toContain("Blocked by 1 finding that Conductor proved");

  const server = await startServe([], settings);
  expect((await server.call("POST", "/runs", { review: true, repo: repo.dir })).status).toBe(422);
});

describeWith(["chromium"], "a review in the page", () => {
  it("is started, read with its proof, posted, and handed to a build", async () => {
    const github = await startGitHub();
    const { repo, settings } = await faultyBranch(github.env);
    repo.git("remote", "add", "origin", ORIGIN);
    github.pulls.push({ number: 7, state: "open", head: { sha: repo.git("rev-parse", "HEAD") } });
    const server = await startServe(["--repo", repo.dir], settings);
    const page = await openPage(`${server.url}/?job=review`);
    await click(page, "Start the review");
    await see(page, "Blocked by 1 finding that Conductor proved");
    await see(page, "notes.js:2");
    await page.getByText("The proof, to save as").click();
    await see(page, "renders all");
    await audit(page, "review");

    await click(page, "Post to the pull request");
    await see(page, "Posted to the pull request");
    expect(github.reviews).toHaveLength(1);
    await click(page, "Changes", "link");
    await see(page, "notes[0]");
    await page.goBack();
    await click(page, "Start a build to mend 1 finding");
    await page.getByRole("heading", { name: "Mend the findings of a review" }).first().waitFor();
  });
});
