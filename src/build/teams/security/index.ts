import { allSettled } from "../../../lists.ts";
import { browserRefusal } from "../../../workspace/browser/engines.ts";
import { howToInstall, missingScanners } from "../../../workspace/scanners/scanners.ts";
import { withAppUnderTest } from "../../checks/app-under-test.ts";
import { runCheck } from "../../checks/check.ts";
import { planChecks, planFromReach, withSummary } from "../../checks/orchestrator.ts";
import { combineResults } from "../../checks/results.ts";
import { isServed, prepareSubject, type Subject, subjectOf } from "../../checks/subject.ts";
import { CheckSummary } from "../../documents.ts";
import { isReview } from "../../input.ts";
import { limitedReach, NOTHING_RUNS, type Reach } from "../../reach.ts";
import { renderChecks, section } from "../../render.ts";
import type { TeamCode, TeamContext } from "../types.ts";
import { examineConfiguration, measureProtection } from "./configuration.ts";
import { examineDependencies, measureAdvisories } from "./dependencies.ts";
import { CHECK_NAMES, openSecurityJob, type SecurityCheckName, type SecurityJob } from "./job.ts";
import { examinePentest } from "./pentest.ts";
import { measureInjection } from "./scans.ts";
import { maskResults, measureSecret } from "./secrets.ts";

const EXAMINE = { pentest: examinePentest, configuration: examineConfiguration, dependencies: examineDependencies };

export default {
  document: { schema: CheckSummary, render: renderChecks, confidential: true },

  async missingTools({ settings }) {
    const [scanners, browser] = await Promise.all([missingScanners(settings), browserRefusal(settings)]);
    return [...(scanners.length > 0 ? [howToInstall(scanners)] : []), ...(browser ? [browser] : [])];
  },

  prepare: prepareSubject,

  whyNoReview: ({ touchesApp, changesDependencies, mayAddSecret }) =>
    touchesApp || changesDependencies || mayAddSecret
      ? undefined
      : "The change touches no running app or dependency, and code found no secret in it.",

  async run(context) {
    const { workspace, settings, run } = context;
    const given = await subjectOf(context);
    // That the change serves nothing is a model's word. An app that starts is tested whatever it says.
    const subject: Subject = given.hasApp && !isServed(given) ? { ...given, surface: "api" } : given;
    const reach = await limitedReach(context);
    const plan = reach
      ? planFromReach<SecurityCheckName>(reach, { configuration: reach.configuration, dependencies: reach.supplyChain })
      : await planChecks(context, {
          all: CHECK_NAMES,
          applicable: CHECK_NAMES.filter((name) => !whyNot(name, context, subject)),
          measurable: ["configuration", "dependencies"],
          facts: section("Changed files", context.documents.feature?.changedFiles.slice(0, 100)),
        });
    return withAppUnderTest({ subject, workspace, settings, signal: run.signal, noteKind: "security" }, (app) => {
      const job = openSecurityJob(context, app, plan);
      app.measures = {
        "SQL injection": measureInjection(job),
        protection: measureProtection(job),
        advisories: measureAdvisories(job),
        secret: measureSecret(job),
      };
      return runChecks(job);
    });
  },
} satisfies TeamCode<CheckSummary>;

/** Three checks run at once, and code gives the verdict. */
async function runChecks(job: SecurityJob): Promise<CheckSummary> {
  const { context, app } = job;
  const { commit } = app.subject;
  const previous = context.documents.security;
  const results = await allSettled(
    CHECK_NAMES.map((name) =>
      runCheck(context.run, app, {
        name,
        previous,
        notApplicable: whyNot(name, context, app.subject, job.plan.reach),
        examine: (check) => EXAMINE[name](job, check),
      }),
    ),
  );
  const judged = await maskResults(job, combineResults(commit, results));
  const needsWords = !job.plan.reach || judged.findings.length > 0;
  return needsWords ? withSummary(context, judged) : { ...judged, summary: "" };
}

function whyNot(name: SecurityCheckName, { input }: TeamContext, subject: Subject, reach?: Reach): string | undefined {
  // Documentation can hold a secret too, and code looks for those with the dependencies.
  if (name !== "dependencies" && reach?.behaviour === false) return NOTHING_RUNS;
  if (name === "pentest" && reach && !reach.attackSurface && !reach.supplyChain && !isServed(subject)) {
    return "Nothing is served, and the changed files deal in no process, file, query, markup, pattern or secret.";
  }
  if (name === "pentest" && isReview(input) && !isServed(subject)) {
    return "Nothing is served, and the safety reviewer has read the diff.";
  }
  if (name === "configuration" && !isServed(subject)) return "Nothing is served, so there are no headers or cookies.";
  if (name === "dependencies" && subject.target) return "A target shows neither its dependencies nor its source.";
  return undefined;
}
