import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stem } from "porter2";
import { lock } from "proper-lockfile";
import { hashOf } from "../../engine/store/hash.ts";
import { messageOf } from "../../errors.ts";
import type { Settings } from "../../settings.ts";
import { wordSet } from "../../text.ts";
import { type GitHub, openGitHub } from "./client.ts";
import type { Remote } from "./remote.ts";
import { inert, soundsSensitive } from "./text.ts";

export interface Problem {
  title: string;
  detail: string;
  file?: string;
  /** A vulnerability or a secret. */
  sensitive: boolean;
}

export type Filing =
  { status: "filed" | "already filed"; url: string } | { status: "withheld" | "not filed"; reason: string };

/** What an issue's last line records, so that it is recognised even after its title is edited. */
interface Fingerprint {
  file: string;
  words: string[];
}

const MARK = /<!-- conductor-problem file=(\w*) words=([\w,]*) -->\s*$/;
const FILLER = wordSet("a an and are as at be by for from has have in is it its of on or that the to when with");
const SAME_SHARE = 0.7;
/** GitHub asks for a second between creations. */
const PAUSE_MS = 1000;
const MOST_AT_ONCE = 20;

const hash = (text: string) => hashOf(text).slice(0, 8);

function fingerprintOf({ title, file }: Pick<Problem, "title" | "file">): Fingerprint {
  const words = (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [title]).filter((word) => !FILLER.has(word));
  const path = file?.replace(/^\.\/|:\d+(-\d+)?$/g, "");
  return { file: path ? hash(path) : "", words: [...new Set(words.map((word) => hash(stem(word))))].sort() };
}

/** Two agents rarely choose the same words. In one file most of them must agree; where one names no file, all. */
function isSame(one: Fingerprint, other: Fingerprint): boolean {
  if (one.file && other.file && one.file !== other.file) return false;
  const shared = one.words.filter((word) => other.words.includes(word)).length;
  return shared / (one.words.length + other.words.length - shared) >= (one.file && other.file ? SAME_SHARE : 1);
}

/**
 * Files each problem that the repository does not hold yet, open or closed, and says what became of each. GitHub's own
 * list is the record, so this is safe to repeat after any crash. A failure is a result.
 */
export async function fileProblems(
  problems: Problem[],
  remote: Remote,
  settings: Settings,
  signal?: AbortSignal,
): Promise<Filing[]> {
  const filings: Filing[] = [];
  let release: (() => Promise<void>) | undefined;
  try {
    release = await takeTurn(remote, settings);
    const github = await openGitHub(remote, settings, signal);
    const known = await knownIssues(github);
    let created = 0;
    for (const problem of problems) {
      const fingerprint = fingerprintOf(problem);
      const earlier = known.find((issue) => isSame(issue, fingerprint));
      if (earlier) filings.push({ status: "already filed", url: earlier.url });
      else if (github.isPublic && (problem.sensitive || soundsSensitive(textOf(problem)))) {
        filings.push({ status: "withheld", reason: "It may concern security, and the repository is public." });
      } else if (created === MOST_AT_ONCE) {
        filings.push({ status: "not filed", reason: `At most ${MOST_AT_ONCE} issues are filed at once.` });
      } else {
        if (created++ > 0) await sleep(PAUSE_MS, undefined, { signal });
        const url = await createIssue(github, problem, fingerprint, settings);
        known.push({ ...fingerprint, url });
        filings.push({ status: "filed", url });
      }
    }
    return filings;
  } catch (error) {
    signal?.throwIfAborted();
    const reason = `Filing failed: ${inert(messageOf(error), settings).slice(0, 300)}`;
    return problems.map((_, index) => filings[index] ?? { status: "not filed", reason });
  } finally {
    await release?.().catch(() => {});
  }
}

const textOf = ({ title, detail, file = "" }: Problem) => [title, detail, file].join("\n");

/** Two runs must not both look, find nothing and file. The lock of a killed process lapses in ten seconds. */
async function takeTurn({ name }: Remote, settings: Settings): Promise<() => Promise<void>> {
  const folder = join(settings.CONDUCTOR_HOME, "locks");
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const retries = { retries: 240, factor: 1, minTimeout: 500 };
  return lock(join(folder, `issues-${hash(name)}`), { realpath: false, retries, onCompromised: () => {} });
}

/** From the list, not the search, in which a new issue appears late. */
async function knownIssues({ api, at }: GitHub): Promise<(Fingerprint & { url: string })[]> {
  return api.paginate("GET /repos/{owner}/{repo}/issues", { ...at, state: "all", per_page: 100 }, ({ data }) =>
    data.flatMap(({ title, body, html_url: url, pull_request, state }) => {
      const [, file = "", words] = MARK.exec(body ?? "") ?? [];
      if (words) return [{ file, words: words.split(","), url }];
      return pull_request || state !== "open" ? [] : [{ ...fingerprintOf({ title }), url }];
    }),
  );
}

async function createIssue({ api, at }: GitHub, problem: Problem, { file, words }: Fingerprint, settings: Settings) {
  const body = [
    inert(problem.detail, settings),
    problem.file && `File: ${inert(problem.file.slice(0, 500), settings)}`,
    "_A model noticed this during a Conductor run, outside the scope of its work. No person has checked it._",
    `<!-- conductor-problem file=${file} words=${words} -->`,
  ];
  const title = inert(problem.title, settings).replace(/\s+/g, " ").slice(0, 256);
  const request = { ...at, title, body: body.filter(Boolean).join("\n\n") };
  return (await api.request("POST /repos/{owner}/{repo}/issues", request)).data.html_url;
}
