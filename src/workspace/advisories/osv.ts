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
const TIMEOUT_MS = 30_000;
const RATINGS: Record<string, Advisory["rating"]> = {
  CRITICAL: "critical",
  HIGH: "high",
  MODERATE: "medium",
  LOW: "low",
};

const Range = z.object({ events: z.array(z.object({ fixed: z.string().optional() })) });
const Entry = z.object({
  id: z.string(),
  summary: z.string().default(""),
  withdrawn: z.string().optional(),
  database_specific: z.object({ severity: z.unknown().optional() }).optional(),
  affected: z
    .array(z.object({ package: z.object({ name: z.string() }).optional(), ranges: z.array(Range).default([]) }))
    .default([]),
});
const Entries = z.object({ vulns: z.array(Entry).default([]) });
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
    suspects.push(...batch.filter((_, index) => results[index]?.vulns.length));
  }
  // A batch gives only ids.
  const affected = await pLimit(6).map(suspects, async (dependency) => {
    const { vulns } = await post("/v1/query", queryFor(dependency), Entries);
    const current = vulns.filter(({ withdrawn }) => !withdrawn);
    return { ...dependency, advisories: current.map((entry) => toAdvisory(entry, dependency)) };
  });
  return affected.filter(({ advisories }) => advisories.length > 0);
}

const queryFor = ({ ecosystem, name, version }: Dependency) => ({ package: { ecosystem, name }, version });

function toAdvisory(
  { id, summary, affected, database_specific }: z.infer<typeof Entry>,
  { name }: Dependency,
): Advisory {
  const own = affected.filter((each) => each.package?.name.toLowerCase() === name.toLowerCase());
  const events = own.flatMap(({ ranges }) => ranges).flatMap((range) => range.events);
  return {
    id,
    summary: summary.slice(0, 200),
    rating: id.startsWith("MAL-") ? "critical" : RATINGS[String(database_specific?.severity)],
    fixedIn: events.flatMap(({ fixed }) => fixed ?? []),
  };
}
