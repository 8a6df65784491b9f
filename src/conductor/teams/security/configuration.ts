import type { Examination, Examiner } from "../../findings/check.ts";
import type { Claim } from "../../findings/confirm.ts";
import { replayAt } from "../../findings/replay.ts";
import type { Measure } from "../../findings/rig.ts";
import { askSpecialist, describeApp, sentences, whyUnproven } from "./briefing.ts";
import type { Job } from "./job.ts";
import { PROTECTIONS } from "./protections.ts";
import { pathsWith, type Recon } from "./recon.ts";

export const measureProtection =
  (job: Job): Measure =>
  async (name, commit) => {
    const recon = await job.recon(commit);
    if (pathsWith(recon, "served").length + recon.exposed.length === 0) throw new Error("The app served nothing.");
    return PROTECTIONS[name]?.lapse(recon);
  };

/** Headers, cookies and exposed files: code measures, then the specialist judges what rules cannot. */
export async function examineConfiguration(job: Job, examiner: Examiner): Promise<Examination> {
  const recon = await job.recon(job.rig.subject.commit);
  const measured = await lapses(job, examiner, recon);
  const read = pathsWith(recon, "served");
  const detail = `Paths whose headers and cookies were measured: ${read.length}.`;
  if (job.plan.measuredOnly.includes("configuration") && !whyUnproven(job, recon, read)) {
    return { claims: measured, detail };
  }
  return job.rig.withSession(async (session) => {
    const report = await askSpecialist(job, examiner, session, {
      name: "configuration",
      facts: describeApp(job, recon),
      measured,
      unproven: () => whyUnproven(job, recon, [...read, ...session.reached()]),
    });
    return { ...report, detail: sentences(detail, report.detail) };
  });
}

/** Hardening that the app never had is advice. Hardening that it had, and that the change lacks, blocks. */
async function lapses({ rig }: Job, { run }: Examiner, recon: Recon): Promise<Claim[]> {
  const { base } = rig.subject;
  const claims: Claim[] = [];
  for (const [subject, { title, severity, advice, lapse }] of Object.entries(PROTECTIONS)) {
    if (!lapse(recon)) continue;
    const replay = { measure: "protection", subject };
    const isLost = severity === "medium" && base && (await replayAt(run, rig, base, replay)).outcome === "absent";
    const detail = sentences(advice, isLost && "The app had this protection before the change.");
    claims.push({ title, severity: isLost ? "high" : severity, detail, replay });
  }
  return claims;
}
