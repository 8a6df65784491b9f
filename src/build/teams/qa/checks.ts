import type { Viewport } from "../../../workspace/browser/browser.ts";
import type { AppUnderTest } from "../../checks/app-under-test.ts";
import type { Suspicion } from "../../checks/confirm.ts";
import type { CheckPlan } from "../../checks/orchestrator.ts";
import type { Subject } from "../../checks/subject.ts";
import { NOTHING_RUNS, type Reach } from "../../reach.ts";
import type { TeamContext } from "../types.ts";
import { axeSuspicions, errorSuspicions, loadSuspicions, overflowSuspicions } from "./measured.ts";
import type { Survey } from "./survey.ts";

export const CHECK_NAMES = ["functional", "accessibility", "viewports", "load", "visual", "copy"] as const;
export type QaCheckName = (typeof CHECK_NAMES)[number];

/** For a small change, the orchestrator may leave these to code's measurements. */
export const MEASURABLE: QaCheckName[] = ["accessibility", "viewports", "load"];

interface CheckKind {
  surfaces: Subject["surface"][];
  /** What code finds for this check by itself. */
  measure?(survey: Survey): Suspicion[];
  /** The screenshots that its specialist gets at the start. */
  sees: Viewport[];
}

const EVERY_SURFACE: Subject["surface"][] = ["web", "api", "cli", "library"];

export const CHECKS: Record<QaCheckName, CheckKind> = {
  functional: { surfaces: EVERY_SURFACE, measure: errorSuspicions, sees: [] },
  accessibility: { surfaces: ["web"], measure: axeSuspicions, sees: ["desktop"] },
  viewports: { surfaces: ["web"], measure: overflowSuspicions, sees: ["phone"] },
  load: { surfaces: ["web", "api"], measure: loadSuspicions, sees: [] },
  visual: { surfaces: ["web"], sees: ["desktop"] },
  copy: { surfaces: EVERY_SURFACE, sees: [] },
};

export const WHY_NOT: Record<Subject["surface"], string> = {
  web: "",
  api: "An HTTP API has no pages.",
  cli: "A command-line program has no pages and serves no requests.",
  library: "A library has no pages and serves no requests.",
};

/** Why a change of limited reach cannot affect a check. */
export function whyOutOfReach(name: QaCheckName, reach?: Reach): string | undefined {
  if (!reach) return undefined;
  if (!reach.behaviour) return NOTHING_RUNS;
  if (name === "copy" && !reach.wording) return "No text file changes, so the functional tester reads the wording.";
  if (name !== "visual" || reach.styles || reach.design) return undefined;
  return "No style changes and there is no mockup, so the functional tester looks at the page.";
}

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
  plan: CheckPlan<QaCheckName>;
}
