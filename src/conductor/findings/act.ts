import { z } from "zod";
import { screenshot } from "../../workspace/browser/measure.ts";
import { defineTool, type Image, type Tool } from "../agent/types.ts";
import { describePage } from "./actions.ts";
import { type Played, play } from "./play.ts";
import type { Session } from "./session.ts";
import { isExpectation, Step } from "./steps.ts";
import { describeStep } from "./wording.ts";

export const MOST_STEPS = 80;
const MOST_SCREENSHOTS = 4;
const PAGE_STEPS: Step["do"][] = ["sign_in", "open", "use", "press", "viewport"];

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
