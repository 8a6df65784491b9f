import { expect, it, onTestFinished } from "vitest";
import { agentOf, call, calls, finish } from "../support/agents.ts";
import { describeWith } from "../support/programs.ts";
import { approvedBuild, BRANCH, buildScript, IDEA } from "../support/scripted-build.ts";
import { startServe } from "../support/serve.ts";
import { audit, click, heading, openPage, see } from "./browser.ts";

const usual = buildScript();
const STALL = "I am thinking.";

/** A build, open in the page. */
async function openBuild(options, request = {}) {
  const build = await approvedBuild(options);
  const server = await startServe(["--repo", build.repo.dir], build.settings);
  const { run_id: id } = (await server.call("POST", "/runs", { idea: IDEA, yes: true, ...request })).body;
  return { ...build, server, id, page: await openPage(`${server.url}/runs/${id}`) };
}

/** Holds the first request that `matches` until `release`. */
function holdAt(matches) {
  let release;
  const hold = { isReached: false };
  const released = new Promise((resolve) => {
    release = resolve;
  });
  onTestFinished(release);
  function intercept(request) {
    if (hold.isReached || !matches(request)) return undefined;
    hold.isReached = true;
    return released;
  }
  const reached = () => expect.poll(() => hold.isReached, { timeout: 90_000 }).toBe(true);
  return { intercept, reached, release: () => release() };
}

/** The engineer's first request goes out before it begins, and a message sent that early is read at its start. */
async function engineerAtWork(server, id) {
  const keys = async () => (await server.call("GET", `/runs/${id}/steps`)).body.map(({ key }) => key);
  await expect.poll(keys, { timeout: 90_000 }).toContainEqual(expect.stringMatching(/\/engineer\/start$/));
}

async function tell(page, text) {
  await page.getByLabel("Tell the conductor").fill(text);
  await click(page, "Send");
  await see(page, "not read yet");
}

async function resume(page) {
  await click(page, "Resume");
  await click(page, "Carry on");
}

describeWith(["chromium", "bwrap"], "a build that stopped", () => {
  it("gets another try after a stall, and asks again about the checks that it was stopped on", async () => {
    let stalls = true;
    const agents = {
      "engineering/engineer": () => (stalls ? STALL : usual["engineering/engineer"]),
      "qa/copy": finish({ summary: "", findings: [], blockedBy: "The program would not start." }),
    };
    const { page, asked } = await openBuild({ agents });
    await see(page, "Resume has another try");
    await audit(page, "stalled");
    stalls = false;
    await resume(page);
    await click(page, "Stop here, not complete");
    expect(asked("engineering/orchestrator").at(-1).prompt).toContain("Why the last try stopped");
    await see(page, "You stopped the build.");
    await resume(page);
    await click(page, "Go without qa/copy");
    await heading(page, "Merge it");
  });

  it("at its cap says what it needs, has a summary, and puts no words in the user's mouth", async () => {
    const { page, server, id } = await openBuild({}, { budget: { tokens: 12_000 } });
    await see(page, /Its next call needs a cap of at least [\d,]+ tokens/);
    const { needed } = (await server.until(id, "waiting")).question.data;
    await click(page, "Stop here");
    await see(page, "This build is not complete. The run reached its token cap.");
    await audit(page, "stopped-at-cap");
    await resume(page);
    await heading(page, "Decide on the budget");
    await see(page, "Resumed.");
    expect(await page.locator(".story .you p").allInnerTexts()).toEqual([IDEA, "Stop here"]);

    await click(page, "Resume");
    await page.getByLabel("Tokens", { exact: true }).fill(String(needed - 1));
    await click(page, "Carry on");
    await see(page, "The next call needs a token cap of at least");
    const { usage } = await server.until(id, "waiting");
    await page.getByLabel("Tokens", { exact: true }).fill(String(needed));
    await click(page, "Carry on");
    const callsMade = async () => (await server.call("GET", `/runs/${id}`)).body.usage.model_calls;
    await expect.poll(callsMade).toBeGreaterThan(usage.model_calls);
  });

  it("before its first commit passes on the work that it continued, and its caps", async () => {
    const { page, server, id, repo } = await openBuild({}, { budget: { cost_usd: 4 } });
    await page.getByText("up to $4.00").click();
    await page.getByLabel("Tokens", { exact: true }).fill("1");
    await page.getByLabel("Build on this").fill("Count the words too");
    await audit(page, "next-build");
    await click(page, "Start the build");
    await click(page, "Stop here");
    const link = page.getByRole("link", { name: "Follows up an earlier run" });
    expect(await link.getAttribute("href")).toBe(`/runs/${id}`);

    await page.getByLabel("Build on this").fill("Count the letters too");
    await click(page, "Start the build");
    await heading(page, "Count the letters too");
    const third = await server.until(page.url().split("/").at(-1), "waiting");
    expect(third.budget).toMatchObject({ cost_usd: 4, tokens: 1 });
    const { body: steps } = await server.call("GET", `/runs/${third.id}/steps`);
    const start = await server.call("GET", `/runs/${third.id}/steps/${steps.find(({ key }) => key === "start").id}`);
    expect(start.body.result.base).toBe(repo.git("rev-parse", BRANCH).trim());
  });
});

