import { z } from "zod";
import type { Budget } from "../engine/types.ts";
import type { ModelChoice } from "../models/choice.ts";
import { searchFilters } from "../sources/web/filters.ts";

export const DEPTHS = ["quick", "standard", "deep"] as const;
export type Depth = (typeof DEPTHS)[number];

export const DEFAULT_BUDGETS: Record<Depth, Budget> = {
  quick: { cost_usd: 1.5, tokens: 250_000, seconds: 600 },
  standard: { cost_usd: 4, tokens: 600_000, seconds: 1200 },
  deep: { cost_usd: 15, tokens: 2_500_000, seconds: 3600 },
};

const MAX_TOPIC_LENGTH = 10_000;

/** Uploaded files are attachments of the run whose names start with this. */
export const UPLOADS_PREFIX = "uploads/";

/** What a user may ask for, through any face. */
export const researchRequest = z.object({
  topic: z
    .string()
    .trim()
    .min(1, "The topic is empty.")
    .max(
      MAX_TOPIC_LENGTH,
      `The topic is longer than ${MAX_TOPIC_LENGTH} characters. Pass long material as a document.`,
    ),
  depth: z.enum(DEPTHS).default("standard"),
  words: z.int().min(50).max(10_000).optional().describe("The length to aim for. Default: by depth."),
  language: z.string().trim().min(1).max(50).optional().describe("Default: the topic's language."),
  audience: z.string().trim().min(1).max(300).optional().describe("Who will read the report."),
  reviewPlan: z.boolean().optional().describe("Wait for the questions to be approved or edited before searching."),
  followUp: z.string().min(1).optional().describe("The id of a finished research run whose evidence to build on."),
  ...searchFilters.shape,
});

/** Simpler forms of the workflow, for comparing it with itself. Each part is on unless it is set to false. */
export interface Arrangement {
  laterRounds?: boolean;
  /** Off: one prompt writes the whole report from the evidence. Default: off unless the report is long. */
  synthesizer?: boolean;
  verifier?: boolean;
}

/** A request with everything resolved. It is plain JSON, stored with the run. */
export interface ResearchInput extends z.infer<typeof researchRequest> {
  /** Null for a report of extracts. */
  model: ModelChoice | null;
  /** Absolute paths of files and folders. */
  docs: string[];
  /** Search providers, from `resolveProviders`. Empty means no web request of any kind. */
  providers: string[];
  /** Names of the run's attachments under `UPLOADS_PREFIX`, without it. */
  uploads?: string[];
  /** Questions that a person approved. They replace the plan, and nothing else is sent to the web. */
  questions?: string[];
  arrangement?: Arrangement;
}
