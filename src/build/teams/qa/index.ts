import { allSettled } from "../../../lists.ts";
import { browserRefusal } from "../../../workspace/browser/engines.ts";
import { renderMockupIn } from "../../../workspace/browser/mockup.ts";
import { type AppUnderTest, withAppUnderTest } from "../../checks/app-under-test.ts";
import { attempt } from "../../checks/attempts.ts";
import { runCheck } from "../../checks/check.ts";
import { planChecks, planFromReach, withSummary } from "../../checks/orchestrator.ts";
import { combineResults, notRun } from "../../checks/results.ts";
import { isServed, prepareSubject, subjectOf } from "../../checks/subject.ts";
import { CheckSummary } from "../../documents.ts";
import { limitedReach } from "../../reach.ts";
import { renderChecks } from "../../render.ts";
import type { TeamCode, TeamContext } from "../types.ts";
import { changedPagesFirst } from "./briefing.ts";
import { CHECK_NAMES, CHECKS, type FirstLook, MEASURABLE, type QaCheckName, WHY_NOT, whyOutOfReach } from "./checks.ts";
import { examine } from "./examine.ts";

import { surveyApp } from "./survey.ts";

export default {
  document: { schema: CheckSummary, render: renderChecks },

  async missingTools({ settings }) {
    const refusal = await browserRefusal(settings);
    return refusal ? [refusal] : [];
  },

  prepare: prepareSubject,

  whyNoReview: ({ touchesApp }) => (touchesApp ? undefined : "The change touches no running app."),

  async run(context) {
    const { workspace, settings, run } = context;
    const subject = await subjectOf(context);
    return withAppUnderTest({ subject, workspace, settings, signal: run.signal }, (app) => runChecks(context, app));
  },
} satisfies TeamCode<CheckSummary>;

/** Code surveys the app, the orchestrator briefs, six checks run at once, and code gives the verdict. */
async function runChecks(context: TeamContext, app: AppUnderTest): Promise<CheckSummary> {
  const { run, documents } = context;
  const { subject } = app;
  const previous = documents.qa;

  const reach = await limitedReach(context);
  const seen = await attempt(
    run,
    "survey",
    async (step): Promise<FirstLook> =>
      reach?.behaviour === false ? { mockup: [] } : lookFirst({ ...context, run: step }, app),
  );
  // With no feature summary to say so, an app that shows no page is an API.
  const hasNoPages = seen.ok && seen.value.survey?.pages.length === 0;
  const surface = hasNoPages && !documents.feature ? "api" : subject.surface;
  const applicable = CHECK_NAMES.filter((name) => CHECKS[name].surfaces.includes(surface));
  const whyNot = (name: QaCheckName) => (applicable.includes(name) ? whyOutOfReach(name, reach) : WHY_NOT[surface]);
  if (!seen.ok) {
    const results = CHECK_NAMES.map((name) => {
      const status = whyNot(name) ? "not_applicable" : "inconclusive";
      return notRun({ name, status, detail: whyNot(name) ?? seen.reason }, previous);
    });
    return { ...combineResults(subject.commit, results), summary: "QA could not get into the app." };
  }

  const plan = reach
    ? planFromReach<QaCheckName>(reach, {
        accessibility: reach.controls || reach.styles,
        viewports: reach.styles,
        load: false,
      })
    : await planChecks(context, { all: CHECK_NAMES, applicable, measurable: MEASURABLE });
  const job = { context, app, plan, ...seen.value };
  const results = await allSettled(
    CHECK_NAMES.map((name) =>
      runCheck(run, app, {
        name,
        previous,
        notApplicable: whyNot(name),
        examine: (check) => examine(job, name, check),
      }),
    ),
  );
  const judged = combineResults(subject.commit, results);
  const pictures = changedPagesFirst(job).flatMap(({ path, screenshots }) =>
    Object.entries(screenshots).map(([size, name]) => ({ label: `${path}, ${size}`, name })),
  );
  const needsWords = !reach || judged.findings.length > 0;
  return { ...(needsWords ? await withSummary(context, judged) : { ...judged, summary: "" }), pictures };
}

async function lookFirst({ run, version, documents, input }: TeamContext, app: AppUnderTest): Promise<FirstLook> {
  if (!isServed(app.subject)) return { mockup: [] };
  const folder = `qa/${version}`;
  const survey = await app.withSession((session) => surveyApp(run, session, app.subject, folder));
  const mockupHtml = documents.design?.html ?? input.mockup;
  const { screenshots = [] } = mockupHtml ? await renderMockupIn(await app.browser(), mockupHtml) : {};
  const mockup = screenshots.map(({ viewport, png }) => {
    const name = `${folder}/mockup-${viewport}.png`;
    run.attach({ name, mediaType: "image/png", content: png });
    return { label: `The mockup, ${viewport}`, name };
  });
  return { survey, mockupHtml, mockup };
}
