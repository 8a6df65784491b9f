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
  size: z
    .enum(["small", "medium", "large"])
    .describe("small: a few files, no new concept, nothing to design. large: many modules."),
  whyThisSize: z.string().optional().describe("One sentence for the user."),
  files: z.array(z.string()).optional().describe("For a small change: the existing files to change, tests included."),
  openQuestions: z
    .array(z.string())
    .describe("Questions of public fact that the web could settle and that would change the brief. Usually none."),
});
export type Brief = z.infer<typeof Brief>;

const texts = z.array(z.string());

export const Design = z.object({
  /** The name of the direction that was chosen. */
  direction: z.string(),
  /** Markdown for the engineers: layout, states, behaviour and copy. */
  summary: z.string(),
  /** The finished mockup, one self-contained page. */
  html: z.string(),
  /** Attachment names: the mockup, and its screenshots. */
  mockup: z.string(),
  screenshots: texts,
  /** What the reviewers raised and the builder did not settle. */
  openPoints: texts,
});
export type Design = z.infer<typeof Design>;

export const Severity = z.enum(["critical", "high", "medium", "low"]);
export type Severity = z.infer<typeof Severity>;

const Finding = z.object({
  /** The same problem has the same id in every round. That is how a returning finding is noticed. */
  id: z.string(),
  /** The check that found it, such as `functional` or `pentest`. */
  check: z.string(),
  title: z.string(),
  severity: Severity,
  steps: texts,
  /** What was expected and what was seen: a request and its reply, for instance. */
  evidence: z.string(),
  /** Attachment names. */
  screenshots: texts,
  /** True only when it is serious and Conductor reproduced it. Only these go back to Engineering. */
  blocking: z.boolean(),
  /** What the team that found it needs in order to replay it after a fix. */
  replay: z.unknown().optional(),
  /** It blocked an earlier commit, and could not be replayed on this one. It is tried again in the next turn. */
  unverified: z.boolean().optional(),
  /** Where its cause is, in the judged commit. */
  file: z.string().optional(),
  line: z.number().optional(),
  /** A test file that Conductor saw fail on the judged commit. */
  test: z.object({ path: z.string(), content: z.string() }).optional(),
  /** The id of the finding that stands for this one, as they have one cause. */
  duplicateOf: z.string().optional(),
  /** The other checks that met the same cause. */
  alsoFoundBy: texts.optional(),
});
export type Finding = z.infer<typeof Finding>;

export const FeatureSummary = z.object({
  /** The commit that holds the finished change. */
  commit: z.string(),
  /** The commit before the change. Absent when it began in an empty folder. */
  base: z.string().optional(),
  /** Markdown: what was built, and how. */
  summary: z.string(),
  decisions: texts,
  changedFiles: texts,
  /** How the feature is used, which decides how QA and Security exercise it. */
  surface: z.enum(["web", "api", "cli", "library"]),
  /** URL paths that the change added or altered. */
  routes: texts,
  /** How a person tries it: where to click, or what to call. */
  howToTry: z.string(),
  /** What an attacker could supply to the changed code, where its reviewer saw anything. It calls for a pentest. */
  exposure: z.string().optional(),
  /** Measured by Conductor, never reported by a model. */
  tests: z.object({
    passed: z.number(),
    /** Each failed at the start too. A summary stored without these two counts has only `failingAtStart`. */
    failed: z.number().optional(),
    skipped: z.number().optional(),
    /** Tests that failed before the change and pass after it. */
    added: texts,
    /** Tests that already failed when the build began. */
    failingAtStart: texts,
  }),
  /** Review findings that did not block. */
  openPoints: texts,
  /** The approved recipe's commands. */
  commands: z.object({ setup: z.string(), test: z.string(), start: z.string() }).partial(),
});
export type FeatureSummary = z.infer<typeof FeatureSummary>;

const TeamVerdict = z.enum(["pass", "fail", "inconclusive"]);
export type TeamVerdict = z.infer<typeof TeamVerdict>;

const TeamCheck = z.object({
  /** What the user names in order to waive it. */
  name: z.string(),
  status: z.enum([...TeamVerdict.options, "not_applicable"]),
  /** What ran, or why it could not. */
  detail: z.string(),
  /** Data, an account or a setting that the recipe would have to supply. */
  lacks: z.string().optional(),
});
export type TeamCheck = z.infer<typeof TeamCheck>;

/** The document of a team that judges a commit: the QA summary and the security summary. */
export const CheckSummary = z.object({
  commit: z.string(),
  verdict: TeamVerdict,
  /** Markdown. */
  summary: z.string(),
  checks: z.array(TeamCheck),
  findings: z.array(Finding),
  /** The pages as they were judged. `name` is an attachment's. */
  pictures: z.array(z.object({ label: z.string(), name: z.string() })).optional(),
});
export type CheckSummary = z.infer<typeof CheckSummary>;

/** Code decides a verdict from the checks. A team that checked nothing has not passed. */
export function verdictOf({ checks, findings }: Pick<CheckSummary, "checks" | "findings">): TeamVerdict {
  if (findings.some(({ blocking }) => blocking) || checks.some(({ status }) => status === "fail")) return "fail";
  return checks.length === 0 || checks.some(({ status }) => status === "inconclusive") ? "inconclusive" : "pass";
}

/** A document that is only prose: a research report, or the work of a team that a user added. */
export const Prose = z.object({ text: z.string().min(1).describe("Markdown.") });
export type Prose = z.infer<typeof Prose>;

/** What the user asked for. A message that changes the request makes a new version. */
export interface Idea extends Prose {
  changes: string[];
}

/** The kinds that some team's code reads field by field. Any other is read as Markdown, and need not be listed. */
export interface Bodies {
  idea: Idea;
  /** Given in place of a brief, to a request that needs no change. */
  answer: Prose;
  report: Prose;
  brief: Brief;
  design: Design;
  feature: FeatureSummary;
  qa: CheckSummary;
  security: CheckSummary;
}

/** The kind of a document says which type its body has. */
export type Body = object;

/** Documents are never changed. A team that works again makes the next version. */
export interface TeamDocument {
  kind: string;
  version: number;
  /** The team that wrote it, or `user`. */
  team: string;
  /** The version of each kind of document that it was made from. */
  madeFrom: Record<string, number>;
  /** The user wants to make the choice behind it again. */
  isReopened?: boolean;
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
