import type { Prompts } from "../../agents/prompts.ts";
import type { Runner } from "../../agents/types.ts";
import type { Run } from "../../engine/types.ts";
import type { Settings } from "../../settings.ts";
import type { Workspace } from "../../workspace/types.ts";
import type { Bodies, Body, Finding } from "../documents.ts";
import type { BuildInput } from "../input.ts";

/**
 * A folder under `teams/`: `team.yaml`, `orchestrator.md`, and a Markdown file for each specialist.
 *
 *     description: Builds the change test-first.    # the conductor chooses by it
 *     takes: [brief]                                # documents that must exist and be fresh
 *     uses: [design]                                # documents that it reads when they exist
 *     gives: feature
 *     gates: [tests]                                # approval, tests, render, verdict
 */
export interface Team {
  name: string;
  description: string;
  takes: string[];
  uses: string[];
  gives: string;
  gates: Gate[];
  /** By file name without `.md`, the orchestrator included. */
  specialists: Prompts;
}

export const GATES = ["approval", "render", "tests", "verdict"] as const;
type Gate = (typeof GATES)[number];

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
  team: Team;
  /** Every fresh document by kind, and the team's own earlier one. */
  documents: Partial<Bodies & Record<string, Body>>;
  /** What the conductor wants from this turn. */
  instruction: string;
  /** Blocking findings to fix, from the teams that judged the last commit. */
  rework: Finding[];
  /** The version of the document that this turn will give. It keeps attachment names apart. */
  version: number;
}

/** The code behind a built-in team: the default export of `src/build/teams/NAME/index.ts`. */
export interface TeamCode<Result extends Body | undefined = Body | undefined> {
  /** Programs that the team lacks on this machine, each with how to install it. Asked before the first paid call. */
  missingTools?(build: Build): Promise<string[]>;
  /** Work that needs no model and should come before the first paid call, such as approving a detected recipe. */
  prepare?(context: TeamContext): Promise<void>;
  /** Throws `TeamStop` when the team cannot give its document. */
  run(context: TeamContext): Promise<Result>;
}

/** A team could not get through its gates. The run ends, not complete, with this message for the user. */
export class TeamStop extends Error {}
