// How much of each page's article `conductor read` keeps, and how little else.
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { conductor, mean, parseLines, readData, scratch } from "./shared.ts";

async function readPages<Labels>(set: string): Promise<(Labels & { found: string })[]> {
  const pages = parseLines<Labels & { file: string }>(readData(`${set}/dev/pages.jsonl`));
  const files = pages.map(({ file }) => {
    const path = join(scratch, basename(file, ".gz"));
    writeFileSync(path, readData(`${set}/dev/${file}`));
    return path;
  });
  const { stdout, seconds } = await conductor(["read", "--json", ...files]);
  console.log(`${set}: ${pages.length} pages in ${seconds.toFixed(2)} s`);
  const results = parseLines<{ text?: string }>(stdout);
  return pages.map((page, index) => ({ ...page, found: results[index]?.text ?? "" }));
}

function shinglesOf(text: string): Map<string, number> {
  const words = text.match(/[\p{L}\p{N}_]+/gu) ?? [];
  const counts = new Map<string, number>();
  for (let start = 0; start < Math.max(1, words.length - 3); start++) {
    const shingle = words.slice(start, start + 4).join(" ");
    counts.set(shingle, (counts.get(shingle) ?? 0) + 1);
  }
  return counts;
}

/** The share of the first text's four-word shingles that the second holds. */
function shareIn(first: string, second: string): number {
  const [ours, theirs] = [[...shinglesOf(first)], shinglesOf(second)];
  return (
    mean(ours.map(([shingle, count]) => Math.min(count, theirs.get(shingle) ?? 0))) /
    mean(ours.map(([, count]) => count))
  );
}

const articles = await readPages<{ text: string }>("pages-zyte");
const precision = mean(articles.map(({ found, text }) => shareIn(found, text)));
const recall = mean(articles.map(({ found, text }) => shareIn(text, found)));
const f1 = (2 * precision * recall) / (precision + recall);
console.log(`  F1 ${f1.toFixed(3)}, precision ${precision.toFixed(3)}, recall ${recall.toFixed(3)}`);

const encoded = await readPages<Record<"must_contain" | "must_not_contain", string[]>>("pages-trafilatura");
const spaced = (text: string): string => text.replace(/\s+/g, " ").trim();
for (const label of ["must_contain", "must_not_contain"] as const) {
  const kept = encoded.flatMap((page) => page[label].map((snippet) => spaced(page.found).includes(spaced(snippet))));
  console.log(`  ${label}: ${kept.filter(Boolean).length} of ${kept.length} kept`);
}
