import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { UsageError } from "../../errors.ts";
import { loadSettings, type Settings } from "../../settings.ts";
import { isWebOff, resolveProviders } from "../../sources/web/choice.ts";
import { collect, wholeNumber } from "../options.ts";
import { clipped, note, print, printJson } from "../output.ts";

const MOST_RESULTS = 1000;
const PASSAGES_SHOWN = 2;
const PROBLEMS_SHOWN = 10;

interface Options {
  docs?: string[];
  search?: string;
  limit: number;
  json?: boolean;
}

interface Result {
  source: string;
  title: string;
  text: string;
  score: number;
  date?: string;
  page?: number;
  reason?: string;
}

export function addSearchCommand(program: Command): void {
  program
    .command("search")
    .description("search your documents or the web, with no model")
    .argument("<query>", "words or a question, in quotes")
    .option("--docs <path>", "a file or folder to search; repeatable", collect)
    .option("--search <list>", "search providers, such as web or arxiv,openalex")
    .option("--limit <count>", "the most results to print", wholeNumber(1, MOST_RESULTS), 10)
    .option("--json", "print the results as a JSON array (the default when output is not a terminal)")
    .action(search);
}

async function search(query: string, options: Options): Promise<void> {
  const { docs, limit } = options;
  if (!query.trim()) throw new UsageError("The query is empty.");
  const settings = loadSettings();
  const lists: Result[][] = [];
  if (docs) lists.push(await searchDocuments(query, docs, limit, settings));
  const alsoWeb = options.search !== undefined && !isWebOff(settings, options.search);
  if (!docs || alsoWeb) lists.push(await searchWeb(query, options, settings));
  const results = merge(lists).slice(0, limit);

  if (options.json || !process.stdout.isTTY) printJson(results);
  else if (results.length === 0) note("Nothing matches.");
  else print(results.map(describe).join("\n\n"));
}

async function searchDocuments(query: string, paths: string[], limit: number, settings: Settings): Promise<Result[]> {
  const { openLibrary } = await import("../../sources/local/library.ts");
  const library = await openLibrary({ paths }, settings);
  const hits = library.search(query, limit, { widen: true });
  library.close();

  const { found, read, unreadable, scanned } = library.summary;
  const problems = [
    ...unreadable.map(({ url, reason }) => `Cannot read ${placeOf(url)}: ${reason}`),
    ...scanned.map(({ url, pages }) => `${placeOf(url)}: scanned pages not read: ${pages.join(", ")}`),
  ];
  for (const problem of problems.slice(0, PROBLEMS_SHOWN)) note(problem);
  if (problems.length > PROBLEMS_SHOWN) note(`…and ${problems.length - PROBLEMS_SHOWN} more.`);
  note(found > 0 ? `Searched ${read} of ${found} files.` : "Found no documents to search.");

  return hits.map(({ source, score, passages }) => {
    const text = passages.slice(0, PASSAGES_SHOWN).map((passage) => passage.text);
    const { url, title, date } = source;
    return { source: url, title, text: text.join("\n\n"), score, date, page: passages[0]?.page };
  });
}

async function searchWeb(query: string, options: Options, settings: Settings): Promise<Result[]> {
  const { openDirectWeb } = await import("../../sources/web/web.ts");
  const web = openDirectWeb({ providers: resolveProviders(settings, options.search) }, settings);
  const { hits, failures } = await web.search(query);
  for (const { reason } of failures) note(reason);
  if (hits.length === 0 && failures.length > 0) process.exitCode = 1;
  return hits.map(({ url, title, snippet, score, date, reason }) => {
    return { source: url, title, text: snippet, score, date, reason };
  });
}

/** Local and web scores are on different scales, so two lists are merged by rank. */
function merge(lists: Result[][]): Result[] {
  if (lists.length === 1) return lists.flat();
  return lists
    .flatMap((list) => list.map((result, rank) => ({ ...result, score: 1 / (rank + 1) })))
    .sort((a, b) => b.score - a.score);
}

const placeOf = (url: string): string => (url.startsWith("file:") ? fileURLToPath(url) : url);

function describe({ source, title, text, date, page, reason }: Result, index: number): string {
  const details = [placeOf(source), page && `page ${page}`, date, reason].filter(Boolean).join(" · ");
  return `${index + 1}. ${title}\n   ${details}\n   ${clipped(text, 400)}`;
}
