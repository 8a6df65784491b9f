import { expect, it } from "vitest";
import { finish } from "../support/agents.ts";
import { addOrigin, startGitHub } from "../support/github-server.ts";
import { describeWith } from "../support/programs.ts";
import { approvedBuild, edit } from "../support/scripted-build.ts";
import { startServe } from "../support/serve.ts";
import { click, openPage, see } from "./browser.ts";

const answer = { text: "It joins paragraphs.", evidence: [{ file: "notes.js", quote: "export const render" }] };
const small = {
  title: "Fix",
  problem: "A typo.",
  criteria: ["It says The"],
  hasInterface: false,
  files: ["README.md"],
};

describeWith(["chromium", "bwrap"], "a small job in the page", () => {
  it("shows an answer, or the size of a fix and then a button for its pull request", async () => {
    const github = await startGitHub();
    const { repo, settings } = await approvedBuild({
      env: github.env,
      files: { "README.md": "Teh notes\n" },
      agents: {
        "ideation/orchestrator": ({ prompt }) =>
          finish(prompt.includes("What does") ? { answer } : { small, reason: "It is one word." }),
        "ideation/answer-checker": finish({ holds: true, why: "" }),
        "engineering/engineer": finish({ report: "" }, edit("README.md", "Teh", "The")),
      },
    });
    const server = await startServe(["--repo", repo.dir], settings);
    const page = await openPage(server.url);
    async function build(idea) {
      await page.goto(`${server.url}/?job=build`);
      await page.getByLabel("Idea").fill(idea);
      await click(page, "Start the build");
    }
    const propose = "Push and open a pull request";

    await build("What does render do?");
    await see(page, "notes.js:1");
    expect(await page.getByRole("button", { name: propose }).count()).toBe(0);

    await build("Fix the typo");
    await see(page, "This is a small change. It is one word.");
    await click(page, "Approve the brief");
    await click(page, propose);
    await see(page, "needs a remote named origin");
    addOrigin(repo);
    await click(page, propose);
    const address = await page.getByRole("link", { name: "See the pull request" }).getAttribute("href");
    expect(github.pulls).toMatchObject([{ head: "conductor/fix", html_url: address }]);
  });
});
