// The least that a model could do to get past each gate. Engineering's and the testers' cases are with their teams.
import { expect, it } from "vitest";
import { call, calls, finish } from "../support/agents.ts";
import { describeWith } from "../support/programs.ts";
import { approvedBuild, briefFor, buildScript, discovery, IDEA, write } from "../support/scripted-build.ts";

const PROMPT = "---\nname: x\ndescription: Knows the rules.\n---\nApply the rules.";
const inputOf = (reply) => reply.toolCalls.at(-1).input;

describeWith(["git", "bwrap"], "a lazy model", () => {
  it("cannot hand in a blank brief, or answer a change with the same one in silence", async () => {
    const blank = finish({ ...briefFor(false), criteria: [{ id: "AC1", text: " " }] });
    const { cli, asked } = await approvedBuild({
      agents: {
        "ideation/orchestrator": discovery(),
        "ideation/brief-writer": [blank, finish(briefFor(false))],
      },
    });
    const { run: first } = await cli("team", "ideation", IDEA);
    expect(asked("ideation/brief-writer")[1].last).toContain("cannot be blank");
    expect(first.warnings).toEqual([]);

    const { run } = await cli("answer", first.id, "Count archived notes apart");
    expect(asked("ideation/brief-writer").at(-1).last).toContain("this is the same brief");
    expect(run.warnings).toEqual(["Your words changed nothing in the brief."]);
  });

  it("cannot pass a pentest with `true`, or claim work that added teams did not do", async () => {
    const nothing = { summary: "All is well.", findings: [] };
    const { cli } = await approvedBuild({
      home: {
        "teams/manual/team.yaml": "description: Writes.\ntakes: [feature]\ngives: manual\ngates: [tests]",
        "teams/manual/orchestrator.md": PROMPT,
        "teams/privacy/team.yaml": "description: Checks.\ntakes: [feature]\ngives: privacy\ngates: [verdict]",
        "teams/privacy/orchestrator.md": PROMPT,
        "teams/privacy/log-reader.md": PROMPT,
      },
      agents: {
        "security/pentest": [calls(call("act", { steps: [{ do: "command", command: "true" }] })), finish(nothing)],
        "manual/orchestrator": finish({ text: "I wrote MANUAL.md." }),
        "privacy/orchestrator": ({ prompt }) => finish(prompt.includes("Your specialists") ? { briefs: [] } : nothing),
      },
    });
    const { run } = await cli("build", IDEA, "--yes");
    expect(run.question.text).toMatch(/security\/pentest.*never ran the program/s);
    expect(run.warnings).toContain("The team manual changed no file.");
    const { run: privacy } = await cli("show", run.id, "documents/privacy-1.json");
    expect(privacy.body.checks[0].detail).toContain("Not asked: log-reader.");
  });
});

describeWith(["git", "bwrap", "chromium"], "a lazy model with pages to make", () => {
  const usual = buildScript({ web: true });

  it("cannot offer one direction three times, the page shell as a direction, or a blank mockup", async () => {
    const plan = inputOf(usual["design/orchestrator"]);
    const twins = finish({ ...plan, directions: plan.directions.map(({ name }) => ({ name, idea: "A count." })) });
    const blank = finish({ html: '<html lang="en"><title>Notes</title><main></main></html>', summary: "Calm." });
    const { cli, asked } = await approvedBuild({
      web: true,
      agents: {
        "design/orchestrator": [twins, usual["design/orchestrator"]],
        "design/designer-one": [finish({ html: inputOf(usual["design/scout"]).starter }), usual["design/*"]],
        "design/builder": ({ prompt }) => (prompt.includes("The page is blank") ? usual["design/builder"] : blank),
      },
    });
    const { run } = await cli("team", "design", IDEA, "--yes");
    expect(asked("design/orchestrator")[1].last).toContain("its own idea");
    expect(asked("design/designer-one")[1].last).toContain("page shell");
    expect(run.final_report).toContain("The count is under the heading.");
  });

  it("cannot keep a changed stylesheet from the page checks by calling it a library", async () => {
    const { cli, asked } = await approvedBuild({
      web: true,
      agents: {
        ...buildScript(),
        "engineering/engineer": calls(
          write("site.css", "p { color: #eee }"),
          ...usual["engineering/engineer"].toolCalls,
        ),
        "qa/*": usual["qa/*"],
        "security/*": finish({ summary: "", findings: [], blockedBy: "Not under test." }),
      },
    });
    await cli("build", IDEA, "--yes");
    expect(asked("qa/accessibility")).not.toEqual([]);
  });
});
