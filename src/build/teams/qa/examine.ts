import { installedEngines } from "../../../workspace/browser/engines.ts";
import type { Examination, Examiner } from "../../findings/check.ts";
import { describeUnreached, whyUnreached, whyWalled } from "../../findings/routes.ts";
import type { Session } from "../../findings/session.ts";
import { consult } from "../../findings/specialist.ts";
import { sentences } from "../../findings/wording.ts";
import { brief } from "./briefing.ts";
import { CHECKS, type CheckName } from "./checks.ts";
import { CriteriaWalk } from "./criteria.ts";
import type { Job } from "./job.ts";
import { errorClaims, overflowClaims } from "./measured.ts";
import { type Survey, surveyApp } from "./survey.ts";

/** One check's own work: what code measured, then its specialist on an instance of its own. */
export async function examine(job: Job, name: CheckName, examiner: Examiner): Promise<Examination> {
  const { context, rig, plan, survey } = job;
  const measured = (survey && CHECKS[name].measure?.(survey)) ?? [];
  const engines = survey && name === "viewports" ? await tryOtherEngines(job, survey, examiner) : undefined;
  const byCode = [...measured, ...(engines?.claims ?? [])];

  const needsSpecialist =
    examiner.earlier.length > 0 || !survey || whyUnreached(rig.subject.routes, measuredPaths(survey, name));
  if (plan.measuredOnly.includes(name) && !needsSpecialist) {
    return { claims: byCode, detail: sentences("Measured by code only, as the change is small.", engines?.detail) };
  }

  const criteria = context.documents.brief?.criteria ?? [];
  const walk = name === "functional" ? new CriteriaWalk(criteria, examiner.earlier) : undefined;
  return rig.withSession(async (session) => {
    const report = await consult(context, examiner, session, {
      specialist: name,
      ...(await brief(job, name, byCode)),
      criteria: criteria.map(({ id }) => id),
      onPlayed: walk?.record,
      object: walk?.object,
      unproven: () => whyUnproven(job, name, session),
    });
    const missed = walk && survey && describeUnreached(rig.subject.routes, session.reached());
    const detail = sentences(walk?.describe(), report.detail, engines?.detail, missed);
    return { ...report, claims: [...byCode, ...report.claims], detail };
  });
}

/** The paths that code's own visit covers for a check. The functional specialist has to get there itself. */
function measuredPaths({ reached, loads }: Survey, name: CheckName): string[] {
  if (name === "functional") return [];
  return name === "load" ? loads.map(({ path }) => path) : reached;
}

/** Why a clean report would say nothing about the change. */
function whyUnproven({ rig: { subject }, survey }: Job, name: CheckName, session: Session): string | undefined {
  if (!survey) return session.ranCommand ? undefined : "It never ran the program.";
  const reached = [...session.reached(), ...measuredPaths(survey, name)];
  // A signed-in visitor who is asked for a password again has met a feature, not a wall.
  const walled = survey.entry.length > 0 ? [] : survey.walled;
  return whyWalled(subject.routes, walled, reached) ?? whyUnreached(subject.routes, reached);
}

/** Firefox and WebKit, where they are installed, are held to the same measurements as Chromium. */
async function tryOtherEngines({ context, rig }: Job, inChromium: Survey, { run }: Examiner): Promise<Examination> {
  const measure = (survey: Survey) => [...overflowClaims(survey), ...errorClaims(survey)];
  const known = new Set(measure(inChromium).map(({ title }) => title));
  const used = [inChromium.browser];
  const claims: Examination["claims"] = [];
  for (const engine of await installedEngines(context.settings)) {
    if (engine === "chromium") continue;
    const folder = `qa/${context.version}/${engine}`;
    const survey = await rig.withSession((session) => surveyApp(run, session, rig.subject, folder), { engine });
    used.push(survey.browser);
    for (const claim of measure(survey).filter(({ title }) => !known.has(title))) {
      claims.push({
        ...claim,
        title: `${claim.title} in ${engine}`,
        replay: claim.replay && { ...claim.replay, engine },
      });
    }
  }
  return { claims, detail: `Browsers used: ${used.join(", ")}.` };
}
