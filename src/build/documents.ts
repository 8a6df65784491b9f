import { z } from "zod";

// The descriptions below are sent to models as part of a result's schema.

export const Brief = z.object({
  title: z.string().min(1).describe("Imperative, at most eight words. It names the branch."),
  problem: z.string().describe("Who has what problem, and what changes for them."),
  scenarios: z.array(z.string()).describe("Short stories of use, the unhappy ones included."),
  nonGoals: z.array(z.string()).describe("What this change deliberately leaves out."),
  criteria: z
    .array(z.object({ id: z.string().describe("AC1, AC2 and so on."), text: z.string().min(1) }))
    .min(1)
    .describe("Acceptance criteria. A test or a person can check each one from outside, with a yes or a no."),
  assumptions: z.array(z.string()).describe("What was decided without the user's word."),
  hasInterface: z.boolean().describe("True if the change adds or alters something that people see in a browser."),
  size: z.enum(["small", "medium", "large"]).describe("small: a few files and no new concept. large: many modules."),
  openQuestions: z
    .array(z.string())
    .describe("Questions of public fact that the web could settle and that would change the brief. Usually none."),
});
export type Brief = z.infer<typeof Brief>;

export interface Design {
  /** The name of the direction that was chosen. */
  direction: string;
  /** Markdown for the engineers: layout, states, behaviour and copy. */
  summary: string;
  /** The finished mockup, one self-contained page. */
  html: string;
  /** Attachment names: the mockup, and its screenshots. */
  mockup: string;
  screenshots: string[];
  /** What the reviewers raised and the builder did not settle. */
  openPoints: string[];
}

export const Severity = z.enum(["critical", "high", "medium", "low"]);
export type Severity = z.infer<typeof Severity>;

export interface Finding {
  /** The same problem has the same id in every round. That is how a returning finding is noticed. */
  id: string;
  /** The check that found it, such as `functional` or `pentest`. */
  check: string;
  title: string;
  severity: Severity;
  steps: string[];
  /** What was expected and what was seen: a request and its reply, for instance. */
  evidence: string;
  /** Attachment names. */
  screenshots: string[];
  /** True only when it is serious and Conductor reproduced it. Only these go back to Engineering. */
  blocking: boolean;
  /** What the team that found it needs in order to replay it after a fix. */
  replay?: unknown;
  /** It blocked an earlier commit, and could not be replayed on this one. It is tried again in the next turn. */
  unverified?: boolean;
}

export interface FeatureSummary {
  /** The commit that holds the finished change. */
  commit: string;
  /** Markdown: what was built, and how. */
  summary: string;
  decisions: string[];
  changedFiles: string[];
  /** How the feature is used, which decides how QA and Security exercise it. */
  surface: "web" | "api" | "cli" | "library";
  /** URL paths that the change added or altered. */
  routes: string[];
  /** How a person tries it: where to click, or what to call. */
  howToTry: string;
  /** Measured by Conductor, never reported by a model. */
  tests: {
    passed: number;
    /** Each failed at the start too. A summary stored without these two counts has only `failingAtStart`. */
    failed?: number;
    skipped?: number;
    /** Tests that failed before the change and pass after it. */
    added: string[];
    /** Tests that already failed when the build began. */
    failingAtStart: string[];
  };
  /** Review findings that did not block. */
  openPoints: string[];
  /** The approved recipe's commands, for the summary. */
  commands: { setup?: string; test?: string; start?: string };
}

export type Verdict = "pass" | "fail" | "inconclusive";

export interface Check {
  /** What the user names in order to waive it. */
  name: string;
  status: Verdict | "not_applicable";
  /** What ran, or why it could not. */
  detail: string;
}

/** The document of a team that judges a commit: the QA summary and the security summary. */
export interface CheckSummary {
  commit: string;
  verdict: Verdict;
  /** Markdown. */
  summary: string;
  checks: Check[];
  findings: Finding[];
  /** The pages as they were judged. `name` is an attachment's. */
  pictures?: { label: string; name: string }[];
}

/** Code decides a verdict from the checks. A team that checked nothing has not passed. */
export function verdictOf({ checks, findings }: Pick<CheckSummary, "checks" | "findings">): Verdict {
  if (findings.some(({ blocking }) => blocking) || checks.some(({ status }) => status === "fail")) return "fail";
  return checks.length === 0 || checks.some(({ status }) => status === "inconclusive") ? "inconclusive" : "pass";
}

/** A document that is only prose: a research report, or the work of a team that a user added. */
export interface Prose {
  text: string;
}

/** What the user asked for. A message that changes the request makes a new version. */
export interface Idea extends Prose {
  changes: string[];
}

export interface Bodies {
  idea: Idea;
  report: Prose;
  brief: Brief;
  design: Design;
  feature: FeatureSummary;
  qa: CheckSummary;
  security: CheckSummary;
}

export type Body = Bodies[keyof Bodies];

/** Documents are never changed. A team that works again makes the next version. */
export interface Document {
  kind: string;
  version: number;
  /** The team that wrote it, or `user`. */
  team: string;
  /** The version of each kind of document that it was made from. */
  madeFrom: Record<string, number>;
  body: Body;
}

/** A problem outside the build's scope. It is kept, and not fixed. */
export const Note = z.object({
  title: z.string().min(1).max(200),
  detail: z.string().max(4000).describe("What is wrong, how you know, and why it matters."),
  kind: z.enum(["bug", "debt", "security"]).describe("security: a vulnerability or a secret."),
  file: z.string().optional().describe("Where it is, relative to the repository."),
});
export type Note = z.infer<typeof Note> & { by: string };
