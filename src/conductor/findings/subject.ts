import type { FeatureSummary } from "../documents.ts";

/** What a team judges. */
export interface Subject {
  /** For a target, which has no commit, its origin. */
  commit: string;
  /** The commit before the change. Null when there is none, so that every problem counts. */
  base: string | null;
  /** An authorised URL, tested in place of an app that Conductor starts. */
  target?: string;
  surface: FeatureSummary["surface"];
  /** The routes that the change added or altered. Empty when the whole app is judged. */
  routes: string[];
}
