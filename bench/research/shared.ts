import { join } from "node:path";
import type { RunView } from "../../src/service/view.ts";
import { openService } from "../../src/service.ts";
import { loadSettings } from "../../src/settings.ts";
import { type CorpusItem, parseLines, readData, scratch, writeCorpus } from "../sources/shared.ts";

/** Researches all the topics at once in one of the public corpora, with the configured model. */
export async function researchCorpus(corpus: string, topics: string[]): Promise<RunView[]> {
  const docs = [writeCorpus(corpus, parseLines<CorpusItem>(readData(`${corpus}/corpus.jsonl.gz`)))];
  const service = await openService({ settings: () => ({ ...loadSettings(), CONDUCTOR_HOME: join(scratch, "home") }) });
  try {
    return await Promise.all(
      topics.map(async (topic) => {
        const { id } = await service.research({ topic, docs, budget: { seconds: 3600 } });
        await service.work(id);
        return service.get(id);
      }),
    );
  } finally {
    await service.close();
  }
}
