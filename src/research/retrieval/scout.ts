import type { Run } from "../../engine/types.ts";
import type { Document } from "../../sources/types.ts";
import type { Web } from "../../sources/web/types.ts";
import { type Effort, KEPT_AFTER } from "../effort.ts";
import type { ResearchInput } from "../input.ts";
import { MAX_QUERY_LENGTH } from "../questions.ts";

/** Searches for the topic itself while the planner thinks, so that researchers start with pages in hand. */
export interface Scout {
  start(): void;
  /** The pages that have arrived so far. It differs between attempts, so read it inside a step. */
  readonly documents: Document[];
  /** Settles when no more will arrive. */
  finished(): Promise<void>;
  /** Gives up the pages still on their way, and frees the others. */
  stop(): Promise<void>;
}

export function createScout(whole: Run, input: ResearchInput, web: Web | null, effort: Effort): Scout {
  const run = whole.keeping(KEPT_AFTER.research);
  const documents: Document[] = [];
  const stopped = new AbortController();
  // Without a model the topic is the only question. A follow-up or a long brief makes a poor query,
  // and beside approved questions the topic may not leave the machine.
  const isWanted = input.model && !input.followUp && !input.questions && input.topic.length <= MAX_QUERY_LENGTH;
  let work: Promise<void> | undefined;

  async function explore(from: Web): Promise<void> {
    const { hits } = await from.search(run, "scout", input.topic);
    if (stopped.signal.aborted) return;
    await Promise.allSettled(
      hits.slice(0, effort.pages).map(async (hit) => {
        const opened = await from.open(run, hit, { signal: stopped.signal });
        if (opened.ok) documents.push(opened.document);
      }),
    );
  }

  return {
    documents,
    start() {
      // Whatever stops the scout, such as a refused key, stops a researcher too, and is reported from there.
      if (web && isWanted) work ??= explore(web).catch(() => {});
    },
    finished: async () => work,
    async stop() {
      stopped.abort();
      await work;
      documents.length = 0;
    },
  };
}
