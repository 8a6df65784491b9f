// What QA and Security give a reader: each fault once, and the change that they were asked about.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { pathsNamedIn } from "../../src/build/checks/routes.ts";
import { openTiming } from "../../src/build/checks/timing.ts";
import { briefFromText } from "../../src/build/supplied-brief.ts";
import { changedPagesFirst } from "../../src/build/teams/qa/briefing.ts";
import { describeVisits } from "../../src/build/teams/security/briefing.ts";
import { settle } from "../../src/workspace/browser/traffic.ts";
import { call, calls, finish } from "../support/agents.ts";
import { tempFolder } from "../support/folders.ts";
import { approvedBuild, IDEA, WEB_APP } from "../support/scripted-build.ts";
import { branchWith, FAULTY_NOTES, idsIn } from "./support.ts";

test("one fault that three checks of two teams meet goes back to Engineering once", async () => {
  const found = (title: string, severity: string, notes: string) => {
    const command = `node -e 'import("./notes.js").then(({ count }) => console.log(count(${notes})))'`;
    const steps = [
      { do: "command", command },
      { do: "expect_reply", lacks: "1 notes", criterion: "AC1" },
    ];
    const findings = [{ title, severity, detail: "", steps, criterion: "AC1" }];
    return [calls(call("act", { steps })), finish({ summary: "Tried it.", findings })];
  };
  const allAsOne = (prompt: string) => ({ sameCause: [idsIn(prompt).map(({ id }) => id)] });
  const { cli, asked } = await approvedBuild({
    agents: {
      "ideation/brief-writer": finish({ ...briefFromText("Count.\n\n- Notes are counted", IDEA), size: "large" }),
      "qa/functional": found("A wrong plural", "high", "[1]"),
      "qa/copy": found("Bad grammar", "high", "[2]"),
      "qa/orchestrator": ({ prompt }) => finish({ briefings: [], summary: "One fault.", ...allAsOne(prompt) }),
      "security/pentest": found("The count misleads", "critical", "[3]"),
      "conductor/same-cause": ({ prompt }) => ({ json: allAsOne(prompt) }),
    },
  });
  const { run } = await cli("build", IDEA, "--yes");

  expect(run.turns.map(({ reason }) => reason)).toContain(
    "Rework, round 1 of at most 3: 1 blocking finding from qa and security.",
  );
  expect(idsIn(asked("conductor/same-cause")[0].prompt)).toHaveLength(2);
  const rework = asked("engineering/test-author").at(-1).prompt;
  expect(rework).toContain("Severity critical, found by pentest, functional, copy, blocking.");
  expect(rework + run.final_report).not.toMatch(/A wrong plural|Bad grammar/);
});

test("alone, a team with a brief judges what the branch adds, and one without is shown code and no diff", async () => {
  const scope = { summary: "Counts.", surface: "api", routes: ["/"], howToTry: "Open /.", criteria: [], size: "large" };
  const { cli, asked } = await branchWith(
    { "notes.js": FAULTY_NOTES, LICENSE: "All rights reserved." },
    { "review/scope": finish(scope), "security/pentest": finish({ summary: "No.", findings: [], blockedBy: "No." }) },
    { web: true },
  );
  const server = WEB_APP["server.js"].split("\n")[0];
  const { run } = await cli("team", "security", "--brief", join(tempFolder({ "b.md": "Count the notes." }), "b.md"));
  const ofChange = asked("security/pentest")[0].prompt;
  expect(run.warnings.join()).toContain("what topic adds to main");
  expect(ofChange).toMatch(/-export const render[\s\S]*All rights reserved/);
  expect(ofChange).not.toContain(server);

  await cli("team", "security");
  const ofWhole = asked("security/pentest").at(-1).prompt;
  expect(ofWhole).toContain(`\n${server}`);
  expect(ofWhole).not.toContain("All rights reserved");
});

test.each([
  ["Add a search box to `/shelf/all/`, and/or see https://example.com/x.", "/shelf/all/"],
  ["People cannot search the book list.", "/catalog/books/"],
])("the page that a brief names is shown first: %s", (text, first) => {
  const paths = ["/", "/about", "/authors", "/genres", "/loans", "/catalog/books/", "/shelf/all/"];
  const job = {
    app: { subject: { routes: [], named: pathsNamedIn(text) } },
    survey: { pages: paths.map((path) => ({ path })) },
    context: { documents: { brief: briefFromText(text, "") } },
  };
  expect(changedPagesFirst(job as never)[0]?.path).toBe(first);
});

test("a pentester is told shared headers and links once", () => {
  const visit = (path: string, frames: string) => ({
    path,
    headers: { frames },
    forms: [],
    links: ["/menu", `${path}/1`],
  });
  const told = describeVisits([visit("/a", "DENY"), visit("/b", "DENY"), visit("/c", "ALLOW")] as never).join("\n");
  expect(told.match(/DENY|ALLOW|as for \S+|\/menu|\/\w\/1/g)).toEqual([
    "DENY",
    "/menu",
    "/a/1",
    "as for /a",
    "/b/1",
    "ALLOW",
    "/c/1",
  ]);
});

test.each([
  ["stylesheet", 0],
  ["fetch", 1],
])("after five seconds, a page's %s has been given up on %i times", async (kind, overdue) => {
  const request = { resourceType: () => kind, isNavigationRequest: () => false };
  const traffic = { pending: new Set([request]), overdue: new Set() };
  const clock = vi.spyOn(Date, "now").mockReturnValueOnce(0).mockReturnValue(5000);
  const settled = settle({ evaluate: async () => {}, waitForLoadState() {} } as never, traffic as never);
  await sleep(5);
  traffic.pending.clear();
  await settled.finally(() => clock.mockRestore());
  expect(traffic.overdue.size).toBe(overdue);
});

test("a timing overlaps no other work, also when that work nests or fails", async () => {
  const { busy, alone } = openTiming();
  const log: string[] = [];
  const work = (name: string) => async () => {
    log.push(`${name} starts`);
    await sleep(5);
    log.push(`${name} ends`);
  };
  const nested = busy(() => sleep(5).then(() => busy(work("scan")).then(() => Promise.reject(new Error("Lost")))));
  let late: Promise<void> | undefined;
  const first = alone(() => {
    late = busy(work("click"));
    return work("load")();
  });
  await Promise.allSettled([nested, first, alone(work("load"))]);
  await late;
  const inTurn = ["scan", "load", "load", "click"].flatMap((name) => [`${name} starts`, `${name} ends`]);
  expect(log.toSorted()).toEqual(inTurn.toSorted());
  expect(log.map((line) => line.split(" ")[1])).toEqual(inTurn.map((line) => line.split(" ")[1]));
});
