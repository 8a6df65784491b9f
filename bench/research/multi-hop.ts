// The share of multi-hop questions whose gold passages a report cites, all of them. It uses the configured model.
// Arguments: the folder of public evaluation data, the number of questions (20), and an offset for another sample (0).
import { basename } from "node:path";
import { mean, parseLines, readData } from "../sources/shared.ts";
import { researchCorpus } from "./shared.ts";

const CORPUS = "corpus-multihop-wiki";
const [count = 20, offset = 0] = process.argv.slice(3).map(Number);

const all = parseLines<{ question: string; answers: string[]; gold_ids: string[] }>(
  readData(`${CORPUS}/dev/questions.jsonl`),
);
// The file is sorted by origin and number of hops, so an even stride keeps its mix.
const positions = Array.from({ length: count }, (_, index) => Math.floor((index * all.length) / count) + offset);
const questions = positions.flatMap((position) => all[position] ?? []);

const runs = await researchCorpus(
  CORPUS,
  questions.map(({ question }) => question),
);
const complete = questions.map(({ question, answers, gold_ids }, index) => {
  const run = runs[index];
  const missing = gold_ids.filter((id) => !run?.sources.some(({ url }) => basename(url, ".md") === id));
  const answer = run?.error_message ?? run?.claims.map(({ text }) => text).join(" ");
  console.error(`${question}\n  gold: ${answers[0]}; not cited: ${missing.join(" ") || "none"}\n  ${answer}`);
  return Number(missing.length === 0);
});

const cited = mean(runs.map(({ sources }) => sources.length));
const tokens = mean(runs.map(({ usage }) => usage.input_tokens + usage.output_tokens));
console.log(`All gold passages cited for ${(100 * mean(complete)).toFixed(0)}% of ${questions.length} questions.`);
console.log(`On average, ${cited.toFixed(1)} sources cited and ${tokens.toFixed(0)} tokens.`);
