import { describe, expect, test } from "vitest";
import { objectionForUser } from "../../src/build/gates/objections.ts";
import { asksForRefactoring, isRefactoring, passFirstGate } from "../../src/build/gates/refactoring.ts";
import { fitsLightPath, reasonToStop } from "../../src/build/gates/reviews.ts";
import { regressionGate, retiredIds, retirementGate } from "../../src/build/gates/test-report.ts";
import { failFirstGate, passGate, provenTests } from "../../src/build/gates/tests.ts";

/** "+a/one -a/two ~a/three !b": passed, failed, skipped, and a file that does not load. */
function results(text) {
  const statuses = { "+": "passed", "-": "failed", "~": "skipped", "!": "failed" };
  const tests = (text.match(/\S+/g) ?? []).map((word) => ({
    id: word.slice(1),
    file: `${word[1]}.test.js`,
    status: statuses[word[0]],
    unloaded: word[0] === "!" || undefined,
  }));
  return { outcome: tests.length > 0 ? "failed" : "no-tests", tests };
}

const evidence = (start, red, retired = []) => ({ start: results(start), red: results(red), retired });
const broken = { outcome: "broken", problem: "time ran out", tests: results("+a/old +b/new").tests };

describe("tests must fail first", () => {
  test.each([
    ["a new test fails", "+a/old", "+a/old -a/new"],
    ["a new file does not import yet", "+a/old", "+a/old !b"],
    ["an old file stops compiling and hides its tests", "+a/old", "!a"],
    ["an old test now expects the new behaviour", "+a/old", "-a/old"],
    ["the repository had no tests", "", "-a/new"],
    ["an old skip stays", "~a/old", "~a/old -a/new"],
  ])("accepted when %s", (_, start, red) => {
    expect(failFirstGate(evidence(start, red))).toEqual([]);
  });

  test.each([
    ["nothing was written", "+a/old", "+a/old", "No new test fails"],
    ["the new test already passes", "+a/old", "+a/old +a/new", "No new test fails"],
    ["the only failure is an old one", "-a/old", "-a/old +a/new", "No new test fails"],
    ["a test was deleted", "+a/old", "-a/new", "removed or renamed"],
    ["a test that was already failing was deleted", "-a/old", "-a/new", "removed or renamed"],
    ["a test was deleted while another file does not load", "+a/old", "!b", "removed or renamed"],
    ["a test that was already failing is skipped", "-a/old", "~a/old -a/new", "newly skipped"],
    ["a new test is skipped", "", "-a/new ~a/later", "newly skipped"],
  ])("refused when %s", (_, start, red, rule) => {
    expect(objectionForUser(failFirstGate(evidence(start, red)))).toContain(rule);
  });

  test("a retired test may go", () => {
    expect(failFirstGate(evidence("+a/old", "-a/new", ["a/old"]))).toEqual([]);
  });
});

describe("tests must then pass", () => {
  test.each([
    ["it failed and now passes", "+a/old", "+a/old -a/new +a/guard", "+a/old +a/new +a/guard", ["a/new"]],
    ["its file did not import", "+a/old", "+a/old !b", "+a/old +b/new", ["b/new"]],
    ["it shares a file that did not compile with old tests", "+a/old", "!a", "+a/old +a/new", ["a/new"]],
    ["a test only appears with the code, beside a file that did not import", "", "!b", "+b/new +c/made", ["b/new"]],
    ["an old failure remains", "-a/old", "-a/old -a/new", "-a/old +a/new", ["a/new"]],
  ])("a test is proven when %s", (_, start, red, green, proven) => {
    expect(passGate(evidence(start, red), results(green))).toEqual([]);
    expect(provenTests(evidence(start, red), results(green)).map(({ id }) => id)).toEqual(proven);
  });

  test.each([
    ["the new test still fails", "", "-a/new", "-a/new", "These tests fail"],
    ["an old test broke", "+a/old", "+a/old -a/new", "-a/old +a/new", "These tests fail"],
    ["no tests ran", "+a/old", "+a/old -a/new", "", "No tests ran"],
    ["a failing new test vanished", "", "-a/one -a/two", "+a/one", "no longer run"],
    ["a deletion was hidden by a compile error", "+a/old", "!a", "+a/new", "no longer run"],
    ["the code makes a test skip", "", "-a/one -a/two", "+a/one ~a/two", "newly skipped"],
    ["only an import was added to old tests", "+a/old", "!a", "+a/old", "No new test failed"],
    ["a file exits before its tests run", "", "-a/new !b", "+a/new +b", "none of their tests ran"],
  ])("refused when %s", (_, start, red, green, rule) => {
    expect(objectionForUser(passGate(evidence(start, red), results(green)))).toContain(rule);
  });

  test("a run that broke off passes neither gate, whatever it reported", () => {
    expect(failFirstGate({ ...evidence("", ""), red: broken })[0].rule).toContain("time ran out");
    expect(passGate(evidence("+a/old", "+a/old -b/new"), broken)[0].rule).toContain("time ran out");
  });
});

