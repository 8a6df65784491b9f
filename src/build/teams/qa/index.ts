import { browserRefusal } from "../../../workspace/browser/engines.ts";
import { renderMockupIn } from "../../../workspace/browser/mockup.ts";
import type { CheckSummary } from "../../documents.ts";
import { allOf, fromTheStart } from "../../findings/attempts.ts";
import { runCheck } from "../../findings/check.ts";
import { planChecks, writeSummary } from "../../findings/orchestrator.ts";
import { gather, notRun } from "../../findings/results.ts";
import { type Rig, withRig } from "../../findings/rig.ts";
import { isServed, prepareSubject, subjectOf } from "../../findings/subject.ts";
import type { TeamCode, TeamContext } from "../types.ts";
import { changedPagesFirst } from "./briefing.ts";
import { CHECK_NAMES, CHECKS, MEASURABLE, WHY_NOT } from "./checks.ts";
import { examine } from "./examine.ts";
import type { FirstLook } from "./job.ts";
import { surveyApp } from "./survey.ts";

export default {
  async missingTools({ settings }) {
    const refusal = await browserRefusal(settings);
    return refusal ? [refusal] : [];
  },

  prepare: prepareSubject,

  async run(context) {
    const { workspace, settings, run } = context;
    const subject = await subjectOf(context);
    return withRig({ subject, workspace, settings, signal: run.signal }, (rig) => judge(context, rig));
  },
} satisfies TeamCode<CheckSummary>;

/** Code surveys the app, the orchestrator briefs, six checks run at once, and code gives the verdict. */
async function judge(context: TeamContext, rig: Rig): Promise<CheckSummary> {
  const { run, documents } = context;
  const { subject } = rig;
  const previous = documents.qa;

  const seen = await fromTheStart(run, "survey", (attempt) => lookFirst({ ...context, run: attempt }, rig));
  // With no feature summary to say so, an app that shows no page is an API.
  const hasNoPages = seen.ok && seen.value.survey?.pages.length === 0;
  const surface = hasNoPages && !documents.feature ? "api" : subject.surface;
  const applicable = CHECK_NAMES.filter((name) => CHECKS[name].surfaces.includes(surface));
  const notApplicable = (name: string) => notRun({ name, status: "not_applicable", detail: WHY_NOT[surface] });
  if (!seen.ok) {
    const notSeen = (name: string) => notRun({ name, status: "inconclusive", detail: seen.reason }, previous);
    const results = CHECK_NAMES.map((name) => (applicable.includes(name) ? notSeen(name) : notApplicable(name)));
    return { ...gather(subject.commit, results), summary: "QA could not get into the app." };
  }

  const plan = await planChecks(context, { all: CHECK_NAMES, applicable, measurable: MEASURABLE });
  const job = { context, rig, plan, ...seen.value };
  const results = await allOf(
    CHECK_NAMES.map(async (name) => {
      if (!applicable.includes(name)) return notApplicable(name);
      return runCheck(run, rig, { name, previous, examine: (examiner) => examine(job, name, examiner) });
    }),
  );
  const judged = gather(subject.commit, results);
  const pictures = changedPagesFirst(job).flatMap(({ path, screenshots }) =>
    Object.entries(screenshots).map(([size, name]) => ({ label: `${path}, ${size}`, name })),
  );
  return { ...judged, pictures, summary: await writeSummary(context, judged) };
}

async function lookFirst({ run, version, documents, input }: TeamContext, rig: Rig): Promise<FirstLook> {
  if (!isServed(rig.subject)) return { mockup: [] };
  const folder = `qa/${version}`;
  const survey = await rig.withSession((session) => surveyApp(run, session, rig.subject, folder));
  const mockupHtml = documents.design?.html ?? input.mockup;
  const { screenshots = [] } = mockupHtml ? await renderMockupIn(await rig.browser(), mockupHtml) : {};
  const mockup = screenshots.map(({ viewport, png }) => {
    const name = `${folder}/mockup-${viewport}.png`;
    run.attach({ name, mediaType: "image/png", content: png });
    return { label: `The mockup, ${viewport}`, name };
  });
  return { survey, mockupHtml, mockup };
}
