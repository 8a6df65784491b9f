import { z } from "zod";
import { defineTool, type Tool } from "../../../agents/types.ts";
import { allSettled } from "../../../lists.ts";
import { paragraphs } from "../../../text.ts";
import { cookieHeader, sendRequest } from "../../../workspace/browser/request.ts";
import { wasServed } from "../../../workspace/browser/traffic.ts";
import { injectableParameters, reflectedMarkup, Scan } from "../../../workspace/scanners/commands.ts";
import type { ScanResult } from "../../../workspace/scanners/scanners.ts";
import type { Measure } from "../../checks/app-under-test.ts";
import type { Suspicion } from "../../checks/confirm.ts";
import { isJudged, routePath } from "../../checks/routes.ts";
import type { TesterSession } from "../../checks/session.ts";
import type { CallFacts, TesterLog } from "../../checks/tester-log.ts";
import { verbatim } from "../../checks/wording.ts";
import type { SecurityJob } from "./job.ts";
import type { Recon } from "./recon.ts";

export interface ScanRecord extends ScanResult {
  scan: Scan;
  account: number;
}

type ScanFacts = CallFacts & { results: ScanRecord[] };

const MOST_INPUTS_SCANNED = 3;
const MOST_SCANS = 24;
const LONGEST_OUTPUT = 2500;
const NOISE = /\[INFO\] testing|^\[\*\]|^\[!\] legal|^ *::|^[^A-Za-z]*$/;

const account = z.int().min(0).max(4).describe("The seeded account to scan as, or 0 for signed out.");
const InjectionSubject = z.object({ scan: Scan, account });

/** Code fills in the target: the session's own instance, with the account's cookies. */
export async function runScans(
  job: SecurityJob,
  session: TesterSession,
  account: number,
  scans: Scan[],
): Promise<ScanRecord[]> {
  const [{ url, disposable }, scanners] = await Promise.all([session.instance(), job.scanners()]);
  await session.becomeAccount(account);
  const target = { origin: url, disposable, headers: await cookieHeader(await session.tab()) };
  return session.timing.busy(() =>
    allSettled(scans.map(async (scan) => ({ scan, account, ...(await scanners.scan(scan, target)) }))),
  );
}

/** What runs whatever the specialist does: the port, common paths, and the query parameters of the changed routes. */
export function openingScans({ visits }: Recon, routes: string[]): Scan[] {
  const searches = visits
    .flatMap(({ forms }) => forms)
    .filter(({ method, fields }) => method === "GET" && Object.keys(fields).length > 0)
    .map(({ action, fields }) => {
      const filled = Object.entries(fields).map(([name, value]): [string, string] => [name, value || "e"]);
      return `${routePath(action)}?${new URLSearchParams(filled)}`;
    });
  const linked = visits.filter(({ path, access }) => access === "served" && path.includes("=")).map(({ path }) => path);
  const inputs = [...linked, ...searches]
    .filter((path) => isJudged(routes, path))
    .map((path) => [path.replace(/=[^&]*/g, ""), path] as const);
  const scans = [...new Map(inputs).values()].slice(0, MOST_INPUTS_SCANNED).flatMap((path) => [
    { tool: "sqlmap", path },
    { tool: "wapiti", path },
  ]);
  return [...scans, { tool: "nmap" }, { tool: "ffuf", path: "/FUZZ" }].flatMap(
    (scan) => Scan.safeParse(scan).data ?? [],
  );
}

