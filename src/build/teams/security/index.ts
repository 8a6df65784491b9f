import { browserRefusal } from "../../../workspace/browser/engines.ts";
import { howToInstall, missingScanners } from "../../../workspace/scanners/scanners.ts";
import type { CheckSummary } from "../../documents.ts";
import { allOf } from "../../findings/attempts.ts";
import { runCheck } from "../../findings/check.ts";
import { planChecks, writeSummary } from "../../findings/orchestrator.ts";
import { gather, notRun } from "../../findings/results.ts";
import { withRig } from "../../findings/rig.ts";
import { isServed, prepareSubject, type Subject, subjectOf } from "../../findings/subject.ts";
import { section } from "../../render.ts";
import type { TeamCode } from "../types.ts";
import { examineConfiguration, measureProtection } from "./configuration.ts";
import { examineDependencies, measureAdvisories } from "./dependencies.ts";
import { CHECK_NAMES, type CheckName, type Job, openJob } from "./job.ts";
import { examinePentest } from "./pentest.ts";
import { measureInjection } from "./scans.ts";
import { maskResults, measureSecret } from "./secrets.ts";

const EXAMINE = { pentest: examinePentest, configuration: examineConfiguration, dependencies: examineDependencies };

export default {
  async missingTools({ settings }) {
    const [scanners, browser] = await Promise.all([missingScanners(settings), browserRefusal(settings)]);
    return [...(scanners.length > 0 ? [howToInstall(scanners)] : []), ...(browser ? [browser] : [])];
  },

  prepare: prepareSubject,

  async run(context) {
    const { workspace, settings, run } = context;
    const subject = await subjectOf(context);
    const plan = await planChecks(context, {
      all: CHECK_NAMES,
      applicable: CHECK_NAMES.filter((name) => !whyNot(name, subject)),
      measurable: ["configuration", "dependencies"],
      facts: section("Changed files", context.documents.feature?.changedFiles.slice(0, 100)),
    });
    return withRig({ subject, workspace, settings, signal: run.signal, noteKind: "security" }, (rig) => {
      const job = openJob(context, rig, plan);
      rig.measures = {
        "SQL injection": measureInjection(job),
        protection: measureProtection(job),
        advisories: measureAdvisories(job),
        secret: measureSecret(job),
      };
      return judge(job);
    });
  },
} satisfies TeamCode<CheckSummary>;

/** Three checks run at once, and code gives the verdict. */
async function judge(job: Job): Promise<CheckSummary> {
  const { context, rig } = job;
  const { commit } = rig.subject;
  const previous = context.documents.security;
  const results = await allOf(
    CHECK_NAMES.map(async (name) => {
      const detail = whyNot(name, rig.subject);
      if (detail) return notRun({ name, status: "not_applicable", detail });
      return runCheck(context.run, rig, { name, previous, examine: (examiner) => EXAMINE[name](job, examiner) });
    }),
  );
  const judged = await maskResults(job, gather(commit, results));
  return { ...judged, summary: await writeSummary(context, judged) };
}

function whyNot(name: CheckName, subject: Subject): string | undefined {
  if (name === "configuration" && !isServed(subject)) return "Nothing is served, so there are no headers or cookies.";
  if (name === "dependencies" && subject.target) return "A target shows neither its dependencies nor its source.";
  return undefined;
}
