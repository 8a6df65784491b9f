// The contract that every team meets, built in or added: its files say what it takes, gives and must pass, and its
// code says how it works and how its document reads.
import type { z } from "zod";
import type { Prompts } from "../../agents/prompts.ts";
import type { Runner } from "../../agents/types.ts";
import type { Question, Run } from "../../engine/types.ts";
import type { Settings } from "../../settings.ts";
import type { Workspace } from "../../workspace/types.ts";
import type { Bodies, Body, Finding, TeamDocument } from "../documents.ts";
import type { BuildInput } from "../input.ts";
import type { Situation } from "../state.ts";

export interface Team extends TeamFiles {
  code: TeamCode;
}

/**
 * A folder under `teams/`: `team.yaml`, `orchestrator.md`, and a Markdown file for each specialist. Plain JSON.
 *
 *     description: Builds the change test-first.    # the conductor chooses by it
 *     takes: [brief]                                # documents that must exist and be fresh
 *     uses: [design]                                # documents that it reads when they exist
 *     gives: feature
 *     gates: [tests]                                # see team-gates.ts
 */
export interface TeamFiles {
  name: string;
  description: string;
  takes: string[];
  uses: string[];
  /** Those of `uses` that are there because another team's manifest names this one under `informs`. */
  informedBy?: string[];
  gives: string;
  gates: Gate[];
  /** By file name without `.md`, the orchestrator included. */
  specialists: Prompts;
}

export const GATES = ["approval", "render", "tests", "verdict"] as const;
export type Gate = (typeof GATES)[number];

/** The default export of `src/build/teams/NAME/index.ts`. Teams that are only files share the code in `added/`. */
export interface TeamCode<TeamBody extends Body = Body> {
  document: DocumentType<TeamBody>;
  /** Undefined when there turns out to be nothing to give. Throws `TeamStop` when the team cannot do its work. */
  run(context: TeamContext): Promise<TeamBody | undefined>;
  /** Asked before `run`. Markdown here answers a request that needs no change, and ends the build. */
  answer?(context: TeamContext): Promise<string | undefined>;
  /** Mends the last of the drafts that gates sent back. Default: `run` afresh, with the feedback as its instruction. */
  revise?(context: TeamContext, drafts: ReturnedDraft<TeamBody>[]): Promise<TeamBody>;
  /** Words the `approval` gate's question. Default: the rendered document. */
  approvalQuestion?(context: TeamContext, body: TeamBody, draft: number): Promise<ApprovalQuestion<TeamBody>>;

  /** Why the team cannot work now although its inputs are fresh, besides its own document being up to date. */
  obstacle?(situation: Situation, input: Pick<BuildInput, "search" | "yes">): string | undefined;
  /** Why the feature should wait for this team. It settles the order when no model does. */
  neededBecause?(documents: TeamDocument[]): string | undefined;

  /** Why a team that gives a verdict need not look at a branch under review. Default: it looks at every one. */
  whyNoReview?(change: ChangeFacts): string | undefined;

  /** What the user chooses in this team's turn, and may ask to choose again. */
  userChoice?: string;

  /** It reads no files, so it can run alone outside a repository. */
  needsNoRepository?: boolean;
  /** Programs that the team lacks on this machine, each with how to install it. Asked before the first paid call. */
  missingTools?(build: Build): Promise<string[]>;
  /** Work that needs no model and must come before any turn, such as proving a saved recipe. */
  prepare?(context: TeamContext): Promise<void>;
}

/** What code can tell from the diff of a branch under review. */
export interface ChangeFacts {
  /** The recipe starts an app, and the change is to more than tests and documentation. */
  touchesApp: boolean;
  changesDependencies: boolean;
  mayAddSecret: boolean;
}

export interface DocumentType<TeamBody extends Body = Body> {
  schema: z.ZodType<TeamBody>;
  /** Markdown, for people and for models alike. */
  render(body: TeamBody): string;
  /** The HTML that the `render` gate checks. */
  page?(body: TeamBody): string;
  /** The attachments that it names, which go with it into a later run. */
  files?(body: TeamBody): string[];
  /** What it adds to the build's summary: lines under "Decided", or a section of its own. */
  inSummary?(body: TeamBody): { decided?: string[]; section?: string };
  /** It stays fresh when its inputs change, as facts do. */
  neverStale?: boolean;
  /** Its details stay out of a public pull request. */
  confidential?: boolean;
}

/** A document that a gate sent back. */
export interface ReturnedDraft<TeamBody extends Body = Body> {
  body: TeamBody;
  /** Markdown under a heading, for the task of whoever revises it. */
  feedback: string;
}

export interface ApprovalQuestion<TeamBody extends Body = Body> extends Pick<Question, "kind" | "text" | "data"> {
  /** Of the option `approve`. */
  label: string;
  /** For the summary, when `--yes` approves. */
  assumption: string;
  /** The document, if the answer is an edited copy of it. */
  edited?(answer: string): TeamBody | undefined;
}

/** What every part of one build shares. It is opened anew each time a worker takes the run. */
export interface Build {
  input: BuildInput;
  settings: Settings;
  runner: Runner;
  /** The text that follows every specialist's prompt. */
  rules: string;
  workspace: Workspace;
  /** The commit that the build started from, or null in an empty folder. */
  base: string | null;
}

/** All that a team gets for one turn. Teams share nothing else. */
export interface TeamContext extends Build {
  /** Its keys nest under this turn. `run.root` reaches steps that last for the whole build, such as the recipe's. */
  run: Run;
  team: TeamFiles;
  /** Every fresh document by kind, and the team's own earlier one. */
  documents: Partial<Bodies & Record<string, Body>>;
  /** The same documents as Markdown. */
  rendered: Partial<Record<string, string>>;
  /** What the conductor wants from this turn, and the documents of teams that inform this one. */
  instruction: string;
  /** Blocking findings to fix, from the teams that judged the last commit. */
  rework: Finding[];
  /** The version of the document that this turn will give. It keeps attachment names apart. */
  version: number;
  /** The user has asked to make the team's `userChoice` again. */
  isReopened?: boolean;
  /** Absent where no conductor reads messages. */
  inbox?: Inbox;
}

/** The user's messages during one turn. One that changes the job ends the turn, by throwing from a reader. */
export interface Inbox {
  /** For one agent: gives, before each of its turns, the messages that it has not seen. */
  reader(run: Run, key: string): (turn: number) => Promise<string>;
  /** The user has answered a question in this turn, and ending it would lose that answer. */
  keepTurn(): void;
}

/** A team could not get through its gates. The run ends, not complete, with this message for the user. */
export class TeamStop extends Error {}

export const givesVerdict = ({ gates }: TeamFiles): boolean => gates.includes("verdict");

/** Whether it changes the files of a feature that another team built. */
export const amendsFeature = ({ gates, gives }: TeamFiles): boolean => gates.includes("tests") && gives !== "feature";

export function teamGiving(teams: Team[], kind: string): Team | undefined {
  return teams.find(({ gives }) => gives === kind);
}