/** The specialist's way to the scanners. Results are added to `records`. */
export function scanTool(job: SecurityJob, log: TesterLog, records: ScanRecord[]): Tool {
  return defineTool({
    name: "scan",
    description:
      "Signs you in as `account`, and scans your instance. Each takes some seconds, so ask for all that you want in one call. Code " +
      "records the SQL injection and reflected XSS that they prove. Anything else is a lead: confirm it with `act` before you report it.",
    input: z.object({ account, scans: z.array(Scan).min(1).max(6) }),
    async execute({ account, scans }, run) {
      run.checkTime();
      if (records.length + scans.length > MOST_SCANS) throw new Error(`One pentest runs at most ${MOST_SCANS} scans.`);
      const restart = await log.catchUp(run);
      const results = await runScans(job, log.session, account, scans);
      const facts: ScanFacts = { ...(await log.factsOf(["done"])), results };
      return { text: paragraphs(restart, describeScans(results)), facts };
    },
    remember({ account }, facts) {
      log.remember([{ do: "sign_in", account }], facts as ScanFacts);
      records.push(...(facts as ScanFacts).results);
    },
  });
}

export function describeScans(records: ScanRecord[]): string {
  return paragraphs(
    ...records.map(({ scan, account, outcome, answered, output }) => {
      const lines = output.split(/[\r\n]/).filter((line) => !NOISE.test(line));
      const heading = `${JSON.stringify(scan)} as account ${account}: ${outcome}, ${answered} requests answered.`;
      return `${heading}\n${lines.join("\n").slice(-LONGEST_OUTPUT)}`;
    }),
  );
}

/** What the scanners proved. It stands whatever the specialist makes of it. */
export function injectionSuspicions(records: ScanRecord[]): Suspicion[] {
  const suspicions = records.flatMap((record) => [...sqlSuspicions(record), ...markupSuspicions(record)]);
  return [...new Map(suspicions.map((suspicion) => [suspicion.title, suspicion])).values()];
}

/** A blind injection has no one request that shows it, so its replay is sqlmap's own proof. */
function sqlSuspicions({ scan, account, output }: ScanRecord): Suspicion[] {
  const parameters = injectableParameters(output);
  if (scan.tool !== "sqlmap" || parameters.length === 0) return [];
  const proof = verbatim(output.split(/^---\r?$/m)[1] ?? "");
  return [
    {
      title: `SQL injection at ${routePath(scan.path)} through ${parameters.join(", ")}`,
      severity: "critical",
      detail: paragraphs("The value becomes part of a query. Pass it as a bound parameter. sqlmap's proof:", proof),
      replay: { measure: "SQL injection", subject: JSON.stringify({ scan, account }) },
    },
  ];
}

function markupSuspicions({ scan, account, output }: ScanRecord): Suspicion[] {
  if (scan.tool !== "wapiti") return [];
  return reflectedMarkup(output).map(({ parameter, path, markup }) => ({
    title: `Cross-site scripting at ${routePath(path)} through ${parameter}`,
    severity: "high",
    detail: "The value comes back as markup, so a link can inject script. Escape it wherever the page shows it.",
    replay: {
      steps: [
        { do: "sign_in", account },
        { do: "request", method: "GET", path },
        { do: "expect_reply", lacks: markup },
      ],
    },
  }));
}

export const measureInjection =
  (job: SecurityJob): Measure =>
  async (subject, commit) => {
    const { scan, account } = InjectionSubject.parse(JSON.parse(subject));
    const measure = async (session: TesterSession) => {
      const [result] = await runScans(job, session, account, [scan]);
      const parameters = injectableParameters(result?.output ?? "");
      if (parameters.length > 0) return `sqlmap injects SQL through ${parameters.join(", ")}.`;
      if (result?.outcome !== "finished") throw new Error(`sqlmap gave no result: ${result?.outcome}.`);
      await requireWorking(session, scan);
      return undefined;
    };
    return job.app.withSession(measure, { commit });
  };

/** Nothing can be injected into a route that is gone or crashes, and that is no fix. */
async function requireWorking(session: TesterSession, scan: Scan): Promise<void> {
  if (scan.tool !== "sqlmap") return;
  const request = { method: scan.body ? "POST" : "GET", path: scan.path.replaceAll("*", ""), body: scan.body };
  const { status } = await sendRequest(await session.tab(), request);
  if (status >= 500 || !wasServed(request.method, status)) throw new Error(`${request.path} now answers ${status}.`);
}