describe("a refactoring", () => {
  test.each([
    ["the repository has no tests", "", "", "No test passes"],
    ["a new test fails", "+a/old", "+a/old -a/new", "must pass on the code as it is"],
    ["a test no longer runs", "+a/old +b/old", "+a/old", "removed or renamed"],
  ])("is refused when %s", (_, start, red, rule) => {
    expect(objectionForUser(passFirstGate(evidence(start, red)))).toContain(rule);
  });

  test("is declared by a title, and asked for by all of the user's words", () => {
    const titles = [
      "Refactor: split it",
      "refactoring: split it",
      "Refactor login to add OAuth",
      "Add a refactor: key",
    ];
    expect(titles.map((title) => isRefactoring({ title }))).toEqual([true, true, false, false]);
    const asks = (...changes) => asksForRefactoring({ text: "Refactor the parser", changes });
    expect([asks(), asks("Also parse dates")]).toEqual([true, false]);
  });
});

describe("what the test author claims", () => {
  const brief = { criteria: [{ id: "AC1" }], nonGoals: ["An export button"] };
  const named = (text) => results(text).tests.map((test) => ({ ...test, id: test.id.replace("/", " > ") }));
  const start = { tests: named("+a/exports +b/exports +a/imports") };

  test("a retirement names one test and a part of the brief", () => {
    const retirements = [
      { test: "imports", because: "AC1" },
      { test: "b > exports", because: "An export button" },
    ];
    expect(retirementGate(retirements, start, brief)).toEqual([]);
    expect(retiredIds(retirements, start)).toEqual(["a > imports", "b > exports"]);
    expect(retirementGate([{ test: "exports", because: "AC1" }], start, brief)).toHaveLength(1);
    expect(retirementGate([{ test: "imports", because: "It is flaky" }], start, brief)).toHaveLength(1);
    expect(retirementGate([{ test: "mports", because: "AC1" }], start, brief)).toHaveLength(1);
  });

  test("every finding needs a test that failed", () => {
    const findings = ["one", "two", "three"].map((id) => ({ id, title: id }));
    const regressions = [
      { finding: "one", test: "escapes" },
      { finding: "two", test: "invented" },
    ];
    const objections = regressionGate(findings, regressions, named("-a/escapes"));
    expect(objections.map(({ rule }) => rule.split(" ")[1])).toEqual(["two", "three"]);
  });

  const on = (id, path) => ({ id, title: id, replay: { steps: [{ do: "open", path }] } });
  const uncovered = (findings, test) => {
    const regressions = findings.map(({ id }) => ({ finding: id, test }));
    return regressionGate(findings, regressions, named("-a.test.js/escapes")).map(({ rule }) => rule.split(" ")[1]);
  };

  test("a part of a test's id names no test", () => {
    expect(uncovered([on("one", "/")], "test")).toEqual(["one"]);
    expect(uncovered([on("one", "/")], "a.test.js > escapes")).toEqual([]);
  });

  test("one test covers several findings only on one page", () => {
    const findings = [on("one", "/notes/1"), on("twin", "/notes/2?q=x"), on("other", "/export"), { id: "pageless" }];
    expect(uncovered(findings, "escapes")).toEqual(["other", "pageless"]);
  });
});

describe("review rounds", () => {
  const raised = (title) => [{ reviewer: "code-reviewer", title }];

  test("findings go back three times at most", () => {
    expect(reasonToStop(raised("c"), [raised("a"), raised("b")])).toBeUndefined();
    expect(reasonToStop(raised("d"), [raised("a"), raised("b"), raised("c")])).toContain("after 3 rounds");
  });

  test("a finding that survives two fixes stops the team sooner", () => {
    expect(reasonToStop(raised("Off by one"), [raised("Off by one")])).toBeUndefined();
    expect(reasonToStop(raised("Off by one"), [raised("off-by-one."), raised("Off by one")])).toContain("came back");
  });

  test("a large diff is not a small change", () => {
    const file = (lines) => `diff --git a/x b/x\n--- a/x\n+++ b/x\n${"+line\n".repeat(lines)}`;
    expect([file(150), file(151), file(1).repeat(6)].map(fitsLightPath)).toEqual([true, false, false]);
    expect(fitsLightPath(file(1) + "x;".repeat(20_000))).toBe(false);
  });
});
