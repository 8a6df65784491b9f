// The laziest fixes, and the laziest accounts of one. Each "commit" is a small server in this process.
import { afterAll, beforeAll, expect, test } from "vitest";
import { runCheck } from "../../src/build/checks/check.ts";
import { combineResults } from "../../src/build/checks/results.ts";
import { TesterSession } from "../../src/build/checks/session.ts";
import { openBrowser } from "../../src/workspace/browser/browser.ts";
import { inRun } from "../support/engine.ts";
import { startServer } from "../support/http.ts";
import { describeWith } from "../support/programs.ts";

const get = (path) => ({ do: "request", method: "GET", path });
const suspect = (steps, sameAs = undefined) => ({
  title: "Fault",
  severity: "high",
  detail: "",
  replay: { steps },
  sameAs,
});
const MARKUP = "<img src=x>";
const searchesForMarkup = [get(`/find?q=${encodeURIComponent(MARKUP)}`), { do: "expect_reply", lacks: MARKUP }];

describeWith(["chromium"], "a finding's fix", () => {
  let browser;
  beforeAll(async () => {
    browser = await openBrowser(process.env);
  });
  afterAll(() => browser.close());

  /** Runs a round on each commit in turn. A commit has `serve(url)` or `exec`, and what its tester hands in. */
  function judge(...commits) {
    async function withSession(work, { commit }) {
      const { serve, exec } = commits[Number(commit)];
      const { url } = await startServer((request, reply) => {
        const [status, body = "", headers = {}] = serve(new URL(request.url, "http://app"));
        reply.writeHead(status, { "content-type": "text/html", ...headers }).end(`<title>Shop</title>${body}`);
      });
      const instance = { url, accounts: [], disposable: true, isRunning: () => true, stop() {} };
      const session = new TesterSession({ browser: async () => browser, startApp: async () => instance, exec });
      return work(session).finally(() => session.close());
    }
    return inRun(async (run) => {
      let previous;
      for (const [index, { report = () => [], notApplicable }] of commits.entries()) {
        const commit = String(index);
        const app = { subject: { commit, base: null, routes: [] }, queue: (work) => work(), withSession };
        const examine = async () => ({ suspicions: report(previous?.findings[0].id), detail: "" });
        const request = { name: "probe", previous, notApplicable, examine };
        previous = combineResults(commit, [await runCheck(run.child(commit), app, request)]);
      }
      return previous;
    });
  }

  const echoes = ({ searchParams }) => [200, searchParams.get("q") ?? ""];
  const faulty = { serve: echoes, report: () => [suspect(searchesForMarkup)] };

  test.each([
    ["is gone", () => [404], "inconclusive"],
    ["crashes", () => [500], "inconclusive"],
    ["sends everyone away", () => [302, "", { location: "/" }], "inconclusive"],
    ["escapes the markup", () => [200, "&lt;img"], "pass"],
    ["refuses only the markup", (url) => (url.search.includes("img") ? [400] : echoes(url)), "pass"],
  ])("where the route %s", async (_, serve, verdict) => {
    expect((await judge(faulty, { serve })).verdict).toBe(verdict);
  });

  test("is not a page that now leads somewhere else", async () => {
    const steps = [
      { do: "open", path: "/find?q=Plese" },
      { do: "expect_page", lacks: "Plese" },
    ];
    const serve = ({ pathname }) => (pathname === "/" ? [200, "Home"] : [302, "", { location: "/" }]);
    const { checks } = await judge({ serve: echoes, report: () => [suspect(steps)] }, { serve });
    expect(checks).toMatchObject([{ status: "inconclusive", detail: expect.stringContaining("leads to /") }]);
  });

  test("is not a program that now crashes", async () => {
    const steps = [
      { do: "command", command: "tool" },
      { do: "expect_reply", lacks: "Plese" },
    ];
    const exits = (exitCode, output) => ({ exec: async () => ({ exitCode, output }) });
    const { verdict } = await judge({ ...exits(0, "Plese"), report: () => [suspect(steps)] }, exits(1, "SyntaxError"));
    expect(verdict).toBe("inconclusive");
  });

  const serveRefusal = ({ pathname }) => (pathname === "/find" ? [410] : [200, "Mended"]);
  test.each([
    ["pass on the old commit too", [get("/find"), { do: "expect_reply", status: [200, 410] }], "inconclusive"],
    ["are about another page", [get("/about"), { do: "expect_reply", has: "Mended" }], "inconclusive"],
    ["swap it for another page's fault", [get("/about"), { do: "expect_reply", has: "Team" }], "inconclusive"],
    ["say that the route should be gone", [get("/find?q=a"), { do: "expect_reply", status: [410] }], "pass"],
  ])("by new steps that %s", async (_, steps, verdict) => {
    const restated = { serve: serveRefusal, report: (id) => [suspect(steps, id)] };
    expect((await judge(faulty, restated)).verdict).toBe(verdict);
  });

  test("is still needed when its check is said not to apply", async () => {
    expect((await judge(faulty, { serve: echoes, notApplicable: "It has no pages." })).verdict).toBe("fail");
  });
});
