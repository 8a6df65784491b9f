// The arrangements that are compared. Each differs from its `against` in one thing, and all share the model and length.
import type { Arrangement } from "../research/input.ts";
import { SHIPPED } from "./types.ts";

export interface Arm {
  against?: string;
  /** Whether the judge also says which of the two it prefers. */
  preference?: true;
  /** It runs only when it is named. */
  optional?: true;
  arrangement?: Arrangement;
}

/** The name of the score that holds the judge's preference. */
export const PREFERRED = "preferred";

export const ONE_SEARCH = "one-search";
export const ONE_AGENT = "one-agent";

// Drafts are compared with drafts, which needs no second pass of the verifier.
export const RESEARCH_ARMS: Record<string, Arm> = {
  [SHIPPED]: {},
  "no-verifier": { against: SHIPPED, arrangement: { verifier: false } },
  "one-prompt": { against: "no-verifier", preference: true, arrangement: { verifier: false, synthesizer: false } },
  "one-round": { against: "no-verifier", preference: true, arrangement: { verifier: false, laterRounds: false } },
  [ONE_SEARCH]: { against: SHIPPED, preference: true, arrangement: { synthesizer: false } },
  "one-prompt-verified": { against: SHIPPED, preference: true, optional: true, arrangement: { synthesizer: false } },
  team: { against: SHIPPED, preference: true, arrangement: { synthesizer: true } },
};

export const ARMS: Record<string, Arm> = { ...RESEARCH_ARMS, [ONE_AGENT]: { against: SHIPPED } };

export function isChosen(arm: string, named: string[] | undefined): boolean {
  return named?.includes(arm) ?? !ARMS[arm]?.optional;
}
