import { existsSync } from "node:fs";
import { join } from "node:path";
import { listSetting, type Settings, saveSettings } from "../../settings.ts";
import { gitLookUp } from "../git/run.ts";

export interface Remote {
  owner: string;
  repo: string;
  /** `host/owner/repo` in lower case, as the permission names it. */
  name: string;
}

export const apiUrl = (settings: Settings): string =>
  (settings.CONDUCTOR_GITHUB_URL ?? "https://api.github.com").replace(/\/$/, "");

export const tokenOf = (settings: Settings): string | undefined => settings.GITHUB_TOKEN ?? settings.GH_TOKEN;

/** The repository that `origin` names, if it is on the GitHub of the settings. A remote never decides where the token goes. */
export async function findRemote(dir: string, settings: Settings): Promise<Remote | undefined> {
  const address = existsSync(join(dir, ".git")) ? await gitLookUp(dir, ["config", "remote.origin.url"]) : null;
  const url = address && URL.parse(address.replace(/^([\w.-]+@[\w.-]+):\/?/, "ssh://$1/"));
  const host = URL.parse(apiUrl(settings))?.hostname.replace(/^api\./, "");
  if (!url || url.hostname.toLowerCase().replace(/^(www|ssh)\./, "") !== host) return undefined;
  const [, owner, repo] = /^\/([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/.exec(url.pathname) ?? [];
  return owner && repo ? { owner, repo, name: `${host}/${owner}/${repo}`.toLowerCase() } : undefined;
}

const allowed = (settings: Settings) => listSetting(settings.CONDUCTOR_ISSUE_REPOSITORIES?.toLowerCase());

export const mayFileIn = ({ name }: Remote, settings: Settings): boolean => allowed(settings).includes(name);

/** The permission lives in Conductor's own settings, which no repository, model or `--yes` can write. */
export function setPermission({ name }: Remote, settings: Settings, granted: boolean): void {
  const names = [...allowed(settings).filter((other) => other !== name), ...(granted ? [name] : [])];
  saveSettings(settings, { CONDUCTOR_ISSUE_REPOSITORIES: names.join(",") || undefined });
}
