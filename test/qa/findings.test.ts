import { expect, onTestFinished, test } from "vitest";
import { withAppUnderTest } from "../../src/build/checks/app-under-test.ts";
import { runCheck } from "../../src/build/checks/check.ts";
import { fingerprint } from "../../src/build/checks/confirm.ts";
import { combineResults } from "../../src/build/checks/results.ts";
import { matchesRoute } from "../../src/build/checks/routes.ts";
import { readLedger } from "../../src/build/ledger.ts";
import { loadSettings } from "../../src/settings.ts";
import { assertAuthorised } from "../../src/workspace/targets.ts";
import { openWorkspace } from "../../src/workspace/workspace.ts";
import { commitAll, RECIPE, ROUTES, writeFeature, writeRepository } from "../fixtures/faulty-app/repository.ts";
import { inRun } from "../support/engine.ts";
import { tempFolder } from "../support/folders.ts";
import { describeWith } from "../support/programs.ts";
import { makeRepository } from "../support/repository.ts";

const suspicion = (title, steps, more = {}) => ({ title, severity: "high", detail: "", replay: { steps }, ...more });
const get = (path) => ({ do: "request", method: "GET", path });
const as = (account) => ({ do: "sign_in", account });

const readsAnothersNote = suspicion("Another account's note can be read", [
  as(1),
  get("/notes/4"),
  { do: "expect_reply", lacks: "62,000" },
]);
const runsScript = suspicion("A search runs scripts", [
  as(1),
  { do: "open", path: "/notes?q=<script>alert(1)</script>" },
  { do: "expect_clean", of: "dialogs" },
]);

/** Runs `body(check, run)`, where `check(commit, suspicions, previous)` is one round on the real app. */
function withRounds({ dir, base }, body, recipe = RECIPE) {
  return inRun(async (run, settings) => {
    const workspace = await openWorkspace({
      runId: run.id,
      repo: dir,
      base,
      settings: { ...process.env, ...settings },
    });
    onTestFinished(() => workspace.close());
    workspace.useRecipe(recipe);
    let round = 0;
    const check = (commit, suspicions, previous = undefined, withdrawn = []) => {
      const subject = { commit, base, surface: "web", routes: ROUTES };
      const examine = async () => ({
        suspicions: typeof suspicions === "function" ? suspicions() : suspicions,
        detail: "Looked.",
        withdrawn,
      });
      return withAppUnderTest({ subject, workspace, settings, signal: run.signal }, async (app) =>
        combineResults(commit, [
          await runCheck(run.child(`round-${++round}`), app, { name: "probe", previous, examine }),
        ]),
      );
    };
    return body(check, run);
  });
}

describeWith(["chromium", "bwrap"], "a finding", () => {
  test("blocks only when it is reproduced and new, and is replayed on each later commit", async () => {
    const repository = writeRepository(tempFolder(), ["access", "injection", "headers"]);
    writeFeature(repository.dir, ["access"]);
    const halfFixed = commitAll(repository.dir, "Fix some");
    writeFeature(repository.dir, []);
    const fixed = commitAll(repository.dir, "Fix all");

    await withRounds(repository, async (check, run) => {
      const first = await check(repository.commit, [
        readsAnothersNote,
        runsScript,
        suspicion("Imagined", [get("/login"), { do: "expect_reply", status: [200] }]),
        suspicion("Old", [get("/robots.txt"), { do: "expect_reply", status: [200] }]),
        { title: "Ugly", severity: "critical", detail: "" },
      ]);
      const blocking = first.findings.filter((finding) => finding.blocking);
      expect(first).toMatchObject({ verdict: "fail", commit: repository.commit, findings: { length: 5 } });
      expect(blocking.map(({ title }) => title)).toEqual([readsAnothersNote.title, runsScript.title]);
      expect(blocking[0].steps).toContain("Send GET /notes/4");
      expect(blocking[0].evidence).toMatch(/HTTP 200.*Salary review/s);
      expect((await run.attachment(blocking[1].screenshots[0])).mediaType).toBe("image/png");
      expect((await readLedger(run, "notes")).map(({ title }) => title)).toEqual(["Old"]);

      // Nobody reports anything from here on: the replays alone decide, and what did not block is carried along.
      const second = await check(halfFixed, [], first);
      expect(second.findings).toMatchObject([
        { id: blocking[0].id, blocking: true },
        { title: "Ugly", blocking: false },
        { title: "Old", blocking: false },
      ]);
      const third = await check(fixed, [], second, [second.findings[1].id]);
      expect(third).toMatchObject({ verdict: "pass", commit: fixed, findings: [{ title: "Old", blocking: false }] });
      expect(third.checks[0].detail).toContain(`Replayed and fixed: "${readsAnothersNote.title}"`);
    });
  });

  test("is not looked for by a check that crashes, which is inconclusive", async () => {
    const repository = writeRepository(tempFolder(), []);
    await withRounds(repository, async (check) => {
      const crashed = await check(repository.commit, () => JSON.parse("{"));
      expect(crashed.checks).toMatchObject([{ status: "inconclusive", detail: expect.stringContaining("JSON") }]);
    });
  });

  test("can be that a request crashes the app", async () => {
    const server = `require("http").createServer((request, reply) => request.url === "/boom" ? process.exit(1) : reply.end()).listen(process.env.PORT)`;
    const { dir, head } = makeRepository({ "server.js": server });
    const crash = suspicion("It crashes", [get("/boom"), { do: "expect_reply", lacks: "Error" }], { criterion: "AC1" });
    const summary = await withRounds({ dir, base: head }, (check) => check(head, [crash]), {
      ...RECIPE,
      seed: undefined,
    });
    expect(summary.findings).toMatchObject([{ blocking: true, evidence: expect.stringContaining("no reply") }]);
  });
});

test("a fingerprint ignores wording, record ids and the way there", () => {
  const reworded = suspicion("IDOR", [as(2), get("/notes"), get("/notes/17"), { do: "expect_reply", lacks: "62,000" }]);
  expect(fingerprint(reworded)).toBe(fingerprint(readsAnothersNote));
  expect(fingerprint(runsScript)).not.toBe(fingerprint(readsAnothersNote));
});

test.each([
  ["/notes/:id", "/notes/7?tab=1", true],
  ["POST /notes/{id}/pin", "/notes/7/pin/", true],
  ["/files/*", "/files/a/b", true],
  ["/notes/:id", "/notes", false],
  ["/", "/login", false],
])("the route %s against the path %s is %s", (route, path, matches) => {
  expect(matchesRoute(route, path)).toBe(matches);
});

test("only a listed origin is authorised, with its scheme and port", () => {
  const settings = loadSettings({
    CONDUCTOR_HOME: tempFolder(),
    CONDUCTOR_AUTHORISED_TARGETS: "https://app.test/x, *",
  });
  expect(assertAuthorised("https://APP.test:443/path", settings)).toBe("https://app.test");
  for (const target of [
    "http://app.test",
    "https://app.test:8443",
    "https://app.test.other.test",
    "https://sub.app.test",
  ]) {
    expect(() => assertAuthorised(target, settings)).toThrow(/not authorised.*CONDUCTOR_AUTHORISED_TARGETS/);
  }
});
