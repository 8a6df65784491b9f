// A change that no team of ours built has no brief or feature summary. These stand in for them, so that the teams
// which judge a commit can take what it touches.
import { z } from "zod";
import { asData, trimMiddle } from "../../agents/guard.ts";
import { paragraphs } from "../../text.ts";
import { type CommitRange, commitMessages } from "../../workspace/git/range.ts";
import { describeChange } from "../checks/orchestrator.ts";
import { firstVersion } from "../document-versions.ts";
import { Brief, FeatureSummary, type TeamDocument } from "../documents.ts";
import type { BuildInput } from "../input.ts";
import { runSpecialist } from "../specialists.ts";
import { briefFromText } from "../supplied-brief.ts";
import type { TeamContext } from "../teams/types.ts";
import { readTools } from "../tools/index.ts";
import { describeFiles, describeIntent } from "./change.ts";

const MESSAGE_CHARACTERS = 12_000;

const Scope = z.object({
  summary: z.string().max(1500).describe("What the change does, as its users meet it."),
  surface: FeatureSummary.shape.surface.describe("How the changed code is used."),
  routes: z.array(z.string()).max(30).describe("URL paths whose behaviour it adds or alters, such as /books/:id."),
  howToTry: z.string().max(1500).describe("Where to click, or what to call."),
  criteria: z
    .array(z.string().min(1))
    .max(8)
    .describe("New behaviour that the brief states and a tester can check from outside. None for a refactoring."),
  size: Brief.shape.size,
});

/** What the change is meant to do: the user's brief, or else the messages of its commits. */
export async function intentOf({ brief, repo }: BuildInput, range: CommitRange): Promise<string> {
  return brief ?? trimMiddle(paragraphs(...(await commitMessages(repo, range))), MESSAGE_CHARACTERS);
}

/** `context` is the reviewers', with its workspace at the change. */
export async function documentsForChange(
  context: TeamContext,
  { base, commit }: Pick<CommitRange, "base" | "commit">,
  intent: string,
): Promise<TeamDocument[]> {
  const { workspace, input } = context;
  const changes = await workspace.changedFiles(base, commit);
  const outcome = await runSpecialist(context, {
    specialist: "scope",
    task: paragraphs(
      describeIntent({ input, intent }),
      describeFiles({ changes }),
      await describeChange(context, await workspace.diff(base, commit)),
    ),
    tools: readTools(workspace),
    result: Scope,
  });
  // With no routes named, the whole app is judged against the base.
  const unknown: z.infer<typeof Scope> = {
    summary: "",
    surface: "web",
    routes: [],
    howToTry: "",
    criteria: [],
    size: "medium",
  };
  const { criteria, size, ...scope } = outcome.ok ? outcome.value : unknown;

  const brief: Brief = input.brief
    ? briefFromText(input.brief, input.idea)
    : {
        title: "Check a branch",
        problem: intent && asData("commit messages", intent),
        criteria: criteria.map((text, index) => ({ id: `AC${index + 1}`, text })),
        size,
        hasInterface: false,
        scenarios: [],
        nonGoals: [],
        assumptions: [],
        openQuestions: [],
      };
  const feature: FeatureSummary = {
    ...scope,
    base,
    commit,
    changedFiles: changes.map(({ path }) => path),
    decisions: [],
    tests: { passed: 0, added: [], failingAtStart: [] },
    openPoints: [],
    commands: {},
  };
  const madeFrom = { idea: 1, brief: 1 };
  const idea = firstVersion("idea", { text: input.idea, changes: [] });
  return [idea, firstVersion("brief", brief, madeFrom), firstVersion("feature", feature, madeFrom)];
}
