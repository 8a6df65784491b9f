import type { Plan } from "../../findings/orchestrator.ts";
import type { Rig } from "../../findings/rig.ts";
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
export interface Job extends FirstLook {
  context: TeamContext;
  rig: Rig;
  plan: Plan<CheckName>;
}
