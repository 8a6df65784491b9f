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
import type { Evidence, ReportPart, Retrieval, Search } from "./state.ts";
import { firstSearch } from "./tools/first-search.ts";
import { leadOf } from "./tools/ranking.ts";
import type { Found } from "./tools/types.ts";

/** For the sections that are checked together. Each search of the web costs a request, and the pages that it opens. */
const MOST_SEARCHES = { files: 16, web: 2 };
const CHARACTERS_PER_SEARCH = 1500;
const [MOST_THINGS, MOST_DOCUMENTS, MATCHES_AT_HAND] = [8, 3, 2];
const NO_VERDICT = "It came from the writer's memory, and no source was seen to bear it out.";

/** The words may follow a folder, a file or a site, as in `manuals/: cache restart`. */
function searchOf(written: string): Search {
  const [, within, words = written] = /^\s*(\S*[/.]\S*): +(.+)/s.exec(written) ?? [];
  return { words: words.slice(0, MAX_QUERY_LENGTH), within };
}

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
    searches
      .slice(0, MOST_SEARCHES[side])
      .map((written, index) =>
        firstSearch(run.child(`recalled-${index + 1}`), looking, [searchOf(written)], CHARACTERS_PER_SEARCH, about),
      ),
  );
  for (const found of results) looking.shown.show(found);

  function cited<T extends Footing>(statement: T): T {
    const excerpts = statement.lookFor?.flatMap((words) => results[searches.indexOf(words)]?.excerpts ?? []) ?? [];
    const ids = excerpts.flatMap(({ passages }) => passages.map(({ id }) => id));
    return { ...statement, passageIds: [...new Set([...statement.passageIds, ...ids])] };
  }
  const withCells = (row: Sentence) => ({
    ...cited(row),
    ...(row.parts && { parts: row.parts.map(cited) }),
  });
  return {
    sections: sections.map((section) => mapSentences(section, withCells)),
    found: { ...looking.shown.evidence(), ...looking.shown.retrieval },
  };
}

/** The best matches for what the verifier missed: in the documents that the statement cites, and in all at hand. */
export async function lookUpMissing(
  run: Run,
  search: string,
  { cited, all }: { cited: Evidence; all: Evidence },
  context: ResearchContext,
): Promise<Evidence & Retrieval> {
  const { collection, shown } = await lookAt(sideAfterSeeingAll(context) ?? "files", context);
  const leadsTo = ({ sources }: Evidence) => sources.map(leadOf).filter((lead) => collection.has(lead));
  const things = search.split(";").filter(hasWords).slice(0, MOST_THINGS);
  const looks = things.flatMap((thing, index) => {
    const [step, { words, within }] = [run.child(String(index + 1)), searchOf(thing)];
    const isInFolder = within && collection.folders && collection.has(within);
    const best = (count: number) => (found: Found) => found.excerpts.slice(0, count);
    return [
      (isInFolder ? collection.search(step, words, within) : collection.searchAtHand(step, words, leadsTo(all))).then(
        best(MATCHES_AT_HAND),
      ),
      ...leadsTo(cited)
        .slice(0, MOST_DOCUMENTS)
        .map((lead) => collection.search(step, words, lead).then(best(1))),
    ];
  });
  shown.show({ excerpts: (await allSettled(looks)).flat() });
  return { ...shown.evidence(), ...shown.retrieval };
}

/** Code chose a recalled statement's citations, so it cannot stand unchecked without a reason that says so. */
export function withoutUnproved(part: ReportPart): ReportPart {
  const isUnproved = ({ lookFor, verdict, reason, fromMemory }: Sentence) =>
    Boolean(lookFor) && verdict !== "supported" && !reason && !fromMemory;
  const unproved = sentencesOf(part.sections).filter(isUnproved);
  const settled = ({ lookFor, ...sentence }: Sentence): Sentence =>
    sentence.fromMemory ? { ...sentence, lookFor } : sentence;
  return {
    ...part,
    sections: part.sections.map((section) => mapSentences(section, (it) => (isUnproved(it) ? [] : settled(it)))),
    removed: [...part.removed, ...unproved.map(({ text }) => ({ text, reason: NO_VERDICT }))],
  };
}
