import { rethrowInterruption } from "../../../engine/interruptions.ts";
import type { Measure } from "../../checks/app-under-test.ts";
import type { CheckContext, Examination } from "../../checks/check.ts";
import type { Suspicion } from "../../checks/confirm.ts";
import { pathsWith, whyUnreached } from "../../checks/crawl.ts";
import { sentences } from "../../checks/wording.ts";
import { describeApp, runSecurityTester } from "./briefing.ts";
import type { SecurityJob } from "./job.ts";
import { PROTECTIONS } from "./protections.ts";
import type { Recon } from "./recon.ts";

export const measureProtection =
  (job: SecurityJob): Measure =>
  async (name, commit) => {
    const recon = await job.recon(commit);
    if (pathsWith(recon, "served").length + recon.exposed.length === 0) throw new Error("The app served nothing.");
    return PROTECTIONS[name]?.lapse(recon);
  };

/** Headers, cookies and exposed files: code measures, then the specialist judges what rules cannot. */
export async function examineConfiguration(job: SecurityJob, check: CheckContext): Promise<Examination> {
  const { commit, routes } = job.app.subject;
  const recon = await job.recon(commit);
  const measured = await lapses(job, recon);
  const read = pathsWith(recon, "served");
  const detail = `Paths whose headers and cookies were measured: ${read.length}.`;
  if (job.plan.measuredOnly.includes("configuration") && !whyUnreached(routes, recon, read)) {
    return { suspicions: measured, detail };
  }
  return runSecurityTester(job, check, {
    name: "configuration",
    facts: describeApp(job, recon),
    measured,
    unproven: (log) => whyUnreached(routes, recon, [...read, ...log.reached]),
    describe: () => detail,
  });
}

/** Hardening that the app never had is advice. Hardening that it had, and that the change lacks, blocks. */
async function lapses(job: SecurityJob, recon: Recon): Promise<Suspicion[]> {
  const { base } = job.app.subject;
  const lapsed = Object.entries(PROTECTIONS).filter(([, { lapse }]) => lapse(recon));
  // Before the change there may have been no app to start.
  const before =
    base && lapsed.length > 0 ? await job.recon(base).catch((error) => void rethrowInterruption(error)) : undefined;
  return lapsed.map(([subject, { title, severity, advice, isNeeded, lapse }]) => {
    const isLost = before && isNeeded?.(before) && !lapse(before);
    return {
      title,
      severity: isLost ? "high" : severity,
      detail: sentences(advice, isLost && "The app had this protection before the change."),
      replay: { measure: "protection", subject },
    };
  });
}
