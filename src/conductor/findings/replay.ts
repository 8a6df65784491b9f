import { createHash } from "node:crypto";
import { rethrowInterruption } from "../../engine/interruptions.ts";
import type { Run } from "../../engine/types.ts";
import { messageOf } from "../../errors.ts";
import { paragraphs } from "../../text.ts";
import { screenshot } from "../../workspace/browser/measure.ts";
import { pathOf } from "./actions.ts";
import { play } from "./play.ts";
import { excerptOf } from "./replies.ts";
import type { Rig } from "./rig.ts";
import type { Session } from "./session.ts";
import { isExpectation, type Measurement, type Replay, type Scenario, type Step } from "./steps.ts";
import { describeStep } from "./wording.ts";

export interface Sighting {
  /** `stuck`: the steps could not be followed to their end, which shows neither a fault nor a fix. */
  outcome: "reproduced" | "absent" | "stuck";
  /** Equal in two sightings of the same problem. */
  symptom?: string;
  evidence: string;
  /** The path at which it showed. */
  path?: string;
  /** An attachment's name. */
  screenshot?: string;
  onNotFoundPage?: boolean;
}

const EVIDENCE_CHARACTERS = 1200;

export function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 12);
}

/** Follows a finding's steps on a fresh instance of `commit`. It is journaled, so the same steps run once a check. */
export function replayAt(run: Run, rig: Rig, commit: string, replay: Replay): Promise<Sighting> {
  const name = digest([commit, replay]);
  const follow = (step: Run): Promise<Sighting> =>
    "measure" in replay
      ? measure(rig, commit, replay)
      : rig.withSession(
          async (session) => {
            const sighting = await followSteps(session, replay);
            const wanted =
              commit === rig.subject.commit && sighting.outcome === "reproduced" && showsOnPage(replay.steps);
            return wanted
              ? { ...sighting, screenshot: await attachScreenshot(step, session, `evidence/${name}.png`) }
              : sighting;
          },
          { commit, engine: replay.engine },
        );
  return run.step(
    `replay-${name}`,
    async (step) => {
      step.checkTime();
      const sighting = await rig.queue(() => follow(step));
      // A cancelled run closes the browser, and what the steps then met is no result.
      step.signal.throwIfAborted();
      return sighting;
    },
    { kind: "tool", input: { commit, replay } },
  );
}

async function measure(rig: Rig, commit: string, { measure: name, subject }: Measurement): Promise<Sighting> {
  try {
    const take = rig.measures?.[name];
    if (!take) throw new Error(`There is no measurement named ${name}.`);
    const symptom = await take(subject, commit);
    return symptom ? { outcome: "reproduced", symptom, evidence: symptom } : { outcome: "absent", evidence: "" };
  } catch (error) {
    rethrowInterruption(error);
    return { outcome: "stuck", evidence: messageOf(error) };
  }
}

async function followSteps(session: Session, { steps, onNotFoundPage }: Scenario): Promise<Sighting> {
  for (const [index, step] of steps.entries()) {
    const { outcome, symptom, detail } = await play(session, step);
    const isLast = index === steps.length - 1 && isExpectation(step);
    if (!isLast && outcome === "done") continue;
    if (!isLast || outcome === "stuck") {
      return { outcome: "stuck", evidence: `Step ${index + 1} (${describeStep(step)}) failed: ${symptom ?? detail}` };
    }
    const isNotFound = step.do === "expect_clean" && step.of !== "requests" && session.openTab?.traffic.status === 404;
    if (outcome === "done" && isNotFound && !onNotFoundPage) {
      return { outcome: "stuck", evidence: "The page was not found, so its being clean proves nothing." };
    }
    if (outcome === "done") return { outcome: "absent", evidence: "" };

    const reply = step.do === "expect_reply" ? session.lastReply : undefined;
    const excerpt = step.do === "expect_reply" && reply && excerptOf(reply, step, EVIDENCE_CHARACTERS);
    return {
      outcome: "reproduced",
      // Most failures of a command share one exit code, so its output tells them apart.
      symptom: reply && !reply.headers ? `${symptom}\n${reply.body.slice(0, 2000)}` : symptom,
      evidence: paragraphs(`${symptom}.`, detail, excerpt),
      onNotFoundPage: isNotFound,
      path: showsOnPage(steps) && session.openTab ? pathOf(session.openTab) : lastPath(steps),
    };
  }
  return { outcome: "stuck", evidence: "The steps do not end with an expectation." };
}

function showsOnPage(steps: Step[]): boolean {
  return ["expect_page", "expect_element", "expect_clean"].includes(steps.at(-1)?.do ?? "");
}

export function lastPath(steps: Step[]): string | undefined {
  return steps.flatMap((step) => ("path" in step && step.path ? [step.path] : [])).at(-1);
}

async function attachScreenshot(run: Run, { openTab }: Session, name: string): Promise<string | undefined> {
  const content = openTab && (await screenshot(openTab.page).catch(() => undefined));
  if (content) run.attach({ name, mediaType: "image/png", content });
  return content && name;
}
