import { z } from "zod";

// What each specialist hands to `finish`. The descriptions are sent to the model.

const files = z
  .array(z.string())
  .default([])
  .describe("Existing files that the team should have open, tests included.");
const decisions = z.array(z.string()).default([]).describe("Choices that could have gone otherwise, each with why.");

export const Kickoff = z.object({
  path: z.enum(["light", "full"]),
  reason: z.string().describe("One sentence on why this path."),
  briefing: z.string().describe("For the whole team."),
  files,
});

export const Architecture = z.object({ plan: z.string().min(1).describe("Markdown."), files, decisions });

export const TestReport = z.object({
  report: z.string().describe("For the engineer: what the tests cover, and what no test can reach."),
  retired: z
    .array(
      z.object({
        test: z.string().min(1).describe("The test's name, exactly."),
        because: z.string().describe("The id of the criterion that ends it, such as AC2, or a non-goal word for word."),
      }),
    )
    .default([])
    .describe("Existing tests that you removed because the brief ends their behaviour."),
  regressions: z
    .array(
      z.object({ finding: z.string().describe("Its id."), test: z.string().min(3).describe("Its name, exactly.") }),
    )
    .default([])
    .describe("One for each finding from QA or Security."),
});

export const CodeReport = z.object({
  report: z.string().describe("What you changed and why, in a few sentences."),
  wrongTest: z
    .string()
    .nullish()
    .describe("Only if a test is at fault: which one, and the evidence. It goes to the test author."),
});

export const IntegrationReport = z.object({ report: z.string().describe("What you checked, and what you mended.") });

export const Review = z.object({
  findings: z.array(
    z.object({
      title: z.string().min(1).describe("One line."),
      file: z.string().optional(),
      detail: z.string().describe("What goes wrong, when, and how to fix it."),
      blocking: z.boolean(),
      needsTest: z.boolean().default(false).describe("True if a test should be added or changed for it."),
    }),
  ),
});
export type ReviewFinding = z.infer<typeof Review>["findings"][number] & { reviewer: string };

export const Handover = z.object({
  commitSubject: z.string().min(1).describe("Imperative, at most 70 characters."),
  summary: z
    .string()
    .min(1)
    .describe("What the whole feature does, and how. A short paragraph or two; the commit body."),
  surface: z.enum(["web", "api", "cli", "library"]).describe("How the feature is used."),
  routes: z.array(z.string()).default([]).describe("URL paths added or altered, with no method, such as /books/:id."),
  howToTry: z.string().min(1).describe("Numbered steps or exact calls, each with what should happen."),
  decisions,
});
