// A writer often knows a point that no researcher kept. Code looks for its source, by the words that the writer or the
// verifier gives.
import type { Run } from "../engine/types.ts";
import { allSettled } from "../lists.ts";
import { mapSentences, sentencesOf } from "../report/citations.ts";
import type { Footing, Section, Sentence } from "../report/types.ts";
import { hasWords } from "../text.ts";
import type { ResearchContext } from "./context.ts";
import { MAX_QUERY_LENGTH } from "./questions.ts";
import { lookAt, sideAfterSeeingAll } from "./sides.ts";
import type { Evidence, ReportPart, Retrieval } from "./state.ts";
import { firstSearch } from "./tools/first-search.ts";
import { leadOf } from "./tools/ranking.ts";

/** Each search of the web costs a request, and the pages that it opens. */
const MOST_SEARCHES = { files: 16, web: 4 };
const CHARACTERS_PER_SEARCH = 1500;
const [MOST_THINGS, MOST_DOCUMENTS, MATCHES_PER_LOOK] = [4, 2, 2];
const NO_VERDICT = "It came from the writer's memory, and no source was seen to bear it out.";

/** Makes each recalled statement cite the best matches for its words. The verifier keeps only those that prove it. */
export async function citeRecalled(
  run: Run,
  sections: Section[],
  context: ResearchContext,
): Promise<{ sections: Section[]; found?: Evidence & Retrieval }> {
  const side = sideAfterSeeingAll(context);
  const searches = [...new Set(sentencesOf(sections).flatMap(({ lookFor = [] }) => lookFor))];
  if (!side || searches.length === 0) return { sections };

  const looking = await lookAt(side, context);
  const about = { agent: "research/verifier", question: "Sources for what the writer recalled" };
  const results = await allSettled(
    searches.slice(0, MOST_SEARCHES[side]).map((words, index) => {
      const search = { words: words.slice(0, MAX_QUERY_LENGTH) };
      return firstSearch(run.child(`recalled-${index + 1}`), looking, [search], CHARACTERS_PER_SEARCH, about);
    }),
  );
  for (const found of results) looking.shown.show(found);

  function cited<T extends Footing>(statement: T): T {
    const excerpts = statement.lookFor?.flatMap((words) => results[searches.indexOf(words)]?.excerpts ?? []) ?? [];
    const ids = excerpts.flatMap(({ passages }) => passages.map(({ id }) => id));
    return { ...statement, passageIds: [...new Set([...statement.passageIds, ...ids])] };
  }
  const withCells = (row: Sentence) => ({
    ...cited(row),
    ...(row.cellMarks && { cellMarks: row.cellMarks.map(cited) }),
  });
  return {
    sections: sections.map((section) => mapSentences(section, withCells)),
    found: { ...looking.shown.evidence(), ...looking.shown.retrieval },
  };
}

/** The best matches for what the verifier missed: in each document that the statement cites, and in all the files. */
export async function lookUpMissing(
  run: Run,
  search: string,
  cited: Evidence,
  context: ResearchContext,
): Promise<Evidence & Retrieval> {
  // Pages that are cited have been read, so no word of the verifier's goes to the web.
  const side = sideAfterSeeingAll(context) ?? "files";
  const { collection, shown } = await lookAt(side, context);
  const documents = cited.sources.map(leadOf).filter((lead) => collection.has(lead));
  const places = [...documents.slice(0, MOST_DOCUMENTS), ...(side === "files" ? [undefined] : [])];
  const things = search.split(";").filter(hasWords).slice(0, MOST_THINGS);
  const looks = things.flatMap((words) =>
    places.map((within) => ({ words: words.slice(0, MAX_QUERY_LENGTH), within })),
  );
  const results = await allSettled(
    looks.map(({ words, within }, index) => collection.search(run.child(String(index + 1)), words, within)),
  );
  for (const { excerpts } of results) shown.show({ excerpts: excerpts.slice(0, MATCHES_PER_LOOK) });
  return { ...shown.evidence(), ...shown.retrieval };
}

/** Code chose a recalled statement's citations, so it cannot stand unchecked. */
export function withoutUnproved(part: ReportPart): ReportPart {
  const isUnproved = ({ lookFor, verdict }: Sentence) => Boolean(lookFor) && verdict !== "supported";
  const unproved = sentencesOf(part.sections).filter(isUnproved);
  const settled = ({ lookFor: _words, ...sentence }: Sentence): Sentence => sentence;
  return {
    ...part,
    sections: part.sections.map((section) => mapSentences(section, (it) => (isUnproved(it) ? [] : settled(it)))),
    removed: [...part.removed, ...unproved.map(({ text }) => ({ text, reason: NO_VERDICT }))],
  };
}
