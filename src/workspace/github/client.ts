import { Octokit } from "@octokit/core";
import { paginateRest } from "@octokit/plugin-paginate-rest";
import { UsageError } from "../../errors.ts";
import { VERSION } from "../../package.ts";
import type { Settings } from "../../settings.ts";
import { apiUrl, type Remote, tokenOf } from "./remote.ts";

const TIMEOUT_MS = 30_000;
const Client = Octokit.plugin(paginateRest);

export interface GitHub {
  api: InstanceType<typeof Client>;
  /** The parameters that name the repository in a request. */
  at: { owner: string; repo: string };
  isPublic: boolean;
  defaultBranch: string;
}

/** Nothing is retried here: a creation that timed out may have happened, so callers look before they try again. */
export async function openGitHub({ owner, repo }: Remote, settings: Settings, signal?: AbortSignal): Promise<GitHub> {
  const auth = tokenOf(settings);
  if (!auth) throw new UsageError("GitHub needs a token in GITHUB_TOKEN or GH_TOKEN.");
  const limited: typeof fetch = (url, options) =>
    fetch(url, { ...options, signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]) });
  const api = new Client({
    auth,
    baseUrl: apiUrl(settings),
    userAgent: `conductor/${VERSION}`,
    request: { fetch: limited },
  });
  // Enterprise Server refuses a version that is newer than itself, and github.com warns about the old one.
  const version = apiUrl(settings).includes("/api/v3") ? "2022-11-28" : "2026-03-10";
  api.hook.before("request", ({ headers }) => {
    headers["x-github-api-version"] = version;
  });
  const { data } = await api.request("GET /repos/{owner}/{repo}", { owner, repo });
  return { api, at: { owner, repo }, isPublic: data.private !== true, defaultBranch: data.default_branch };
}
