import { z } from "zod";
import { screenshot } from "../../workspace/browser/measure.ts";
import { defineTool, type Image, type Tool } from "../agent/types.ts";
import { Severity } from "../documents.ts";
import { asData, blocks, section } from "../render.ts";
import { describePage } from "./actions.ts";
import type { Claim, Confirmed } from "./confirm.ts";
import { type Played, play } from "./play.ts";
import type { Session } from "./session.ts";
import { isExpectation, Step } from "./steps.ts";
import { describeStep } from "./wording.ts";

const MOST_STEPS = 80;
const MOST_SCREENSHOTS = 4;
const PAGE_STEPS: Step["do"][] = ["sign_in", "open", "use", "press", "viewport"];

/** A finding as a specialist hands it in. */
export const Reported = z.object({
  title: z.string().min(1).max(200).describe("The fault in one line: what goes wrong, and where."),
  severity: Severity,
  detail: z.string().max(2000).describe("What you expected, what you saw, and whom it hurts."),
  steps: z
    .array(Step)
    .max(MOST_STEPS)
    .refine((steps) => steps.slice(-1).every(isExpectation), "must end with an expect_ step")
    .describe(
      "Conductor replays these on a fresh instance, signed out, with only the seeded data. The last step expects what a " +
        "CORRECT app does, so it fails now and passes once fixed. Empty only for a matter of taste.",
    ),
  criterion: z.string().optional().describe("The id of the acceptance criterion that it breaks, if it plainly does."),
  sameAs: z.string().optional().describe("The id of the earlier finding that this is, if any."),
});

/** `criteria` are the ids that exist: naming any other must not raise a finding's severity. */
export function toClaim({ steps, criterion, ...rest }: z.infer<typeof Reported>, criteria: string[] = []): Claim {
  return {
    ...rest,
    criterion: criteria.find((id) => id === criterion),
    replay: steps.length > 0 ? { steps } : undefined,
  };
}

export function toImage(png: Uint8Array): Image {
  return { mediaType: "image/png", base64: Buffer.from(png).toString("base64") };
}

/** The tool with which a specialist uses the app. `onPlayed` lets code keep its own record of what was done. */
export function actTool(session: Session, onPlayed?: (step: Step, played: Played) => void): Tool {
  return defineTool({
    name: "act",
    description:
      "Does steps in order on your own instance of the app, and reports each one and the final page. A broken " +
      "expectation does not stop the rest; a step that cannot be done does. Put whole scenarios in one call, and " +
      "make several calls in one turn.",
    input: z.object({ steps: z.array(Step).min(1).max(MOST_STEPS) }),
    async execute({ steps }, run) {
      const lines: string[] = [];
      const images: Image[] = [];
      let pageChanged = false;
      for (const [index, step] of steps.entries()) {
        run.signal.throwIfAborted();
        run.checkTime();
        const problemsBefore = problemsOf(session);
        const played = await play(session, step);
        onPlayed?.(step, played);
        const problems = problemsOf(session).flatMap((list, kind) => list.slice(problemsBefore[kind]?.length));
        lines.push(`${index + 1}. ${describeStep(step)}: ${outcomeOf(step, played)}`, played.detail, ...problems);
        pageChanged = step.do !== "look" && (pageChanged || PAGE_STEPS.includes(step.do));
        if (played.outcome === "stuck") break;
        if (step.do === "look" && step.screenshot && session.openTab && images.length < MOST_SCREENSHOTS) {
          images.push(toImage(await screenshot(session.openTab.page)));
        }
      }
      if (pageChanged && session.openTab) lines.push(await describePage(session.openTab));
      return { text: lines.filter(Boolean).join("\n"), images };
    },
  });
}

function outcomeOf(step: Step, { outcome, symptom }: Played): string {
  if (outcome === "stuck") return "COULD NOT BE DONE, so the later steps were left out.";
  if (outcome === "broken") return `BROKEN. ${symptom}`;
  return isExpectation(step) ? "met" : "done";
}

function problemsOf({ openTab }: Session): string[][] {
  const { consoleErrors = [], failedRequests = [], dialogs = [] } = openTab?.traffic ?? {};
  return [
    consoleErrors.map((text) => `Console error: ${text}`),
    failedRequests.map((text) => `Failed request: ${text}`),
    dialogs.map((text) => `Dialog, accepted: ${text}`),
  ];
}

/** Tells a specialist what became of its earlier findings, and which need new steps. */
export function describeEarlier(earlier: Confirmed[]): string {
  const lines = earlier.map(({ outcome, finding: { id, title, evidence, replay } }) => {
    if (outcome === "reproduced")
      return `${id} "${title}" is still there and already recorded. Do not report it again.`;
    if (outcome === "absent") return `${id} "${title}" is fixed. Check that the fix broke nothing near it.`;
    return blocks(
      `${id} "${title}" could not be replayed. Whether it is fixed or not, report it with sameAs "${id}" and steps ` +
        "that expect the same behaviour of the app as it is now. Conductor will run them and decide.",
      asData("earlier steps", `${JSON.stringify(replay)}\n${evidence}`),
    );
  });
  return section("Findings of the last round", lines);
}
