import type { Run } from "../../engine/types.ts";
import { uniqueBy } from "../../lists.ts";
import { withoutCopies } from "../../sources/copies.ts";
import { splitPassages } from "../../sources/passages.ts";
import { rankPassages } from "../../sources/ranking.ts";
import type { LibraryHit, Passage, Source } from "../../sources/types.ts";
import { rankSources } from "../../sources/web/rank.ts";
import type { Context } from "../context.ts";
import { fitted, merge, withSources } from "../evidence.ts";
import { inheritedBy } from "../follow-up.ts";
import type { Evidence, Retrieval, Task } from "../state.ts";
import { browse } from "./pages.ts";

const DOCUMENTS_PER_QUERY = 12;
const PASSAGES_PER_QUERY = 40;
/** Each further passage of one source counts for less, so that other sources get a hearing. */
const REPEAT_PENALTY = 0.25;
/** With no model to weed them out, passages below this share of the best one's score are left out. */
const UNJUDGED_FLOOR = 0.5;

/**
 * The passages for a researcher to read, best first. It is one step because which pages arrive in time differs
 * between attempts, and the prompt that follows must not.
 */
export function gather(run: Run, task: Task, context: Context): Promise<Evidence & Retrieval> {
  return run.step(
    "gather",
    async (step) => {
      const { hitLists, ...retrieval } = await (task.lane === "web"
        ? fromWeb(step, task, context)
        : fromFiles(task, context));
      const inherited = inheritedBy(task.lane, context);
      const lists = [...hitLists, match(searchTexts(task).join(" "), inherited.passages, inherited.sources)];
      const { passages, sources } = merge(lists.map((hits) => rank(hits, context)));
      const unread = passages.filter(({ id }) => !task.seen?.includes(id));
      const distinct = withoutCopies(unread, ({ text }) => text, 4 * context.effort.kept);
      return { ...fitted(withSources(distinct, sources), context.effort.readingTokens, roughTokens), ...retrieval };
    },
    { input: task },
  );
}

type Found = Retrieval & { hitLists: LibraryHit[][] };

/** The question's own words widen its first query, which is in the same language as a rule. */
function searchTexts({ question }: Task): string[] {
  return question.queries.map((query, index) =>
    index === 0 && query !== question.text ? `${query} ${question.text}` : query,
  );
}

/**
 * The topic's own words often find what a planned question misses, such as a later link of a chain. Every researcher
 * of a fact looks for them in the first round, and the first researcher of a survey.
 */
function withTopic(task: Task, { input }: Context): string[] {
  const looksForTopic = task.round === 1 && (task.kind === "fact" || task.id.endsWith("-1"));
  return looksForTopic ? [...searchTexts(task), input.topic] : searchTexts(task);
}

async function fromFiles(task: Task, context: Context): Promise<Found> {
  const library = await context.library?.();
  const search = (text: string): LibraryHit[] => library?.search(text, DOCUMENTS_PER_QUERY, { widen: true }) ?? [];
  // With no plan the topic is the question, and the files can take all of it where a web query is cut short.
  const texts = context.models || context.input.questions ? withTopic(task, context) : [context.input.topic];
  return { hitLists: orElse(texts.map(search), () => search(context.input.topic)), read: [], missed: [], failures: [] };
}

async function fromWeb(run: Run, task: Task, context: Context): Promise<Found> {
  const { web, scout, effort, input } = context;
  if (!web) throw new Error("This run may not use the web.");
  const { documents: own, ...retrieval } = await browse(run, task.question.queries, web, effort);
  if (own.length === 0) await scout.finished();
  const documents = uniqueBy([...own, ...scout.documents], ({ source }) => source.id);
  const passages = documents.flatMap((document) => splitPassages(document));
  const sources = documents.map(({ source }) => source);
  const search = (text: string): LibraryHit[] => match(text, passages, sources);
  const hitLists = orElse(withTopic(task, context).map(search), () => search(input.topic));
  return { hitLists, read: sources.map(({ id }) => id), ...retrieval };
}

function orElse(hitLists: LibraryHit[][], fallback: () => LibraryHit[]): LibraryHit[][] {
  return hitLists.some((hits) => hits.length > 0) ? hitLists : [fallback()];
}

/** Searches passages that are already in hand, as a library would. */
function match(query: string, passages: Passage[], sources: Source[]): LibraryHit[] {
  const matching = rankPassages(query, passages, PASSAGES_PER_QUERY);
  return sources.flatMap((source) => {
    const own = matching.filter(({ sourceId }) => sourceId === source.id);
    return own[0] ? [{ source, score: own[0].score, passages: own }] : [];
  });
}

/** Orders passages by their source's rank, which weighs relevance, kind and date, and by their own relevance. */
function rank(hits: LibraryHit[], { input, today, models }: Context): Evidence {
  const rated = hits.map(({ source, score, passages }) => ({ source, passages, relevance: score }));
  const ranked = rankSources(rated, { prefer: input.prefer, today });
  const floor = models ? 0 : UNJUDGED_FLOOR * (ranked[0]?.score ?? 0);
  const weighted = ranked.flatMap(({ score, passages }) =>
    passages.flatMap(({ score: own, ...passage }, position) => {
      const merit = score * (passages[0]?.score ? own / passages[0].score : 1);
      return merit >= floor ? [{ passage, weight: merit / (1 + REPEAT_PENALTY * position) }] : [];
    }),
  );
  return {
    passages: weighted.sort((a, b) => b.weight - a.weight).map(({ passage }) => passage),
    sources: ranked.map(({ source, kind, reason }) => ({ ...source, kind, reason })),
  };
}

/** The same for every model, so that a resumed run with another model reads the same passages. */
function roughTokens(text: string): number {
  return Buffer.byteLength(text) / 4;
}
