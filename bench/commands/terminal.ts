// Each command as a whole process, from its start to its exit.
import { join } from "node:path";
import { median, scratchFolder, timeCommand, type Variables } from "../shared.ts";
import { generatedArticle, generatedMarkup } from "../world/pages.ts";

export type Figures = Record<string, { ms: number; megabytes?: number }>;

const USUAL = { documents: 300, pageBytes: 120_000, articleLength: 5000, rows: 2000, claims: 50, words: 1000 };
const DOCUMENT_LENGTH = 3000;
const QUERY = "Which contract did the council approve for the harbour?";

/** Gives the id of a finished report too, for the services to be asked about. */
export async function timeCommands(scale: number, topic: string, settings: Variables) {
  const figures: Figures = {};
  async function time(name: string, args: string[], repeats = 3, changes: Variables = {}): Promise<string> {
    const runs = [];
    for (let count = 0; count < repeats; count++) runs.push(await timeCommand(args, { ...settings, ...changes }));
    figures[name] = { ms: median(runs.map(({ ms }) => ms)), megabytes: median(runs.map((run) => run.megabytes)) };
    return runs[0].stdout;
  }
  const { docs, files } = inputs(scale);

  await time("--help", ["--help"], 11);
  await time("doctor", ["doctor"], 1, { CONDUCTOR_MODEL: "none" });
  await time("research, no model, no index", ["research", QUERY, "--docs", docs, "--model", "none"], 1);
  await time("research, no model, indexed", ["research", QUERY, "--docs", docs, "--model", "none"]);
  await time("search", ["search", QUERY, "--docs", docs]);
  await time("verify", ["verify", join(files, "report.md"), "--model", "none"]);
  await time("read .html", ["read", join(files, "page.html")]);
  await time("read .csv", ["read", join(files, "table.csv")]);

  const words = ["--words", String(USUAL.words * scale), "--max-tokens", "1000000", "--max-cost", "10"];
  // A team of writers would stop at the length that its evidence can fill.
  const alone = { CONDUCTOR_WRITERS: "one" };
  const { id } = JSON.parse(await time("research, instant model", ["research", topic, ...words, "--json"], 1, alone));
  await time("show", ["show", id]);
  await time("watch", ["watch", id]);
  for (const format of ["md", "json", "html", "docx", "pdf"]) {
    await time(`show -o .${format}`, ["show", id, "-o", join(files, `saved.${format}`)]);
  }
  for (const format of ["docx", "pdf"]) await time(`read .${format}`, ["read", join(files, `saved.${format}`)]);
  await time("runs", ["runs"]);
  await time("keys list", ["keys", "list"]);
  await time("prune --dry-run", ["prune", "--older-than", "30d", "--dry-run"]);

  // In a store of its own, since it starts a worker that would take the runs which the API is timed with.
  const apart = { CONDUCTOR_HOME: scratchFolder() };
  const queued = JSON.parse(await time("research --detach", ["research", topic, "--detach", "--json"], 1, apart));
  for (const command of ["cancel", "resume", "delete"]) await time(command, [command, queued.id], 1, apart);
  return { figures, id };
}

function inputs(scale: number): { docs: string; files: string } {
  const numbers = (count: number) => [...Array(count * scale).keys()];
  const documents = numbers(USUAL.documents).map((n) => [
    `${n}.md`,
    generatedArticle(`town${n}`, DOCUMENT_LENGTH).join("\n\n"),
  ]);
  const source = generatedArticle("Lomawick", USUAL.claims * scale * 300);
  const claims = numbers(USUAL.claims).map((n) => `${source[n % source.length].split(". ")[0]} [1].`);
  const page = generatedMarkup(
    "Lomawick",
    generatedArticle("Lomawick", USUAL.articleLength * scale),
    USUAL.pageBytes * scale,
  );
  const files = scratchFolder({
    "page.html": page,
    "table.csv": [
      "town,year,visitors",
      ...numbers(USUAL.rows).map((n) => `town${n},${1900 + (n % 120)},${n * 7}`),
    ].join("\n"),
    "source.txt": source.join("\n\n"),
    "report.md": `# Lomawick\n\n${claims.join("\n\n")}\n\n## Sources\n\n[1] source.txt\n`,
  });
  return { docs: scratchFolder(Object.fromEntries(documents)), files };
}
