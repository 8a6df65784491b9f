// The share of multi-hop questions whose gold passages a report cites, all of them. It uses the configured model.
// Arguments: the folder of public evaluation data, the number of questions (20), and how many to skip (0).
import { basename, join } from "node:path";
import { openService } from "../../src/service.ts";
import { loadSettings } from "../../src/settings.ts";
import { type CorpusItem, mean, parseLines, readData, scratch, writeCorpus } from "../sources/shared.ts";

const CORPUS = "corpus-multihop-wiki";
const [count = 20, skip = 0] = process.argv.slice(3).map(Number);

const folder = writeCorpus(CORPUS, parseLines<CorpusItem>(readData(`${CORPUS}/corpus.jsonl.gz`)));
const all = parseLines<{ question: string; answers: string[]; gold_ids: string[] }>(
  readData(`${CORPUS}/dev/questions.jsonl`),
);
// The file is sorted by origin and number of hops, so an even stride keeps its mix.
const questions = Array.from(
  { length: count },
  (_, index) => all[Math.floor((index * all.length) / count) + skip] ?? [],
).flat();

const service = await openService({ settings: () => ({ ...loadSettings(), CONDUCTOR_HOME: join(scratch, "home") }) });
const results = await Promise.all(
  questions.map(async ({ question, answers, gold_ids }) => {
    const { id } = await service.research({ topic: question, docs: [folder], budget: { seconds: 3600 } });
    await service.work(id);
    const run = await service.get(id);
    const cited = run.sources.map(({ url }) => basename(url, ".md"));
    const missing = gold_ids.filter((gold) => !cited.includes(gold));
    const tokens = run.usage.input_tokens + run.usage.output_tokens;
    const answer = run.final_report?.split("\n\n").slice(1, 3).join(" ") ?? run.error_message;
    console.error(`${question}\n  gold: ${answers[0]}; missing: ${missing.join(" ") || "none"}\n  ${answer}`);
    return { complete: Number(missing.length === 0), cited: cited.length, tokens };
  }),
);
await service.close();

const average = (name: keyof (typeof results)[number]): number => mean(results.map((result) => result[name]));
console.log(`All gold passages cited for ${(100 * average("complete")).toFixed(0)}% of ${results.length} questions.`);
console.log(`On average, ${average("cited").toFixed(1)} sources cited and ${average("tokens").toFixed(0)} tokens.`);
