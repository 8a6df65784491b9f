import type { AppUnderTest } from "../../checks/app-under-test.ts";
import type { CheckPlan } from "../../checks/orchestrator.ts";
import type { TeamContext } from "../types.ts";
import type { CheckName } from "./checks.ts";
import type { Survey } from "./survey.ts";

/** What code saw before the orchestrator planned. Plain JSON. */
export interface FirstLook {
  /** Absent for a library or a command-line program. */
  survey?: Survey;
  mockupHtml?: string;
  /** Screenshots of the mockup, as attachments. */
  mockup: { label: string; name: string }[];
}

/** What the six checks of one turn share. */
export interface QaJob extends FirstLook {
  context: TeamContext;
  app: AppUnderTest;
  plan: CheckPlan<CheckName>;
}
