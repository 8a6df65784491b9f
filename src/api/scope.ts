import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { UsageError } from "../errors.ts";
import { chooseModel } from "../models/choice.ts";
import { requireConsent } from "../service/consent.ts";
import type { RunInputs } from "../service/view.ts";
import type { Settings } from "../settings.ts";
import { isVisibleIn, resolveDocPaths } from "../sources/local/paths.ts";
import { isWebOff, resolveProviders } from "../sources/web/choice.ts";

/** What the server was started with. No request reaches beyond it. */
export interface ServerScope {
  docs: string[];
  repos: string[];
  search?: string;
  /** False when other processes do the work. */
  worker: boolean;
  /** It listens beyond loopback, so every request needs a key. */
  exposed?: boolean;
  maxQueue?: number;
}

export interface ScopeFlags {
  docs?: string[];
  repo?: string[];
  search?: string;
  worker: boolean;
  maxQueue?: number;
}

export function openScope(flags: ScopeFlags, settings: Settings): ServerScope {
  const docs = resolveDocPaths(flags.docs ?? []);
  const repos = resolveDocPaths(flags.repo ?? []);
  const search = docs.length > 0 && isWebOff(settings, flags.search) ? undefined : flags.search;
  if (search !== undefined) resolveProviders(settings, search);
  const model = chooseModel(settings);
  if (docs.length > 0 || repos.length > 0) requireConsent(model, settings);
  return { docs, repos, search, worker: flags.worker, maxQueue: flags.maxQueue };
}

export const isDocsOnly = ({ docs, search }: ServerScope): boolean => docs.length > 0 && search === undefined;

/**
 * A request may narrow the server's sources, and may not open a documents-only server to the web. A follow-up starts
 * from the sources of its `earlier` run, as far as this server offers them.
 */
export async function sourcesWithin(
  scope: ServerScope,
  request: { docs?: string[]; search?: string },
  earlier?: RunInputs,
): Promise<{ docs: string[]; search?: string }> {
  if (isDocsOnly(scope) && request.search !== undefined && request.search !== "none") {
    throw new UsageError("This server searches its documents only. Start it with --search to allow the web.");
  }
  const docs = await Promise.all((request.docs ?? []).map((path) => pathWithin(scope.docs, path)));
  if (!earlier) return { docs: docs.length > 0 ? docs : scope.docs, search: request.search ?? scope.search };
  const inherited = earlier.docs.filter((path) => scope.docs.some((root) => isVisibleIn(root, path)));
  const search = earlier.web && !isDocsOnly(scope) ? scope.search : "none";
  // To a server with a search of its own, "the web" means that search.
  const asked = request.search === "web" ? (scope.search ?? "web") : request.search;
  return { docs: docs.length > 0 ? docs : inherited, search: asked ?? search };
}

export async function repoWithin(
  { repos }: ServerScope,
  path = repos.length === 1 ? repos[0] : undefined,
): Promise<string> {
  const real = path && (await realpath(path).catch(() => undefined));
  if (real && repos.includes(real)) return real;
  throw new UsageError("repo must name a repository that the server was started with (--repo).");
}

export async function realPathWithin(roots: string[], path: string): Promise<string | undefined> {
  for (const root of roots) {
    const real = await realpath(resolve(root, path)).catch(() => undefined);
    if (real && isVisibleIn(root, real)) return real;
  }
  return undefined;
}

/** One message for outside, hidden and missing, so that a request learns nothing about the server's files. */
async function pathWithin(roots: string[], path: string): Promise<string> {
  const real = await realPathWithin(roots, path);
  if (real) return real;
  throw new UsageError(`${JSON.stringify(path)} is not in a folder that the server was started with (--docs).`);
}
