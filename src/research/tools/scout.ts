import type { Run } from "../../engine/types.ts";
import type { Hit, Web } from "../../sources/web/types.ts";
import { type Effort, KEPT_AFTER } from "../effort.ts";
import type { ResearchInput } from "../input.ts";
import { MAX_QUERY_LENGTH } from "../questions.ts";
import { leadOfHit, type Page } from "./browse.ts";

/** Searches for the topic itself, so that the planner sees what there is and researchers start with pages in hand. */
export interface Scout {
  /** Gives the results, and goes on to open them. */
  start(): Promise<Hit[]>;
  /** The pages that have arrived so far. It differs between attempts, so read it inside a step. */
  readonly pages: Page[];
  /** Settles when no more will arrive. */
  finished(): Promise<void>;
  /** Gives up the pages still on their way, and frees the others. */
  stop(): Promise<void>;
}

export function createScout(whole: Run, input: ResearchInput, web: Web | null, effort: Effort): Scout {
  const run = whole.keeping(KEPT_AFTER.research);
  const pages: Page[] = [];
  const stopped = new AbortController();
  // Without a model the topic is the only question. A follow-up or a long brief makes a poor query,
  // and beside approved questions the topic may not leave the machine.
  const isWanted = input.model && !input.followUp && !input.questions && input.topic.length <= MAX_QUERY_LENGTH;
  let work: Promise<void> | undefined;

  async function openAll(from: Web, hits: Hit[]): Promise<void> {
    if (stopped.signal.aborted) return;
    await Promise.allSettled(
      hits.slice(0, effort.pages).map(async (hit) => {
        const opened = await from.open(run, hit, { signal: stopped.signal });
        if (opened.ok) pages.push({ lead: leadOfHit(hit), document: opened.document });
      }),
    );
  }

  return {
    pages,
    async start() {
      if (!web || !isWanted) return [];
      // Whatever stops the scout, such as a refused key, stops a researcher too, and is reported from there.
      const results = web.search(run, "scout", input.topic).then(
        ({ hits }) => hits,
        () => [],
      );
      work = results.then((hits) => openAll(web, hits));
      return results;
    },
    finished: async () => work,
    async stop() {
      stopped.abort();
      await work;
      pages.length = 0;
    },
  };
}
