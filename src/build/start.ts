import { asData } from "../agents/guard.ts";
import type { Run } from "../engine/types.ts";
import type { Settings } from "../settings.ts";
import { nameSome, paragraphs } from "../text.ts";
import { branchTip, inspectRepository } from "../workspace/git/repository.ts";
import { git, splitOnNul } from "../workspace/git/run.ts";
import { findSubmodules } from "../workspace/git/submodules.ts";
import { isEnvFile } from "../workspace/secrets.ts";
import { attachJson, readJson } from "./attachments.ts";
import { bodyOf, firstVersion, publish, publishedBy, verdictIn } from "./document-versions.ts";
import type { TeamDocument } from "./documents.ts";
import { estimateFor } from "./estimate.ts";
import type { BuildInput } from "./input.ts";
import { readLedger } from "./ledger.ts";
import { renderFinding, section } from "./render.ts";
import { briefForMending, pickFindings, REVIEW_ATTACHMENT, verdictsToReplay } from "./review/mend.ts";
import type { Review } from "./review/result.ts";
import { briefFromText } from "./supplied-brief.ts";
import { type RosterFiles, readRoster, withCode } from "./teams/load.ts";
import { type Team, teamGiving } from "./teams/types.ts";

/** The attachment that says whose work a run starts from: an earlier build's, or a reviewed commit. */
const CONTINUED = "continues.json";
type Continued = { branch: string } | { commit: string };

/** What a run begins with. It is journaled, so that editing a team or moving HEAD does not change a run under way. */
export interface BuildStart {
  roster: RosterFiles;
  base: string | null;
  documents: TeamDocument[];
  /** Of a run that was carried on: the document that the user's last answer approved. */
  approved?: TeamDocument;
}

export async function openBuild(run: Run, input: BuildInput, settings: Settings): Promise<BuildStart> {
  const roster = readRoster(settings);
  const { teams } = withCode(roster);
  const review = input.from && (await readJson<Review>(run, REVIEW_ATTACHMENT, input.from));
  if (review) return openMending(run, review, input, settings, roster);
  const earlier = await earlierDocuments(run, input, teams);
  const unfixed = earlier.flatMap((it) => verdictIn(it, teams)?.findings ?? []).filter((it) => it.blocking);
  const left = unfixed.length > 0 ? asData("findings", paragraphs(...unfixed.map(renderFinding))) : "";
  const documents = userDocuments(input, section("Left unfixed by the earlier build", left));

  const supplied = bodyOf(documents, "brief");
  if (supplied) run.emit("estimate", estimateFor(run, supplied, { input, settings }));

  // The earlier brief was not made from this build's idea, so it is stale, and its team revises it.
  const earlierBrief = bodyOf(earlier, "brief");
  if (earlierBrief && !input.brief) documents.push(firstVersion("brief", earlierBrief));
  // The same holds for work that was never built, such as a mockup that the user chose.
  const unbuilt = bodyOf(earlier, "feature") ? [] : (teamGiving(teams, "feature")?.uses ?? []);
  for (const { kind, body } of earlier) if (unbuilt.includes(kind)) documents.push(firstVersion(kind, body));
  run.show({ branch: null, turns: [] });
  return {
    roster,
    base: await findBase(run, input),
    documents: documents.map((it) => publish(run, it, teams)),
  };
}

/** A build from a review starts at the commit that was reviewed, with the picked findings as its brief. */
async function openMending(
  run: Run,
  review: Review,
  input: BuildInput,
  settings: Settings,
  roster: RosterFiles,
): Promise<BuildStart> {
  const { teams } = withCode(roster);
  const picked = await pickFindings(run, review, input, settings);
  const brief = briefForMending(review, picked, input);
  if (review.uncommitted) run.warn("The review took in uncommitted work. The new branch holds it as its first commit.");
  run.emit("estimate", estimateFor(run, brief, { input, settings }));
  run.show({ branch: null, turns: [] });
  const documents = [...userDocuments({ idea: input.idea }), firstVersion("brief", brief, { idea: 1 })];
  attachJson(run, CONTINUED, { commit: review.commit });
  for (const document of documents) publish(run, document, teams);
  return { roster, base: review.commit, documents: [...documents, ...verdictsToReplay(review, picked, teams)] };
}

/** The idea, and the brief if the user supplied one. */
export function userDocuments(
  { idea, brief, folder }: Pick<BuildInput, "idea" | "brief" | "folder">,
  more = "",
): TeamDocument[] {
  const where = folder && `(Asked from the folder \`${folder}\` of the repository.)`;
  const briefs = brief ? [firstVersion("brief", briefFromText(brief, idea), { idea: 1 })] : [];
  return [firstVersion("idea", { text: paragraphs(idea, where, more), changes: [] }), ...briefs];
}

/** The last version of each document of the run that `--from` names. */
export async function earlierDocuments(run: Run, { from }: BuildInput, teams: Team[]): Promise<TeamDocument[]> {
  if (!from) return [];
  const kinds = ["idea", ...teams.map(({ gives }) => gives)];
  const documents = (await Promise.all(kinds.map((kind) => publishedBy(run, from, kind)))).flatMap((it) => it ?? []);
  if (documents.length === 0) throw new Error(`The run ${from} holds no documents to continue from.`);
  return documents;
}

/** HEAD, or the earlier build's branch with whatever the user has added to it since. */
export async function findBase(run: Run, { repo, folder, from }: BuildInput): Promise<string | null> {
  const { head, uncommitted } = await inspectRepository(repo);
  if (folder) run.warn(`${folder} is part of ${repo}. The recipe and the branch cover that whole repository.`);
  if (uncommitted.length > 0) run.warn(`These uncommitted files are left out: ${nameSome(uncommitted)}.`);
  const hidden = head ? splitOnNul(await git(repo, ["ls-tree", "-rz", "--name-only", head])).filter(isEnvFile) : [];
  if (hidden.length > 0) {
    run.warn(
      `Already in the repository, but never used or read: ${nameSome(hidden)}. Tests and the app get the recipe's values.`,
    );
  }
  const absent = head ? await keptElsewhere(repo, head) : [];
  if (absent.length > 0) {
    run.warn(
      `Submodules that your checkout lacks are empty here, and Git LFS files are pointers, so tests that need these fail: ${nameSome(absent)}.`,
    );
  }
  return (from && (await continuedCommit(run, repo, from))) || head;
}

/** The earlier run's branch. If it stopped before its first commit, what that run itself continued. */
async function continuedCommit(run: Run, repo: string, from: string): Promise<string | undefined> {
  const own = (await readLedger(run, "branches", from)).at(-1);
  const continued = own ? { branch: own } : await readJson<Continued>(run, CONTINUED, from);
  if (!continued) return undefined;
  attachJson(run, CONTINUED, continued);
  if ("commit" in continued) return continued.commit;
  const tip = await branchTip(repo, continued.branch);
  if (tip) return tip;
  run.warn(`The earlier build's branch, ${continued.branch}, is not in this repository, so this run starts from HEAD.`);
  return undefined;
}

/** The missing submodules and the Git LFS files, whose contents are not among the repository's objects. */
async function keptElsewhere(repo: string, head: string): Promise<string[]> {
  const submodules = (await findSubmodules(repo, head)).flatMap(({ path, objectFolders }) =>
    objectFolders.length > 0 ? [] : path,
  );
  return [...submodules, ...splitOnNul(await git(repo, ["ls-files", "-z", ":(attr:filter=lfs)"]))];
}
