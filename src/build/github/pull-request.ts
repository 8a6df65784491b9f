import { maskCredentials } from "../../credentials/mask.ts";
import type { Run } from "../../engine/types.ts";
import { messageOf, UsageError } from "../../errors.ts";
import { commandHint } from "../../package.ts";
import { redactKeys, type Settings } from "../../settings.ts";
import { bullets, oneLine, paragraphs } from "../../text.ts";
import { inspectRepository } from "../../workspace/git/repository.ts";
import { findRemote, type Remote, tokenOf } from "../../workspace/github/remote.ts";
import { inert, soundsSensitive } from "../../workspace/github/text.ts";
import { distinct } from "../checks/ranking.ts";
import type { Brief, CheckSummary, FeatureSummary } from "../documents.ts";
import { describeTests, renderFinding, section } from "../render.ts";
import type { Build } from "../teams/types.ts";
import { pushScreenshots } from "./screenshots.ts";

const MOST_TESTS_NAMED = 50;

export interface FinishedWork {
  branch: string;
  brief?: Brief;
  feature: FeatureSummary;
  verdicts: (CheckSummary & { team: string; confidential?: boolean })[];
}

/** Asked before a build starts, so that it does not fail to deliver at its end. */
export async function remoteForPullRequest(repo: string, settings: Settings): Promise<Remote> {
  const remote = await findRemote(repo, settings);
  if (!remote) {
    throw new UsageError("A pull request needs a remote named origin on GitHub, and this repository has none.");
  }
  if (!tokenOf(settings)) throw new UsageError("A pull request needs a token in GITHUB_TOKEN or GH_TOKEN.");
  return remote;
}

/** What publishing needs of a run, which may be over. */
type Publisher = Pick<Run, "attachment" | "warn"> & { signal?: AbortSignal };

/** Returns the pull request's address. Safe to repeat. */
export async function publishWork(run: Publisher, repo: string, settings: Settings, work: FinishedWork) {
  const { branch, brief, feature } = work;
  const { openGitHub } = await import("../../workspace/github/client.ts");
  const { openPullRequest } = await import("../../workspace/github/pulls.ts");
  const github = await openGitHub(await remoteForPullRequest(repo, settings), settings, run.signal);
  return openPullRequest(github, repo, {
    branch,
    commit: feature.commit,
    from: (await inspectRepository(repo)).branch,
    title: inert(brief?.title ?? branch, settings),
    body: inert(describeWork(work, github.isPublic), settings),
    illustrate: () => showScreenshots(run, repo, settings, work),
  });
}

/** Opens the pull request, and returns a line for the summary. A failure leaves the build complete, with a warning. */
export async function proposeWork(run: Run, { input, settings }: Build, work: FinishedWork): Promise<string> {
  try {
    const url = await publishWork(run, input.repo, settings, work);
    run.show({ pull_request: url });
    return `Pull request: ${url}`;
  } catch (error) {
    run.signal.throwIfAborted();
    const warning = `No pull request was opened. ${safeMessage(error, settings)}`;
    run.warn(warning);
    return `**${warning}** Try again with \`${commandHint(`pr ${run.id}`)}\`.`;
  }
}

/** Git repeats the remote's URL, which can hold a token. */
export function safeMessage(error: unknown, settings: Settings): string {
  return maskCredentials(redactKeys(messageOf(error), settings));
}

/** A pull request without its screenshots is better than none. */
async function showScreenshots(run: Publisher, repo: string, settings: Settings, work: FinishedWork) {
  const pictures = await pushScreenshots(run, repo, work.verdicts).catch((error) => {
    run.warn(`The pull request has no screenshots. ${safeMessage(error, settings)}`);
    return [];
  });
  const shown = pictures.map(({ label, link }) => paragraphs(inert(label, settings), `![Screenshot](${link})`));
  return section("Screenshots", paragraphs(...shown));
}

/** In public, a confidential verdict shows only its statuses, and no other text that may describe a weakness is repeated. */
function describeWork({ brief, feature, verdicts }: FinishedWork, isPublic: boolean): string {
  const fit = (texts: string[]) => texts.filter((text) => !isPublic || !soundsSensitive(text));
  const isOpen = ({ confidential }: { confidential?: boolean }) => !isPublic || !confidential;
  const checks = verdicts.flatMap((verdict) =>
    verdict.checks.map(({ name, status, detail }) => {
      // In a complete build, an inconclusive check is one that the user waived.
      const outcome = status === "inconclusive" ? "inconclusive, and waived" : status.replace("_", " ");
      const details = isOpen(verdict) ? fit([oneLine(detail)]) : [];
      return [`**${verdict.team}/${name}**: ${outcome}.`, ...details].join(" ");
    }),
  );
  const findings = verdicts.filter(isOpen).flatMap((verdict) => distinct(verdict.findings).map(renderFinding));
  return paragraphs(
    ...fit(feature.summary.split("\n\n")),
    section("Acceptance criteria", fit(brief?.criteria.map(({ text }) => text) ?? [])),
    section(`Checks of ${feature.commit}`, checks),
    section("Tests", paragraphs(describeTests(feature), bullets(fit(feature.tests.added.slice(0, MOST_TESTS_NAMED))))),
    section("How to try it", paragraphs(...fit([feature.howToTry]))),
    section("Left open", fit(feature.openPoints)),
    section("Findings that did not block", paragraphs(...fit(findings))),
    "_Written and checked by models, with Conductor._",
  );
}