describeWith(["chromium", "bwrap"], "a message", () => {
  it.each([
    ["at an agent's next turn", 0, 1],
    ["when the team has just stalled", 4, 5],
  ])("that changes the request brings a revised brief %s", async (_, turn, engineerCalls) => {
    const hold = holdAt((request) => agentOf(request) === "engineering/engineer" && request.turn === turn);
    const isRevised = () => asked("conductor/listener").length > 0;
    const agents = { "engineering/engineer": () => (isRevised() ? usual["engineering/engineer"] : STALL) };
    const { page, asked, server, id } = await openBuild({ agents, intercept: hold.intercept });
    await hold.reached();
    await engineerAtWork(server, id);
    await tell(page, "Drop that, instead say how many are left");
    await audit(page, "unread");
    hold.release();
    await heading(page, "Merge it");
    expect(asked("ideation/brief-writer").at(-1).prompt).toContain("instead say how many are left");
    expect(asked("engineering/engineer")).toHaveLength(engineerCalls + 1);
    expect(asked("conductor/listener")).toHaveLength(1);
    await click(page, "Conversation", "link");
    await see(page, "I will revise the brief.");
    expect(await page.getByText("not read yet").count()).toBe(0);
    await audit(page, "overtaken");
  });

  it("that changes nothing reaches the agent at work, and none that gives a verdict", async () => {
    const hold = holdAt((request) => agentOf(request) === "engineering/engineer");
    const agents = {
      "conductor/listener": { json: { changesRequest: false, reply: "I will pass that on." } },
      "engineering/engineer": [calls(call("Read", { file_path: "notes.js" })), usual["engineering/engineer"]],
    };
    const { page, asked, server, id } = await openBuild({ agents, intercept: hold.intercept });
    await hold.reached();
    await engineerAtWork(server, id);
    await tell(page, "Put it beside render");
    hold.release();
    await heading(page, "Merge it");
    expect(asked("engineering/engineer").map(({ last }) => last.includes("beside render"))).toEqual([false, true]);
    expect(asked("qa/").filter(({ text }) => text.includes("beside render"))).toEqual([]);
  });

  it("shows the same directions again, and another can be picked", async () => {
    const hold = holdAt((request) => agentOf(request) === "engineering/orchestrator");
    const agents = { "conductor/listener": { json: { changesRequest: false, reopens: "design", reply: "Here." } } };
    const { page, asked } = await openBuild({ web: true, agents, intercept: hold.intercept });
    await hold.reached();
    await tell(page, "Show me the directions again");
    hold.release();
    await click(page, "Pick this: Footer");
    await page.getByRole("link", { name: /^Design v2/ }).click();
    await heading(page, "Footer");
    expect(asked("design/builder").at(-1).prompt).toContain("<p>design/designer-two</p>");
    expect(asked("design/designer")).toHaveLength(3);
  });

  it("makes an earlier blocker out of date", async () => {
    const steps = [
      { do: "command", command: "cat notes.js" },
      { do: "expect_reply", has: "notes…" },
    ];
    const finding = { title: "The count has no ellipsis", severity: "high", detail: "It needs one.", steps };
    const isPlanning = (request) => agentOf(request) === "engineering/orchestrator";
    const rework = holdAt(
      (request) => agentOf(request).startsWith("engineering/") && request.prompt.includes(finding.title),
    );
    const revised = holdAt((request) => isPlanning(request) && asked("conductor/listener").length > 0);
    const { page, asked } = await openBuild({
      agents: { "qa/copy": finish({ summary: "Read it.", findings: [finding] }) },
      intercept: (request) => rework.intercept(request) ?? revised.intercept(request),
    });
    await page.getByRole("img", { name: /QA: found a blocker/ }).waitFor();
    await rework.reached();
    await tell(page, "Do without the ellipsis");
    rework.release();
    await page.getByRole("img", { name: /QA: must check again/ }).waitFor();
  });
});

describeWith(["chromium", "bwrap"], "typed words", () => {
  it("are never dropped by a button or a reload", async () => {
    const { page, asked } = await openBuild({}, { yes: false });
    await page.getByLabel("Or answer in your own words").fill("Leave empty notes out");
    await click(page, "Accept the recommendations");
    await see(page, "That would drop what you typed");
    await audit(page, "typed");
    await click(page, "Send");

    await click(page, "Edit it");
    expect(asked("ideation/brief-writer")[0].prompt).toContain("Leave empty notes out");
    await page.getByLabel("Left out").fill("Counting pictures");
    await page.reload();
    await click(page, "Approve with my edits");
    await expect.poll(() => asked("engineering/orchestrator")[0]?.prompt).toContain("Counting pictures");
  });
});
