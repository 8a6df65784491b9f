import { z } from "zod";
import { defineTool, type Image, type Tool } from "../../agents/types.ts";
import { screenshot } from "../../workspace/browser/measure.ts";
import { describePage } from "./actions.ts";
import { play, type StepResult } from "./play.ts";
import { excerptOf } from "./responses.ts";
import type { AppResponse, TesterSession } from "./session.ts";
import { isExpectation, Step } from "./steps.ts";
import type { CallFacts, TesterLog } from "./tester-log.ts";
import { describeStep, shorten } from "./wording.ts";

export const MOST_STEPS = 80;
const MOST_SCREENSHOTS = 4;
const MET_REPLY_CHARACTERS = 300;
/** Enough to tell which step is meant. The tester has just written it. */
const ECHO_CHARACTERS = 200;
const PAGE_STEPS: Step["do"][] = ["open", "use", "press", "viewport"];

interface Done {
  step: Step;
  played: StepResult;
  reply?: AppResponse;
  /** What the browser met during the step. */
  problems: string[];
}

export function toImage(png: Uint8Array): Image {
  return { mediaType: "image/png", base64: Buffer.from(png).toString("base64") };
}

/** The tool with which a tester uses the app. */
export function actTool(log: TesterLog, step: z.ZodType<Step> = Step): Tool {
  const { session } = log;
  return defineTool({
    name: "act",
    description:
      "Does steps in order on your own instance of the app, and reports each one and the final page. A broken " +
      "expectation does not stop the rest; a step that cannot be done does. Put whole scenarios in one call, and " +
      "make several calls in one turn. A reply that meets its expectations is shortened: expect nothing of it to read " +
      "it whole. In any text, here or in a finding, {{repeat 500 ab}} stands for ab 500 times.",
    input: z.object({ steps: z.array(step).min(1).max(MOST_STEPS) }),
    async execute({ steps }, run) {
      const restart = await log.catchUp(run);
      const done: Done[] = [];
      const images: Image[] = [];
      for (const step of steps) {
        run.signal.throwIfAborted();
        run.checkTime();
        const problemsBefore = problemsOf(session);
        const played = await play(session, step);

        const problems = problemsOf(session).flatMap((list, kind) => list.slice(problemsBefore[kind]?.length));
        done.push({ step, played, problems, reply: session.lastResponse });
        if (played.outcome === "stuck") break;
        if (step.do === "look" && step.screenshot && session.openTab && images.length < MOST_SCREENSHOTS) {
          images.push(toImage(await screenshot(session.openTab.page)));
        }
      }
      const lines = done.flatMap(({ step, played, problems }, index) => [
        `${index + 1}. ${shorten(describeStep(step), ECHO_CHARACTERS)}: ${outcomeOf(step, played)}`,
        replyAsExpected(done, index) ?? played.detail,
        ...problems,
      ]);
      if (endsOnUnseenPage(done) && session.openTab) lines.push(await describePage(session.openTab));
      const facts = await log.factsOf(done.map(({ played }) => played.outcome));
      return { text: [restart, ...lines].filter(Boolean).join("\n"), images, facts };
    },
    remember: ({ steps }, facts) => log.remember(steps, facts as CallFacts),
  });
}

/** Whether the steps changed the page after their last look at it. Signing in only to send requests does not count. */
function endsOnUnseenPage(done: Done[]): boolean {
  const kinds = done.map(({ step }) => step.do);
  const unseen = kinds.slice(kinds.lastIndexOf("look") + 1);
  return (
    unseen.some((kind) => PAGE_STEPS.includes(kind)) || (unseen.includes("sign_in") && !unseen.includes("request"))
  );
}

/** A short form of a request's reply, if there were expectations about it and it met them all. */
function replyAsExpected(done: Done[], index: number): string | undefined {
  const { step, reply } = done[index] ?? {};
  if (step?.do !== "request" || !reply) return undefined;
  const checks = done.slice(index).filter((later) => later.reply === reply && later.step.do === "expect_reply");
  const first = checks[0]?.step;
  if (first?.do !== "expect_reply" || checks.some(({ played }) => played.outcome !== "done")) return undefined;
  return excerptOf(reply, first, MET_REPLY_CHARACTERS);
}

function outcomeOf(step: Step, { outcome, symptom }: StepResult): string {
  if (outcome === "stuck") return "COULD NOT BE DONE, so the later steps were left out.";
  if (outcome === "broken") return `BROKEN. ${symptom}`;
  return isExpectation(step) ? "met" : "done";
}

function problemsOf({ openTab }: TesterSession): string[][] {
  const { consoleErrors = [], failedRequests = [], dialogs = [] } = openTab?.traffic ?? {};
  return [
    consoleErrors.map((text) => `Console error: ${text}`),
    failedRequests.map((text) => `Failed request: ${text}`),
    dialogs.map((text) => `Dialog, accepted: ${text}`),
  ];
}
