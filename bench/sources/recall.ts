// Recall@5 of local search, with each corpus saved as a folder of Markdown files.
import { basename, join } from "node:path";
import { openLibrary } from "../../src/sources/local/library.ts";
import { CORPORA, type CorpusItem, mean, parseLines, readData, scratch, writeCorpus } from "./shared.ts";

for (const corpus of CORPORA) {
  const folder = writeCorpus(corpus, parseLines<CorpusItem>(readData(`${corpus}/corpus.jsonl.gz`)));
  const library = await openLibrary({ paths: [folder] }, { CONDUCTOR_HOME: join(scratch, "home") });
  const questions = parseLines<{ question: string; gold_ids: string[] }>(readData(`${corpus}/dev/questions.jsonl`));
  const recalls = questions.map(({ question, gold_ids }) => {
    const found = library.search(question, 5).map((hit) => basename(hit.source.url, ".md"));
    return gold_ids.filter((id) => found.includes(id)).length / gold_ids.length;
  });
  library.close();
  console.log(`${corpus}: recall@5 ${(100 * mean(recalls)).toFixed(1)} on ${questions.length} questions`);
}
