// One build through the page, against stand-ins for the web, OSV and GitHub.
import { expect, it } from "vitest";
import { startAdvisories } from "../support/advisory-server.ts";
import { agentOf, finish } from "../support/agents.ts";
import { addOrigin, startGitHub } from "../support/github-server.ts";
import { describeWith } from "../support/programs.ts";
import { researchScript } from "../support/research-model.ts";
import {
  approvedBuild,
  BRANCH,
  briefFor,
  buildScript,
  choose,
  discovery,
  IDEA,
  write,
} from "../support/scripted-build.ts";
import { startServe } from "../support/serve.ts";
import { startWebServer } from "../support/web-server.ts";
import { audit, click, heading, openPage, see } from "./browser.ts";

describeWith(["chromium", "bwrap"], "a build in the page", () => {
  it("researches only the user's words, shows an advisory, and opens its pull request", async () => {
    const advisory = { id: "TEST-0007", severity: "MODERATE", summary: "Miscounts.", fixed: "1.0.1" };
    const [web, osv, github] = await Promise.all([
      startWebServer({ "/plural": { title: "Plurals", text: "English plurals of counted nouns end in s." } }),
      startAdvisories({ "tally@1.0.0": advisory }),
      startGitHub(),
    ]);
    const research = researchScript();
    const lockFile = write("Gemfile.lock", "GEM\n  specs:\n    tally (1.0.0)\n");
    const isResearched = ({ prompt }) => prompt.includes("counted nouns");
    const { repo, settings } = await approvedBuild({
      env: { ...web.settings, ...osv.env, ...github.env },
      agents: {
        "conductor/orchestrator": (request) => choose(isResearched(request) ? "engineering" : "research"),
        "ideation/orchestrator": discovery(),
        "ideation/brief-writer": (request) =>
          finish({
            ...briefFor(false),
            openQuestions: isResearched(request) ? [] : ["How does the secret project count?"],
          }),
        "engineering/engineer": { toolCalls: [lockFile, ...buildScript()["engineering/engineer"].toolCalls] },
      },
      intercept: (request) => (agentOf(request).startsWith("research/") ? research(request) : undefined),
    });
    const pushed = addOrigin(repo);
    const server = await startServe(["--repo", repo.dir], settings);
    const page = await openPage(`${server.url}/?job=build`);
    await page.getByLabel("Idea").fill(IDEA);
    await click(page, "Start the build");
    const approve = () => page.locator(".question .primary").click();
    await approve();

    await heading(page, "Approve the web searches");
    await audit(page, "searches");
    expect(web.queries).toEqual([]);
    await page.getByLabel("Or write your own questions").fill("How do English plurals end?");
    await click(page, "Send");
    await heading(page, "Review the brief");
    expect(JSON.stringify(web.queries)).toMatch(/plurals/);
    expect(JSON.stringify(web.queries)).not.toMatch(/secret|notes/);
    await approve();

    await heading(page, "Merge it");
    await click(page, "Documents", "link");
    await page.getByRole("link", { name: /^Report v1/ }).click();
    await see(page, "counted nouns end in s");
    await audit(page, "build-report");
    await click(page, "Checks", "link");
    await heading(page, "tally 1.0.0 has known vulnerabilities");
    await see(page, "TEST-0007");
    await audit(page, "advisory");

    await click(page, "Summary", "link");
    expect(pushed()).toBe("");
    github.failNext = "refuse";
    await click(page, "Push and open a pull request");
    await see(page, "secondary rate limit");
    await click(page, "Push and open a pull request");
    await page.getByRole("link", { name: "See the pull request" }).waitFor();
    await audit(page, "pull-request");
    expect(github.pulls).toMatchObject([{ head: BRANCH }]);
    expect(pushed()).toContain(BRANCH);
  });
});
