// Time and peak memory of `conductor search` with no index, with one, and after one file has changed.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { CORPORA, type CorpusItem, conductor, parseLines, readData, writeCorpus } from "./shared.ts";

const QUERY = "Which university did the director of the first American film about the war attend?";
const items = CORPORA.flatMap((corpus) => parseLines<CorpusItem>(readData(`${corpus}/corpus.jsonl.gz`)));

for (const count of [3000, 30_000]) {
  // The corpora are smaller than this, so each document joins two of their texts, in a pairing of its own.
  const documents = Array.from({ length: count }, (_, index) => {
    const [first, second] = [index, index * 7 + Math.floor(index / items.length)].map((at) => items[at % items.length]);
    return { id: String(index), title: `${first?.title} ${index}`, text: `${first?.text}\n\n${second?.text}` };
  });
  const folder = writeCorpus(String(count), documents);
  const characters = documents.reduce((sum, { text }) => sum + text.length, 0);
  console.log(`${count} documents, ${(characters / 1e6).toFixed(0)} MB`);
  for (const stage of ["first search", "later search", "after an edit"]) {
    if (stage === "after an edit") appendFileSync(join(folder, "0.md"), "\nOne more line.\n");
    const { seconds, megabytes } = await conductor(["search", QUERY, "--docs", folder, "--json"]);
    console.log(`  ${stage}: ${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`);
  }
}
