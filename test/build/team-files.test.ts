import { describe, expect, it } from "vitest";
import { loadRoster, teamNamed } from "../../src/build/teams/load.ts";
import { tempFolder } from "../support/folders.ts";

const specialist = (header = "", prompt = "Be careful.") =>
  `---\nname: x\ndescription: Does x.\n${header}---\n${prompt}\n`;
const legal = (manifest) => ({
  "legal/team.yaml": `description: Reviews.\n${manifest}`,
  "legal/orchestrator.md": specialist(),
});

function load(files) {
  const inTeams = Object.entries(files).map(([path, content]) => [`teams/${path}`, content]);
  return loadRoster({ CONDUCTOR_HOME: tempFolder(Object.fromEntries(inTeams)) });
}

describe("teams as folders", () => {
  it("ships the whole roster", () => {
    const roster = load({});
    const size = (name) =>
      Object.keys(teamNamed(roster, name).specialists).filter((it) => it !== "orchestrator").length;
    expect([size("ideation"), size("design"), size("engineering"), size("qa")]).toEqual([4, 9, 10, 6]);
  });

  it("replaces one specialist with a file written for Claude Code", () => {
    const file =
      "---\nname: doubter\ndescription: Use when: an idea needs doubt. Example: this\ntools: Read, Bash(git:*)\n" +
      "model: haiku\ncolor: red\n---\n\nDoubt it.\n\n---\nTwice.";
    const { specialists } = teamNamed(load({ "ideation/sceptic.md": file }), "ideation");
    expect(specialists.sceptic).toEqual({
      agent: "ideation/sceptic",
      description: "Use when: an idea needs doubt. Example: this",
      text: "Doubt it.\n\n---\nTwice.",
      tools: ["Read", "Bash"],
      fast: true,
    });
    expect(specialists.interviewer.text).toMatch(/product manager/);
  });

  it("leaves a specialist with no tools header unlimited", () => {
    expect(teamNamed(load({ "design/scout.md": specialist() }), "design").specialists.scout.tools).toBeUndefined();
  });

  it.each([
    ["a BOM and CRLF", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
    ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ])("reads a file saved with %s", (_, save) => {
    const roster = load({ "ideation/sceptic.md": save(specialist("", "Sé prudente.\nAlways.")) });
    expect(teamNamed(roster, "ideation").specialists.sceptic.text).toBe("Sé prudente.\nAlways.");
  });

  it("adds a team, and makes the team that it informs use its document", () => {
    const roster = load(legal("takes: brief\ngives: advice\ninforms: [engineering]"));
    expect(teamNamed(roster, "legal")).toMatchObject({ takes: ["brief"], gives: "advice", gates: [] });
    expect(teamNamed(roster, "engineering").uses).toContain("advice");
  });

  it.each([
    [{ "ideation/sceptic.md": "Just a prompt." }, /sceptic\.md:1: It must open with a header/],
    [{ "ideation/sceptic.md": "---\nname: x\n" }, /sceptic\.md:1: .*no closing/],
    [{ "ideation/sceptic.md": specialist("maxTurns: many\n") }, /sceptic\.md:4: maxTurns/],
    [{ "ideation/sceptic.md": specialist("name: y\n") }, /sceptic\.md:4: Map keys must be unique/],
    [{ "ideation/sceptic.md": specialist("", "") }, /sceptic\.md:5: The prompt/],
    [{ "ideation/sceptic.md": "---\nname: x\n---\nHi" }, /sceptic\.md:1: description: It is missing/],
    [{ "ideation/sceptic.md": Buffer.from(specialist("", "Sé."), "latin1") }, /sceptic\.md:5: This is not UTF-8/],
    [{ "ideation/skeptic.md": specialist() }, /skeptic\.md replaces nobody.*sceptic/],
    [
      { "qa/team.yaml": "description: x\ntakes: [feature, brief]\nuses: [design]\ngives: qa\ngates: []" },
      /yaml:5: gates is fixed/,
    ],
    [{ "legal/orchestrator.md": specialist() }, /team\.yaml is missing/],
    [legal("takes: [brief]\ngive: advice"), /team\.yaml:3: give: Unrecognized/],
    [legal("takes: [breif]\ngives: advice"), /team\.yaml:2: No team gives breif/],
    [legal("takes: [brief]\ngives: feature"), /team\.yaml:3: There is already/],
    [legal("takes: [brief]\ngives: advice\ngates: [verdict]"), /team\.yaml:2: .*must take feature/],
    [legal("takes: [brief]\ngives: advice\ngates: [tests]"), /team\.yaml:2: .*must take feature/],
    [legal("takes: [feature]\ngives: advice\ngates: [tests, verdict]"), /team\.yaml:4: .*cannot both/],
    [legal("takes: [brief]\ngives: advice\ngates: [render]"), /team\.yaml:4: .*has none/],
    [legal("takes: [feature]\ngives: advice\ninforms: [engineering]"), /legal.team\.yaml:3: .*made from itself/],
  ])("names the broken file and its line, case %#", (files, message) => {
    expect(() => load(files)).toThrow(message);
  });
});
