import { asData } from "../../../agents/guard.ts";
import { messageOf } from "../../../errors.ts";
import { paragraphs } from "../../../text.ts";
import { type Inventory, idOf } from "../../../workspace/advisories/inventory.ts";
import type { Affected } from "../../../workspace/advisories/osv.ts";
import type { Measure } from "../../checks/app-under-test.ts";
import type { CheckContext, Examination } from "../../checks/check.ts";
import type { Suspicion } from "../../checks/confirm.ts";
import { worstFirst } from "../../checks/ranking.ts";
import { sentences, shorten } from "../../checks/wording.ts";
import { Severity } from "../../documents.ts";
import { section } from "../../render.ts";
import { runSecurityTester } from "./briefing.ts";
import type { SecurityJob } from "./job.ts";
import { secretSuspicions } from "./secrets.ts";

/** Without the version, so that moving to another affected one is no fix. */
const packageOf = ({ ecosystem, name }: Affected) => `${ecosystem} package ${name}`;
const brieflyList = (items: string[]) => shorten(items.join(", "), 600);

export const measureAdvisories =
  (job: SecurityJob): Measure =>
  async (subject, commit) => {
    const versions = (await job.affected(commit)).filter((each) => packageOf(each) === subject);
    const lines = versions.map(({ version, advisories }) => `${version}: ${advisories.map(({ id }) => id).sort()}`);
    return lines.sort().join("\n") || undefined;
  };

/** Advisories and secrets: code finds what is known, then the specialist reads the change for what is not. */
export async function examineDependencies(job: SecurityJob, check: CheckContext): Promise<Examination> {
  const { commit, base } = job.app.subject;
  if (job.plan.reach?.supplyChain === false && check.earlier.length === 0) {
    const detail = "The diff changes no dependency. It was searched for secrets.";
    return { suspicions: await secretSuspicions(job), detail };
  }
  const now = await job.inventory(commit);
  const before: Inventory = base ? await job.inventory(base) : { dependencies: [], unchecked: [] };
  const old = new Set(before.dependencies.map(idOf));
  const added = now.dependencies.map(idOf).filter((id) => !old.has(id));

  const advisories = await check.run.step("advisories", () => checkAdvisories(job, now, before, added));
  const measured = [...advisories.suspicions, ...(await secretSuspicions(job))];
  const detail = sentences(advisories.detail, "The diff was searched for secrets.");
  if (job.plan.measuredOnly.includes("dependencies") && added.length === 0 && check.earlier.length === 0) {
    return { ...advisories, suspicions: measured, detail };
  }
  const facts = paragraphs(
    section("Packages that the change adds", asData("packages", shorten(added.join("\n"), 6000) || "None.")),
    section("What code's look-up of advisories gave", asData("advisories", describeAdvisories(advisories))),
  );
  const report = await runSecurityTester(job, check, { name: "dependencies", facts, measured });
  const inconclusive = advisories.inconclusive ?? report.inconclusive;
  return { ...report, detail: sentences(detail, report.detail), inconclusive };
}

async function checkAdvisories(
  job: SecurityJob,
  now: Inventory,
  before: Inventory,
  added: string[],
): Promise<Examination> {
  const { settings, subject, signal } = job.app;
  const gaps = now.unchecked.map(({ what }) => what);
  const newGaps = gaps.filter((gap) => !before.unchecked.some(({ what }) => what === gap));
  const notLookedUp = gaps.length > 0 && `Not looked up: ${brieflyList(gaps)}.`;
  const inconclusive =
    newGaps.length > 0
      ? "Some new dependencies cannot be looked up. Commit a lock file, or waive the check if they are private."
      : undefined;
  const count = now.dependencies.length;
  if (count === 0)
    return { suspicions: [], detail: notLookedUp || "There are no dependencies to look up.", inconclusive };
  if (settings.CONDUCTOR_ADVISORIES_URL === "none") {
    const unknown = added.length > 0 ? `New packages were not looked up: ${brieflyList(added)}.` : inconclusive;
    return { suspicions: [], detail: "Advisory look-ups are turned off.", inconclusive: unknown };
  }
  try {
    const suspicions = (await job.affected(subject.commit)).map(toSuspicion);
    const detail = sentences(`Packages looked up in OSV: ${count}.`, notLookedUp);
    return { suspicions: suspicions.toSorted(worstFirst), detail, inconclusive };
  } catch (error) {
    signal.throwIfAborted();
    return { suspicions: [], detail: "", inconclusive: messageOf(error) };
  }
}

function describeAdvisories({ suspicions, detail, inconclusive }: Examination): string {
  const affected = paragraphs(...suspicions.map((suspicion) => `${suspicion.title}. ${suspicion.detail}`));
  return paragraphs(
    sentences(inconclusive, detail, `Found affected: ${suspicions.length}.`),
    shorten(affected, 12_000),
  );
}

function toSuspicion(affected: Affected): Suspicion {
  const { name, version, file, dev, advisories } = affected;
  // Databases repeat one another, and only some give ratings. With none at all, assume the worse.
  const worst = Severity.options.find((level) => advisories.some(({ rating }) => rating === level)) ?? "high";
  const lines = advisories.slice(0, 10).map(({ id, rating = "unrated", summary, fixedIn }) => {
    const fix = fixedIn.length > 0 ? `Fixed in ${fixedIn.join(", ")}.` : "No fix is known.";
    return `- ${id} (${rating}): ${summary} ${fix}`;
  });
  return {
    title: `${name} ${version} has known vulnerabilities`,
    severity: dev && worst === "high" ? "medium" : worst,
    detail: `${file} pins it${dev ? ", for development only" : ""}. Upgrade or replace it.\n\n${lines.join("\n")}`,
    replay: { measure: "advisories", subject: packageOf(affected) },
  };
}
