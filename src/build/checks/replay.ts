import { maskStrings } from "../../credentials/mask.ts";
import { rethrowInterruption } from "../../engine/interruptions.ts";
import { hashOf } from "../../engine/store/hash.ts";
import type { Run } from "../../engine/types.ts";
import { messageOf } from "../../errors.ts";
import { paragraphs } from "../../text.ts";
import { screenshot } from "../../workspace/browser/measure.ts";
import { pathOf } from "./actions.ts";
import type { AppUnderTest } from "./app-under-test.ts";
import { play, type StepResult } from "./play.ts";
import { excerptOf } from "./responses.ts";
import type { TesterSession } from "./session.ts";
import {
  type FaultOrigin,
  isExpectation,
  type Measurement,
  pathsIn,
  type Replay,
  type Scenario,
  type Step,
  showsOnPage,
} from "./steps.ts";
import { statusSeen, whyNoFix } from "./still-works.ts";
import { describeStep } from "./wording.ts";

export interface ReplayResult {
  /** `stuck`: the steps could not be followed to their end, which shows neither a fault nor a fix. */
  outcome: "reproduced" | "absent" | "stuck";
  /** Equal in two sightings of the same problem. */
  symptom?: string;
  evidence: string;
  /** The path at which it showed. */
  path?: string;
  /** An attachment's name. */
  screenshot?: string;
  /** The HTTP status or exit code that went with it. */
  status?: number;
}

const EVIDENCE_CHARACTERS = 1200;

/** A name for a finding, a replay or a secret that is short enough for a model to repeat. */
export const shortId = (value: unknown): string => hashOf(value).slice(0, 12);

/** Follows a finding's steps on a fresh instance of `commit`. It is journaled, so the same steps run once a check. */
export function replayAt(run: Run, app: AppUnderTest, commit: string, replay: Replay): Promise<ReplayResult> {
  const name = shortId([commit, replay]);
  const inSession = async (step: Run, session: TesterSession, scenario: Scenario): Promise<ReplayResult> => {
    const result = await followSteps(session, scenario.steps, replay.found);
    const isEvidence = commit === app.subject.commit && result.outcome === "reproduced";
    if (!isEvidence || !showsOnPage(scenario.steps)) return result;
    return { ...result, screenshot: await attachScreenshot(step, session, `evidence/${name}.png`) };
  };
  const follow = (step: Run): Promise<ReplayResult> => {
    if ("measure" in replay) return measure(app, commit, replay);
    return app.withSession((session) => inSession(step, session, replay), { commit, engine: replay.engine });
  };
  return run.step(
    `replay-${name}`,
    async (step) => {
      step.checkTime();
      return maskStrings(await app.queue(() => follow(step)));
    },
    { kind: "tool", input: { commit, replay } },
  );
}

async function measure(
  app: AppUnderTest,
  commit: string,
  { measure: name, subject }: Measurement,
): Promise<ReplayResult> {
  try {
    const take = app.measures?.[name];
    if (!take) throw new Error(`There is no measurement named ${name}.`);
    const symptom = await take(subject, commit);
    return symptom ? { outcome: "reproduced", symptom, evidence: symptom } : { outcome: "absent", evidence: "" };
  } catch (error) {
    rethrowInterruption(error);
    return { outcome: "stuck", evidence: messageOf(error) };
  }
}

async function followSteps(session: TesterSession, steps: Step[], found?: FaultOrigin): Promise<ReplayResult> {
  for (const [index, step] of steps.entries()) {
    const played = await play(session, step);
    const isVerdict = index === steps.length - 1 && isExpectation(step);
    if (isVerdict && played.outcome === "broken") return reproduced(session, steps, step, played);
    if (played.outcome !== "done") {
      const cause = played.symptom ?? played.detail;
      return { outcome: "stuck", evidence: `Step ${index + 1} (${describeStep(step)}) failed: ${cause}` };
    }
    if (!isVerdict) continue;
    const doubt = found && (await whyNoFix(session, steps, found));
    return doubt ? { outcome: "stuck", evidence: doubt } : { outcome: "absent", evidence: "" };
  }
  return { outcome: "stuck", evidence: "The steps do not end with an expectation." };
}

function reproduced(session: TesterSession, steps: Step[], last: Step, { symptom, detail }: StepResult): ReplayResult {
  const reply = last.do === "expect_reply" ? session.lastResponse : undefined;
  const excerpt = last.do === "expect_reply" && reply && excerptOf(reply, last, EVIDENCE_CHARACTERS);
  return {
    outcome: "reproduced",
    // Most failures of a command share one exit code, so its output tells them apart.
    symptom: reply && !reply.headers ? `${symptom}\n${reply.body.slice(0, 2000)}` : symptom,
    evidence: paragraphs(`${symptom}.`, detail, excerpt),
    status: statusSeen(session, steps),
    path: showsOnPage(steps) && session.openTab ? pathOf(session.openTab) : pathsIn(steps).at(-1),
  };
}

async function attachScreenshot(run: Run, { openTab }: TesterSession, name: string): Promise<string | undefined> {
  const content = openTab && (await screenshot(openTab.page).catch(() => undefined));
  if (content) run.attach({ name, mediaType: "image/png", content });
  return content && name;
}
