import type { Run } from "../../../engine/types.ts";
import { installedEngines } from "../../../workspace/browser/engines.ts";
import type { CheckContext, Examination } from "../../checks/check.ts";
import { pathsWith, whyUnreached } from "../../checks/crawl.ts";
import { whyProgramNotRun } from "../../checks/program-use.ts";
import { describeUnreached } from "../../checks/routes.ts";
import { runTester, type TesterRequest } from "../../checks/tester.ts";
import type { TesterLog } from "../../checks/tester-log.ts";
import { sentences } from "../../checks/wording.ts";
import { isRefactoring } from "../../gates/refactoring.ts";
import { firstMessage } from "./briefing.ts";
import { CHECKS, type QaCheckName, type QaJob } from "./checks.ts";
import { criteriaGate, describeWalk, whyCriteriaUnsettled, whyWalkIsIdle } from "./criteria.ts";
import { errorSuspicions, overflowSuspicions } from "./measured.ts";
import { measureLoads, type Survey, surveyApp } from "./survey.ts";

const JUDGE_THE_LOOK: QaCheckName[] = ["visual", "viewports"];

/** One check's own work: what code measured, then its specialist on an instance of its own. */
export async function examine(given: QaJob, name: QaCheckName, check: CheckContext): Promise<Examination> {
  const job = name === "load" ? await withLoads(given, check) : given;
  const { context, app, plan, survey } = job;
  const measured = (survey && CHECKS[name].measure?.(survey)) ?? [];
  const engines =
    survey && name === "viewports"
      ? await check.run.step("engines", (run) => tryOtherEngines(run, job, survey))
      : undefined;
  const byCode = [...measured, ...(engines?.suspicions ?? [])];

  const unstyled = survey && JUDGE_THE_LOOK.includes(name) && whyUnstyled(survey);
  if (unstyled) return { suspicions: byCode, detail: "", inconclusive: unstyled };

  const needsSpecialist =
    check.earlier.length > 0 || !survey || whyUnreached(app.subject.routes, survey, measuredPaths(survey, name));
  if (plan.measuredOnly.includes(name) && !needsSpecialist) {
    return { suspicions: byCode, detail: sentences("Measured by code only, as the change is small.", engines?.detail) };
  }

  const criteria = context.documents.brief?.criteria.map(({ id }) => id) ?? [];
  const report = await runTester(context, check, {
    specialist: name,
    ...(await firstMessage(job, name, byCode)),
    criteria,
    unproven: (log) => whyUnproven(job, name, check, log),
    expectsOneTurn: Boolean(plan.reach),
    ...(name === "functional" && criteriaRules(job, check, criteria)),
  });
  const isWalledOut = report.inconclusive && survey?.entry.length === 0 && pathsWith(survey, "walled").length > 0;
  return {
    ...report,
    lacks: report.lacks ?? (isWalledOut ? "Two accounts that can sign in." : undefined),
    suspicions: [...byCode, ...report.suspicions],
    detail: sentences(report.detail, engines?.detail),
  };
}

function whyUnstyled({ pages }: Survey): string | undefined {
  const page = pages.find(({ missingStyles }) => missingStyles?.length);
  return (
    page &&
    `${page.path} is not as its users see it: the stylesheet ${page.missingStyles?.[0]} did not load. One from another site loads only if the base commit or the recipe's \`assets\` names it.`
  );
}

async function withLoads(job: QaJob, { run, app }: CheckContext): Promise<QaJob> {
  const { survey } = job;
  if (!survey) return job;
  const loads = await run.step("loads", (step) => app.withSession((session) => measureLoads(step, session, survey)));
  return { ...job, survey: { ...survey, loads } };
}

/** The functional tester answers for the acceptance criteria too. */
function criteriaRules(job: QaJob, check: CheckContext, ids: string[]): Partial<TesterRequest> {
  const { brief } = job.context.documents;
  const keepsBehaviour = brief && isRefactoring(brief);
  return {
    object: (log, suspicions) => criteriaGate(ids, check, log, suspicions),
    unproven: async (log, suspicions) =>
      (await whyUnproven(job, "functional", check, log)) ??
      (await whyCriteriaUnsettled(ids, check, log, suspicions)) ??
      (keepsBehaviour ? undefined : whyWalkIsIdle(ids, check, log)),
    describe: (log) =>
      sentences(describeWalk(ids, log), job.survey && describeUnreached(job.app.subject.routes, log.reached)),
  };
}

/** The paths that code's own visit covers for a check. The functional specialist has to get there itself. */
function measuredPaths({ reached, toLoad }: Survey, name: QaCheckName): string[] {
  if (name === "functional") return [];
  return name === "load" ? toLoad : reached;
}

/** Why a clean report would say nothing about the change. */
async function whyUnproven(
  { app: { subject }, survey }: QaJob,
  name: QaCheckName,
  check: CheckContext,
  log: TesterLog,
) {
  if (!survey) return whyProgramNotRun(check, log);
  return whyUnreached(subject.routes, survey, [...log.reached, ...measuredPaths(survey, name)]);
}

/** Firefox and WebKit, where they are installed, are held to the same measurements as Chromium. */
async function tryOtherEngines(run: Run, { context, app }: QaJob, inChromium: Survey): Promise<Examination> {
  const measure = (survey: Survey) => [...overflowSuspicions(survey), ...errorSuspicions(survey)];
  const known = new Set(measure(inChromium).map(({ title }) => title));
  const used = [inChromium.browser];
  const suspicions: Examination["suspicions"] = [];
  for (const engine of await installedEngines(context.settings)) {
    if (engine === "chromium") continue;
    const folder = `qa/${context.version}/${engine}`;
    const survey = await app.withSession((session) => surveyApp(run, session, app.subject, folder), { engine });
    used.push(survey.browser);
    for (const suspicion of measure(survey).filter(({ title }) => !known.has(title))) {
      suspicions.push({
        ...suspicion,
        title: `${suspicion.title} in ${engine}`,
        replay: suspicion.replay && { ...suspicion.replay, engine },
      });
    }
  }
  return { suspicions, detail: `Browsers used: ${used.join(", ")}.` };
}
