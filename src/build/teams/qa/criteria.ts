import type { ReplayedFinding, Suspicion } from "../../checks/confirm.ts";
import type { StepResult } from "../../checks/play.ts";
import { isExpectation, type Step } from "../../checks/steps.ts";
import type { Brief } from "../../documents.ts";

/** Code's own record of the acceptance criteria that the functional specialist tried. Its word counts for nothing. */
export class CriteriaWalk {
  /** For each criterion, whether its latest expectation was met. */
  readonly #met = new Map<string | undefined, boolean>();

  constructor(
    private readonly criteria: Brief["criteria"],
    private readonly earlier: ReplayedFinding[],
  ) {}

  record = (step: Step, { outcome }: StepResult): void => {
    if (isExpectation(step) && outcome !== "stuck") this.#met.set(step.criterion, outcome === "done");
  };

  object = (suspicions: Suspicion[]): string | undefined => {
    if (this.#met.size === 0) return "You have checked nothing yet. Use the app, with expect_ steps.";
    const ids = this.criteria.map(({ id }) => id);
    const skipped = ids.filter((id) => !this.#met.has(id));
    if (skipped.length > 0) {
      return `No expectation has run for ${skipped.join(", ")}. Try each, with an expect_ step that names it in \`criterion\`.`;
    }
    // A fault that is still open fails the check anyway, and must not be reported twice.
    if (this.earlier.some(({ outcome }) => outcome === "reproduced")) return undefined;
    const isReported = (id: string) => suspicions.some(({ criterion, replay }) => criterion === id && replay);
    const unreported = ids.filter((id) => this.#met.get(id) === false && !isReported(id));
    if (unreported.length === 0) return undefined;
    return `Your last expectation for ${unreported.join(", ")} was broken. TesterReport it with steps and \`criterion\`, or run a corrected one if the mistake was yours.`;
  };

  describe(): string {
    const walked = this.criteria.filter(({ id }) => this.#met.has(id)).length;
    return this.criteria.length > 0 ? `Walked ${walked} of ${this.criteria.length} acceptance criteria.` : "";
  }
}
