// The pull request of a build that is over, made from the documents that it stored.
import type { Run } from "../../engine/types.ts";
import { ConflictError, UsageError } from "../../errors.ts";
import type { Settings } from "../../settings.ts";
import { bodyOf, publishedBy } from "../document-versions.ts";
import type { CheckSummary } from "../documents.ts";
import { readLedger } from "../ledger.ts";
import { loadRoster } from "../teams/load.ts";
import { teamGiving } from "../teams/types.ts";
import { publishWork, safeMessage } from "./pull-request.ts";

interface StoredBuild extends Pick<Run, "id" | "attachment"> {
  repo: string;
  /** The names of its attachments. */
  files: string[];
}

export async function openPullRequestFor(build: StoredBuild, settings: Settings) {
  const kinds = new Set(build.files.flatMap((name) => /^documents\/(.+)-\d+\.json$/.exec(name)?.[1] ?? []));
  const documents = (await Promise.all([...kinds].map((kind) => publishedBy(build, build.id, kind)))).flatMap(
    (document) => document ?? [],
  );
  const [feature, branch] = [bodyOf(documents, "feature"), (await readLedger(build, "branches")).at(-1)];
  if (!feature || !branch) throw new UsageError(`Run ${build.id} built nothing.`);

  const { teams } = loadRoster(settings);
  const verdicts = documents.flatMap(({ kind, team, body }) => {
    const verdict = body as CheckSummary;
    if (!verdict.verdict || verdict.commit !== feature.commit) return [];
    return { ...verdict, team, confidential: teamGiving(teams, kind)?.code.document.confidential };
  });
  const warnings: string[] = [];
  const publisher = { attachment: build.attachment, warn: (warning: string) => void warnings.push(warning) };
  const work = { branch, brief: bodyOf(documents, "brief"), feature, verdicts };
  const url = await publishWork(publisher, build.repo, settings, work).catch((error: unknown) => {
    throw new ConflictError(`No pull request was opened. ${safeMessage(error, settings)}`);
  });
  return { url, warnings };
}
