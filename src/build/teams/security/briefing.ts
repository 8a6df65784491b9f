import { asData } from "../../../agents/guard.ts";
import type { Tool } from "../../../agents/types.ts";
import { maskCredentials } from "../../../credentials/mask.ts";
import { paragraphs } from "../../../text.ts";
import type { CheckContext, Examination } from "../../checks/check.ts";
import type { Suspicion } from "../../checks/confirm.ts";
import { describeWork } from "../../checks/orchestrator.ts";
import { matchesAny, whyUnreached, whyWalled } from "../../checks/routes.ts";
import type { TesterSession } from "../../checks/session.ts";
import { LIVE_SITE, runTester, type TesterRequest } from "../../checks/tester.ts";
import { describeAccounts, shorten } from "../../checks/wording.ts";
import { section } from "../../render.ts";
import { readTools } from "../../tools/index.ts";
import type { CheckName, SecurityJob } from "./job.ts";
import { pathsWith, type Recon, type Visit } from "./recon.ts";

interface Assignment extends Pick<TesterRequest, "tools" | "unproven"> {
  name: CheckName;
  /** What code has found out for this check. */
  facts: string;
  measured: Suspicion[];
}

const LONGEST_DIFF = 60_000;
const LONGEST_PATCH = 15_000;
const GENERATED = /^\S*(lock\.(json|yaml)|\.(lock|sum|svg|map|snap|min\.js)) /;
const STANDARD_HEADERS = ["date", "connection", "keep-alive", "content-length", "transfer-encoding", "etag"];

/** The first message holds all that code already knows, since every look-up costs a round trip. */
export async function runSecurityTester(
  job: SecurityJob,
  check: CheckContext,
  session: TesterSession,
  { name, facts, measured, tools = [], unproven }: Assignment,
): Promise<Examination> {
  const { context, app, plan } = job;
  const known = await job.credentials();
  const recorded = measured.map(({ title }) => title).join("\n");
  const task = paragraphs(
    describeWork(context),
    section("From your orchestrator", plan.focus[name]),
    describeChange(await job.diff(), context.runner.inputLimit),
    facts,
    section("Already recorded by code, so do not report these", recorded && asData("measurements", recorded)),
  );
  const masking = (tool: Tool): Tool => ({
    ...tool,
    execute: async (input, run) => maskCredentials(String(await tool.execute(input, run)), known),
  });

  const report = await runTester(context, check, session, {
    specialist: name,
    task: maskCredentials(task, known),
    tools: [...tools, ...(app.subject.target ? [] : readTools(app.workspace))].map(masking),
    unproven,
  });
  return { ...report, suspicions: [...measured, ...report.suspicions] };
}

/** A diff may take as many characters as the model's window has tokens, which is about a quarter of it. */
function describeChange(diff: string, inputLimit: number): string {
  let room = Math.min(LONGEST_DIFF, inputLimit);
  const shown: string[] = [];
  const leftOut: string[] = [];
  for (const whole of diff.split(/^diff --git /m).filter(Boolean)) {
    const patch = shorten(whole, LONGEST_PATCH);
    if (GENERATED.test(patch) || patch.length > room) leftOut.push(patch.slice(2, patch.indexOf(" b/")));
    else {
      shown.push(patch);
      room -= patch.length;
    }
  }
  const rest = leftOut.length > 0 && `Not shown, so read what matters of: ${shorten(leftOut.join(", "), 4000)}`;
  return section("The change", diff && asData("diff", paragraphs(shown.join(""), rest)));
}

export function describeApp({ app }: SecurityJob, { accounts, account, visits, cookies }: Recon): string {
  return section(
    "Your instance",
    paragraphs(
      app.subject.target
        ? LIVE_SITE
        : "It is yours alone, has no network, and its data is thrown away. It is served over plain HTTP for the test.",
      `${describeAccounts(accounts)} You start signed out.`,
      `Code read these paths ${account ? `as account ${account}` : "signed out"}, with a foreign Origin header:`,
      asData("replies", paragraphs(...visits.map(describeVisit), `Cookies: ${JSON.stringify(cookies)}`)),
    ),
  );
}

function describeVisit({ path, status, headers, forms, links }: Visit): string {
  const telling = Object.entries(headers).filter(([name]) => !STANDARD_HEADERS.includes(name));
  const lines = [
    `GET ${path}: ${status}`,
    ...telling.map(([name, value]) => `${name}: ${value}`),
    ...forms.slice(0, 8).map(({ method, action, fields }) => `Form: ${method} ${action} ${JSON.stringify(fields)}`),
    `Links: ${[...new Set(links)].slice(0, 20).join(" ") || "none"}`,
  ];
  return shorten(lines.join("\n"), 2000);
}

/** Why a check that was served `reached` proves nothing about the change, if so. */
export function whyUnproven({ app }: SecurityJob, recon: Recon, reached: string[]): string | undefined {
  const { routes } = app.subject;
  const walled = recon.account > 0 ? [] : pathsWith(recon, "walled");
  // A sign-in form that is served in place has status 200, so with no account to get past it, no request counts.
  const inPlace = recon.visits.filter(({ access, status }) => access === "walled" && status === 200);
  const formPaths = inPlace.map(({ path }) => path);
  const passed = reached.filter((path) => !matchesAny(formPaths, path));
  return whyWalled(routes, walled, passed) ?? whyUnreached(routes, reached);
}
