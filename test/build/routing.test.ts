import { describe, expect, it } from "vitest";
import { modelRunner } from "../../src/agents/runner.ts";
import { decide } from "../../src/build/decide.ts";
import { inputsOf, nextVersion } from "../../src/build/document-versions.ts";
import { verdictOf } from "../../src/build/documents.ts";
import { renderChecks } from "../../src/build/render.ts";
import { briefFromText } from "../../src/build/supplied-brief.ts";
import { loadRoster } from "../../src/build/teams/load.ts";
import { verdictMove } from "../../src/build/verdicts.ts";
import { openModels } from "../../src/models/models.ts";
import { inRun } from "../support/engine.ts";
import { startModelServer } from "../support/model-server.ts";

const shipped = loadRoster({ CONDUCTOR_HOME: "/nonexistent" });
const { teams } = shipped;

const idea = ["idea", { text: "Export notes", changes: [] }];
const brief = (more = {}) => ["brief", { ...briefFromText("# Export\n\nA button.", ""), ...more }];
const design = ["design", { direction: "Inline", summary: "", html: "", openPoints: [] }];
const feature = (commit) => [
  "feature",
  { commit, tests: { added: [], failingAtStart: [] }, routes: [], changedFiles: [], decisions: [], openPoints: [] },
];
function verdict(kind, commit, status, ...ids) {
  const findings = ids.map((id) => ({ id, title: id, severity: "high", check: "main", steps: [], blocking: true }));
  const checks = [{ name: "main", status, detail: "Detail." }];
  return [kind, { commit, checks, findings, verdict: verdictOf({ checks, findings }) }];
}
const failingRound = (commit, id) => [
  feature(commit),
  verdict("qa", commit, "fail", id),
  verdict("security", commit, "pass"),
];

/** The situation after these documents were written, in this order. */
function after(entries, waived = []) {
  const [documents, turns] = [[], []];
  for (const [kind, body] of [idea, ...entries]) {
    const team = teams.find(({ gives }) => gives === kind);
    const version = nextVersion(documents, kind);
    const madeFrom = team ? inputsOf(documents, teams, team) : {};
    documents.push({ kind, version, team: team?.name ?? "user", madeFrom, body });
    const rework = kind === "feature" && version > 1;
    if (team) turns.push({ team: team.name, reason: "Because.", brief: nextVersion(documents, "brief") - 1, rework });
  }
  return { documents, turns, waived };
}

async function choose(entries, picks, input = {}) {
  const server = await startModelServer(picks.map((team) => ({ json: { team, reason: "It fits.", instruction: "" } })));
  const move = await inRun((run, settings) =>
    decide(run, after(entries), {
      runner: modelRunner(openModels(server.choice, settings), settings),
      roster: shipped,
      input,
    }),
  );
  return { move, next: move.assignments?.map(({ team }) => team), requests: server.requests };
}
const forced = (entries, waived) => verdictMove(after([brief(), ...entries], waived), teams);
const teamsOf = (move) => move.assignments.map(({ team }) => team);

describe("the conductor's choice", () => {
  it("costs no call when only one team can work", async () => {
    const { next, requests } = await choose([], []);
    expect([next, requests]).toEqual([["ideation"], []]);
  });

  it("is made from the stored documents, with no history and no tools", async () => {
    const { move, requests } = await choose([brief()], ["engineering"]);
    expect(move.assignments).toMatchObject([{ team: "engineering", reason: "It fits." }]);
    expect(requests[0].messages.map(({ role }) => role)).toEqual(["system", "user"]);
    expect(requests[0].tools).toEqual([]);
    expect(requests[0].prompt).toMatch(/brief, version 1, fresh.*ideation: Because.*- design: .*- engineering: /s);
  });

  it("is refused when the team's input is missing, and asked for again", async () => {
    const { next, requests } = await choose([brief()], ["qa", "finish", "design"]);
    expect(next).toEqual(["design"]);
    expect(requests[2].prompt).toMatch(/qa cannot be next: its input, the feature, is missing.*finish cannot be next/s);
  });

  it("falls back on the usual order when the model insists on finishing", async () => {
    expect((await choose([brief({ hasInterface: false })], ["finish"])).next).toEqual(["engineering"]);
  });

  it("goes back to Ideation, then Design, when the request changes under finished work", async () => {
    const built = [brief(), design, feature("a"), verdict("qa", "a", "pass"), verdict("security", "a", "pass")];
    expect((await choose(built, [])).move).toEqual({ type: "finish" });
    expect((await choose([...built, idea], [])).next).toEqual(["ideation"]);
    expect((await choose([...built, idea, brief()], [])).next).toEqual(["design"]);
  });

  it("offers Research only for an open question that the user is there to approve", async () => {
    const open = [brief({ openQuestions: ["Which CSV dialect?"] })];
    const search = ["searxng"];
    expect((await choose(open, ["research"], { search })).next).toEqual(["research"]);
    expect((await choose(open, ["research", "design"], { search, yes: true })).next).toEqual(["design"]);
    expect((await choose([brief()], ["research", "design"], { search })).next).toEqual(["design"]);
    expect((await choose([...open, ["report", { text: "RFC 4180." }]], [], { search })).next).toEqual(["ideation"]);
  });
});

