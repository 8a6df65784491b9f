import pLimit from "p-limit";
import { z } from "zod";
import { messageOf } from "../../errors.ts";
import type { Settings } from "../../settings.ts";
import type { Dependency } from "./inventory.ts";

export interface Advisory {
  id: string;
  summary: string;
  /** Absent when its database gives none. */
  rating?: "critical" | "high" | "medium" | "low";
  fixedIn: string[];
}

export interface Affected extends Dependency {
  advisories: Advisory[];
}

const BATCH = 1000;
const MOST_PAGES = 100;
const TIMEOUT_MS = 30_000;
const RATINGS: Record<string, Advisory["rating"]> = {
  CRITICAL: "critical",
  HIGH: "high",
  MODERATE: "medium",
  LOW: "low",
};

const Range = z.object({ type: z.string().optional(), events: z.array(z.object({ fixed: z.string().optional() })) });
const Entry = z.object({
  id: z.string(),
  summary: z.string().default(""),
  withdrawn: z.string().optional(),
  database_specific: z.object({ severity: z.unknown().optional() }).optional(),
  affected: z
    .array(z.object({ package: z.object({ name: z.string() }).optional(), ranges: z.array(Range).default([]) }))
    .default([]),
});
const Entries = z.object({ vulns: z.array(Entry).default([]), next_page_token: z.string().optional() });
const Batch = z.object({ results: z.array(Entries) });

/** Asks OSV, sending each package's name and version. With no dependencies nothing is sent. A failure throws. */
export async function lookUp(dependencies: Dependency[], settings: Settings, signal: AbortSignal): Promise<Affected[]> {
  const base = (settings.CONDUCTOR_ADVISORIES_URL ?? "https://api.osv.dev").replace(/\/$/, "");
  async function post<T>(path: string, body: unknown, schema: z.ZodType<T>): Promise<T> {
    try {
      const reply = await fetch(base + path, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(body),
        signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
      });
      if (!reply.ok) throw new Error(`status ${reply.status}`);
      return schema.parse(await reply.json());
    } catch (error) {
      signal.throwIfAborted();
      const cause = error instanceof z.ZodError ? "its reply is not OSV's" : messageOf(error);
      throw new Error(`Advisories could not be looked up at ${base}: ${cause}.`);
    }
  }

  const suspects: Dependency[] = [];
  for (let start = 0; start < dependencies.length; start += BATCH) {
    const batch = dependencies.slice(start, start + BATCH);
    const complete = Batch.refine(({ results }) => results.length === batch.length);
    const { results } = await post("/v1/querybatch", { queries: batch.map(queryFor) }, complete);
    // A page can be empty and still have a next one.
    suspects.push(...batch.filter((_, index) => results[index]?.vulns.length || results[index]?.next_page_token));
  }

  async function entriesFor(dependency: Dependency, page_token?: string, page = 1): Promise<z.infer<typeof Entry>[]> {
    if (page > MOST_PAGES) throw new Error(`Advisories could not be looked up at ${base}: its pages do not end.`);
    const { vulns, next_page_token } = await post("/v1/query", { ...queryFor(dependency), page_token }, Entries);
    return next_page_token ? [...vulns, ...(await entriesFor(dependency, next_page_token, page + 1))] : vulns;
  }
  // A batch gives only ids.
  const affected = await pLimit(6).map(suspects, async (dependency) => {
    const current = (await entriesFor(dependency)).filter(({ withdrawn }) => !withdrawn);
    return { ...dependency, advisories: current.map((entry) => toAdvisory(entry, dependency)) };
  });
  return affected.filter(({ advisories }) => advisories.length > 0);
}

function queryFor({ ecosystem, name, version }: Dependency) {
  return { package: { ecosystem, name: canonicalName(ecosystem, name) }, version };
}

/** PyPI takes `Flask_Cors` for `flask-cors` (PEP 503), and Packagist ignores case. */
function canonicalName(ecosystem: string, name: string): string {
  if (ecosystem === "PyPI") return name.toLowerCase().replaceAll(/[-_.]+/g, "-");
  return ecosystem === "Packagist" ? name.toLowerCase() : name;
}

function toAdvisory(
  { id, summary, affected, database_specific }: z.infer<typeof Entry>,
  { ecosystem, name }: Dependency,
): Advisory {
  const own = affected.filter(
    (each) => canonicalName(ecosystem, each.package?.name ?? "") === canonicalName(ecosystem, name),
  );
  // A GIT range is fixed in a commit, which is no version to install.
  const events = own.flatMap(({ ranges }) => ranges).flatMap(({ type, events }) => (type === "GIT" ? [] : events));
  return {
    id,
    summary: summary.slice(0, 200),
    rating: id.startsWith("MAL-") ? "critical" : RATINGS[String(database_specific?.severity)],
    fixedIn: events.flatMap(({ fixed }) => fixed ?? []),
  };
}
