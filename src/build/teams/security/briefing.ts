import { asData } from "../../../agents/guard.ts";
import type { Tool, ToolOutput } from "../../../agents/types.ts";
import { maskCredentials } from "../../../credentials/mask.ts";
import { paragraphs } from "../../../text.ts";
import { looksLikeTest } from "../../../workspace/tests/files.ts";
import type { CheckContext, Examination } from "../../checks/check.ts";
import type { Suspicion } from "../../checks/confirm.ts";
import { describeChange, describeWork } from "../../checks/orchestrator.ts";
import { isPageFile } from "../../checks/subject.ts";
import { LIVE_SITE, runTester, type TesterRequest } from "../../checks/tester.ts";
import { describeAccounts, shorten } from "../../checks/wording.ts";
import { looksLikeProse } from "../../gates/unseen.ts";
import { section } from "../../render.ts";
import { readTools } from "../../tools/index.ts";
import { filesInOrder } from "../../tools/overview.ts";
import type { SecurityCheckName, SecurityJob } from "./job.ts";
import { accountOf, type InspectedVisit, type Recon } from "./recon.ts";

interface SecurityTesterRequest extends Pick<TesterRequest, "tools" | "unproven" | "describe"> {
  name: SecurityCheckName;
  /** What code has found out for this check. */
  facts: string;
  measured: Suspicion[];
}

const CODE_CHARACTERS = 40_000;
const STANDARD_HEADERS = ["date", "connection", "keep-alive", "content-length", "transfer-encoding", "etag"];

/** The first message holds all that code already knows, since every look-up costs a round trip. */
export async function runSecurityTester(
  job: SecurityJob,
  check: CheckContext,
  { name, facts, measured, tools, ...rules }: SecurityTesterRequest,
): Promise<Examination> {
  const { context, app, plan } = job;
  const known = await job.credentials();
  const recorded = measured.map(({ title }) => title).join("\n");
  const task = paragraphs(
    describeWork(context),
    section("From your orchestrator", plan.focus[name]),
    await describeCode(job, check, name),
    facts,
    section("Already recorded by code, so do not report these", recorded && asData("measurements", recorded)),
  );
  const masking = (tool: Tool): Tool => ({
    ...tool,
    async execute(input, run) {
      const found = await tool.execute(input, run);
      const output = typeof found === "string" ? { text: found } : (found as ToolOutput);
      return { ...output, text: maskCredentials(output.text, known) };
    },
  });

  const report = await runTester(context, check, {
    specialist: name,
    task: maskCredentials(task, known),
    tools: (log) => [...(tools?.(log) ?? []), ...(app.subject.target ? [] : readTools(app.workspace))].map(masking),
    ...rules,
  });
  return { ...report, suspicions: [...measured, ...report.suspicions] };
}

/** With no change to judge, the repository is no diff: its licence would push its templates out. */
async function describeCode(
  { context, app, diff }: SecurityJob,
  { run }: CheckContext,
  name: SecurityCheckName,
): Promise<string> {
  if (app.subject.target) return "";
  // No attacker reaches a test, but a secret may lie in one.
  if (context.documents.feature)
    return describeChange({ ...context, run }, await diff(), { tests: name === "dependencies" });
  return run.step("repository", async () => {
    const code = (await context.workspace.files.list()).filter((path) => !looksLikeTest(path) && !looksLikeProse(path));
    const words = (app.subject.named ?? []).flatMap((path) => path.match(/[a-z]{4}(?=[a-z]*)/gi) ?? []);
    const rank = (path: string) => 2 * Number(words.some((word) => path.includes(word))) + Number(isPageFile(path));
    const shown = await filesInOrder(
      context,
      code.sort((one, other) => rank(other) - rank(one)),
      CODE_CHARACTERS,
    );
    return section("The repository, which is judged whole", shown);
  });
}

export function describeApp({ app }: SecurityJob, recon: Recon): string {
  const { accounts, visits, cookies } = recon;
  const account = accountOf(recon);
  return section(
    "Your instance",
    paragraphs(
      app.subject.target
        ? LIVE_SITE
        : "It is yours alone, has no network, and its data is thrown away. It is served over plain HTTP for the test.",
      `${describeAccounts(accounts)} You start signed out.`,
      `Code read these paths ${account ? `as account ${account}` : "signed out"}, with a foreign Origin header:`,
      asData("replies", paragraphs(...describeVisits(visits), `Cookies: ${JSON.stringify(cookies)}`)),
    ),
  );
}

/** Pages share their headers and their menu, so each of those is given once. */
export function describeVisits(visits: InspectedVisit[]): string[] {
  const firstWith = new Map<string, string>();
  const linked = new Set<string>();
  return visits.map(({ path, status, headers, forms, links }) => {
    const telling = Object.entries(headers)
      .filter(([name]) => !STANDARD_HEADERS.includes(name))
      .map(([name, value]) => `${name}: ${value}`)
      .join("\n");
    const twin = firstWith.get(telling);
    if (!twin) firstWith.set(telling, path);
    const fresh = links.filter((link) => !linked.has(link));
    for (const link of fresh) linked.add(link);
    const lines = [
      `GET ${path}: ${status}`,
      twin ? `Headers as for ${twin}` : telling,
      ...forms.slice(0, 8).map(({ method, action, fields }) => `Form: ${method} ${action} ${JSON.stringify(fields)}`),
      `New links: ${fresh.join(" ") || "none"}`,
    ];
    return shorten(lines.join("\n"), 2000);
  });
}