describe("verdicts and rework", () => {
  it("starts every judging team at once, and again for a new commit", () => {
    const passed = [feature("a"), verdict("qa", "a", "pass"), verdict("security", "a", "pass")];
    expect(teamsOf(forced([feature("a")]))).toEqual(["qa", "security"]);
    expect(forced(passed)).toBeUndefined();
    expect(teamsOf(forced([...passed, feature("b")]))).toEqual(["qa", "security"]);
  });

  it("takes no pass of another commit", () => {
    expect(teamsOf(forced([feature("b"), verdict("qa", "a", "pass"), verdict("security", "b", "pass")]))).toEqual([
      "qa",
    ]);
  });

  it("sends failures to Engineering, and never an inconclusive check", () => {
    const move = forced([feature("a"), verdict("qa", "a", "fail", "bug"), verdict("security", "a", "inconclusive")]);
    expect(move.assignments).toMatchObject([{ team: "engineering", rework: [{ id: "bug" }] }]);
  });

  it("tries an inconclusive team once more, then asks, and needs the check waived by name", () => {
    const once = [feature("a"), verdict("qa", "a", "pass"), verdict("security", "a", "inconclusive")];
    const twice = [...once, once[2]];
    expect(teamsOf(forced(once))).toEqual(["security"]);
    expect(forced(twice, ["qa/main"])).toMatchObject({ type: "consult", checks: [{ name: "security/main" }] });
    expect(forced(twice, ["security/main"])).toBeUndefined();
  });

  it("lets no waiver cover a failure", () => {
    expect(teamsOf(forced(failingRound("a", "bug"), ["qa/main"]))).toEqual(["engineering"]);
  });

  it("stops when a finding outlasts two fixes", () => {
    const rounds = ["a", "b", "c"].map((commit) => failingRound(commit, "bug"));
    expect(forced(rounds.slice(0, 2).flat()).type).toBe("work");
    expect(forced(rounds.flat())).toEqual({ type: "stop", reason: expect.stringMatching(/"bug" is still there/) });
  });

  it("stops after three rounds of rework, and says what is left", () => {
    const rounds = ["a", "b", "c", "d"].map((commit) => failingRound(commit, `bug-${commit}`));
    expect(forced(rounds.slice(0, 3).flat()).type).toBe("work");
    expect(forced(rounds.flat()).reason).toMatch(/after 3 rounds.*bug-d/s);
  });
});

describe("a supplied brief", () => {
  it("keeps every word, and takes its criteria from their list", () => {
    const text =
      "# Add slugs\n\nFor URLs.\n\n## Acceptance criteria\n\n1. `a b` gives `a-b`\n2. Empty throws\n\n## Not now\n\n- Unicode";
    expect(briefFromText(text, "idea")).toMatchObject({
      title: "Add slugs",
      problem: expect.stringMatching(/^For URLs.\s+## Not now\s+- Unicode$/),
      criteria: [
        { id: "AC1", text: "`a b` gives `a-b`" },
        { id: "AC2", text: "Empty throws" },
      ],
      hasInterface: false,
    });
  });

  it("finds criteria that are grouped under subheadings", () => {
    const text = "## Acceptance criteria\n\n### Valid\n\n- It saves\n\n### Empty\n\n- It throws\n\n## Notes\n\n- Later";
    const { title, criteria } = briefFromText(text, "Save notes");
    expect([title, ...criteria.map(({ text }) => text)]).toEqual(["Save notes", "Valid: It saves", "Empty: It throws"]);
  });
});

describe("a verdict", () => {
  it("names a live site in full, and a commit in short", () => {
    const heading = (subject) => renderChecks(verdict("qa", subject, "pass")[1]).split("\n")[0];
    expect(heading("https://staging.example.com")).toBe("# Verdict on https://staging.example.com: pass");
    expect(heading("ab".repeat(20))).toBe("# Verdict on commit ababababab: pass");
  });
});
