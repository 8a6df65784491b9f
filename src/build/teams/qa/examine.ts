import { installedEngines } from "../../../workspace/browser/engines.ts";
import type { CheckContext, Examination } from "../../checks/check.ts";
import { describeUnreached, whyUnreached, whyWalled } from "../../checks/routes.ts";
import type { TesterSession } from "../../checks/session.ts";
import { runTester } from "../../checks/tester.ts";
import { sentences } from "../../checks/wording.ts";
import { firstMessage } from "./briefing.ts";
import { CHECKS, type CheckName } from "./checks.ts";
import { CriteriaWalk } from "./criteria.ts";
import type { QaJob } from "./job.ts";
import { errorSuspicions, overflowSuspicions } from "./measured.ts";
import { type Survey, surveyApp } from "./survey.ts";

/** One check's own work: what code measured, then its specialist on an instance of its own. */
export async function examine(job: QaJob, name: CheckName, check: CheckContext): Promise<Examination> {
  const { context, app, plan, survey } = job;
  const measured = (survey && CHECKS[name].measure?.(survey)) ?? [];
  const engines = survey && name === "viewports" ? await tryOtherEngines(job, survey, check) : undefined;
  const byCode = [...measured, ...(engines?.suspicions ?? [])];

  const needsSpecialist =
    check.earlier.length > 0 || !survey || whyUnreached(app.subject.routes, measuredPaths(survey, name));
  if (plan.measuredOnly.includes(name) && !needsSpecialist) {
    return { suspicions: byCode, detail: sentences("Measured by code only, as the change is small.", engines?.detail) };
  }

  const criteria = context.documents.brief?.criteria ?? [];
  const walk = name === "functional" ? new CriteriaWalk(criteria, check.earlier) : undefined;
  return app.withSession(async (session) => {
    const report = await runTester(context, check, session, {
      specialist: name,
      ...(await firstMessage(job, name, byCode)),
      criteria: criteria.map(({ id }) => id),
      onPlayed: walk?.record,
      object: walk?.object,
      unproven: () => whyUnproven(job, name, session),
    });
    const missed = walk && survey && describeUnreached(app.subject.routes, session.reached());
    const detail = sentences(walk?.describe(), report.detail, engines?.detail, missed);
    return { ...report, suspicions: [...byCode, ...report.suspicions], detail };
  });
}

/** The paths that code's own visit covers for a check. The functional specialist has to get there itself. */
function measuredPaths({ reached, loads }: Survey, name: CheckName): string[] {
  if (name === "functional") return [];
  return name === "load" ? loads.map(({ path }) => path) : reached;
}

/** Why a clean report would say nothing about the change. */
function whyUnproven({ app: { subject }, survey }: QaJob, name: CheckName, session: TesterSession): string | undefined {
  if (!survey) return session.ranCommand ? undefined : "It never ran the program.";
  const reached = [...session.reached(), ...measuredPaths(survey, name)];
  // A signed-in visitor who is asked for a password again has met a feature, not a wall.
  const walled = survey.entry.length > 0 ? [] : survey.walled;
  return whyWalled(subject.routes, walled, reached) ?? whyUnreached(subject.routes, reached);
}

/** Firefox and WebKit, where they are installed, are held to the same measurements as Chromium. */
async function tryOtherEngines(
  { context, app }: QaJob,
  inChromium: Survey,
  { run }: CheckContext,
): Promise<Examination> {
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
