// The generated inputs. Each size is multiplied by the scale.
import { scratchFolder } from "../shared.ts";
import { generatedArticle, generatedMarkup } from "../world/pages.ts";

export const USUAL = {
  documents: 300,
  pageBytes: 120_000,
  articleLength: 5000,
  tableRows: 2000,
  claims: 50,
  reportWords: 1000,
  uploadBytes: 200_000,
  storedRuns: 1000,
  queuedRuns: 3,
  keys: 10,
  evalQuestions: 3,
  repositoryFiles: 200,
  changedFiles: 3,
  knownIssues: 200,
};
export type Sizes = typeof USUAL;

export const QUERY = "Which contract did the council approve for the harbour?";
const DOCUMENT_LENGTH = 3000;

export const upTo = (count: number): number[] => [...Array(count).keys()];

export const article = (place: string, length = DOCUMENT_LENGTH): string =>
  generatedArticle(place, length).join("\n\n");

export function documentFolder({ documents }: Sizes): string {
  return scratchFolder(Object.fromEntries(upTo(documents).map((n) => [`${n}.md`, article(`town${n}`)])));
}

/** A page and a table to read, and a report to verify. */
export function fileFolder({ claims, articleLength, pageBytes, tableRows }: Sizes): string {
  const source = generatedArticle("Lomawick", claims * 300);
  const cited = source.slice(0, claims).map((paragraph) => `${paragraph.split(". ")[0]} [1].`);
  const rows = upTo(tableRows).map((n) => `town${n},${1900 + (n % 120)},${n * 7}`);
  return scratchFolder({
    "page.html": generatedMarkup("Lomawick", generatedArticle("Lomawick", articleLength), pageBytes),
    "table.csv": ["town,year,visitors", ...rows].join("\n"),
    "source.txt": source.join("\n\n"),
    "report.md": `# Lomawick\n\n${cited.join("\n\n")}\n\n## Sources\n\n[1] source.txt\n`,
  });
}

/** A data set for `eval`, with ten documents for each question. */
export function dataSetFolder({ evalQuestions }: Sizes): string {
  const lines = (items: object[]) => items.map((item) => JSON.stringify(item)).join("\n");
  const corpus = upTo(evalQuestions * 10).map((n) => ({ id: `town${n}`, text: article(`town${n}`) }));
  const questions = corpus.slice(0, evalQuestions).map(({ id }) => {
    return { id, question: `What did the council approve in ${id}?`, answers: [id], gold_ids: [id] };
  });
  return scratchFolder({ "corpus.jsonl": lines(corpus), "questions.jsonl": lines(questions) });
}
