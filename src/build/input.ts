import type { Budget } from "../engine/types.ts";
import type { ModelChoice } from "../models/choice.ts";
import { commandHint } from "../package.ts";
import type { CommitRange } from "../workspace/git/range.ts";
import type { Carried } from "./carry-on.ts";

/** What a build is started with. It is stored with the run, so it holds no key. */
export interface BuildInput {
  idea: string;
  /** An absolute path. */
  repo: string;
  /** The folder within the repository that the user pointed at, if it was not the root. */
  folder?: string;
  /** Null is refused: a build needs a model. */
  model: ModelChoice | null;
  /** Takes the recommended brief, design and recipe without asking. It never waives a check. */
  yes?: boolean;
  /** An earlier build, whose branch, brief and recipe this one continues. Or a review, whose findings it mends. */
  from?: string;
  /** The numbers of the review's findings to mend. Without them, the user is asked. */
  findings?: number[];
  /** The text of a brief that the user wrote. Ideation is skipped. */
  brief?: string;
  /** Search providers for questions of fact. With none, the Research team is not offered. */
  search?: string[];
  /** Opens a pull request once the build is complete. */
  pr?: boolean;
  /** An authorised origin for Security to test, in place of an app that Conductor starts. */
  target?: string;
  /** HTML that QA, run alone, compares the app with. */
  mockup?: string;
  /** Set when an earlier version of Conductor began the run. */
  carried?: Carried;
}

/** One team alone. `idea` holds its input as text, and `from` names a run whose documents it takes. */
export interface TeamInput extends BuildInput {
  team: string;
}

/** `idea` holds the run's title, and `brief` what the change should do. */
export interface ReviewInput extends BuildInput {
  range: CommitRange;
  /** Posts the result to the branch's pull request. */
  post?: boolean;
}

export const isReview = (input: BuildInput): input is ReviewInput => "range" in input;

export const needsModel = (): string =>
  `Teams cannot work without a model. Use your coding agent with --model host, set an API key or CONDUCTOR_MODEL, or run: ${commandHint("setup")}`;

export const BUILD_BUDGET: Budget = { cost_usd: 10, tokens: 20_000_000, seconds: 3 * 60 * 60 };
