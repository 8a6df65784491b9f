// What a run asked and read, and what it could not.
import { uniqueBy } from "../lists.ts";
import { isLocal } from "../report/citations.ts";
import type { MissedPage, Report } from "../report/types.ts";
import { sourceId } from "../sources/ids.ts";
import type { LibrarySummary, Source } from "../sources/types.ts";
import type { ResearchFinding, Retrieval } from "./state.ts";

/** Every question of every round, once. */
export function questionsAsked(findings: ResearchFinding[]): Report["questions"] {
  const isAnswered = ({ outcome }: ResearchFinding) => outcome === "answered" || outcome === "ranked";
  return [...new Set(findings.map(({ question }) => question))].map((text) => ({
    text,
    answered: findings.some((finding) => finding.question === text && isAnswered(finding)),
  }));
}

/** The ids of the web pages that were read. */
export function pagesRead(looks: Retrieval[]): Set<string> {
  return new Set(looks.flatMap(({ read }) => read));
}

/** Each page that somebody wanted and nobody could open. */
export function pagesMissed(looks: Retrieval[]): MissedPage[] {
  const read = pagesRead(looks);
  const missed = looks.flatMap((look) => look.missed).filter(({ url }) => !read.has(sourceId(url)));
  return uniqueBy(missed, ({ url }) => url);
}

export function coverageOf(
  looks: Retrieval[],
  cited: Source[],
  files: LibrarySummary | undefined,
  usedWeb: boolean,
): Pick<Report, "files" | "web"> {
  const local = cited.filter(({ url }) => isLocal(url)).length;
  return {
    files: files && { ...files, cited: local },
    web: usedWeb ? { read: pagesRead(looks).size, cited: cited.length - local, missed: pagesMissed(looks) } : undefined,
  };
}
