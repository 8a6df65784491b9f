/** The words that code, not a model, puts in a report. `{name}` stands for a value. */
export const ENGLISH_LABELS = {
  disagreements: "Where the sources disagree",
  gaps: "What was not found",
  sources: "Sources",
  method: "About this report",
  page: "p. {pages}",
  retracted: "Retracted",
  unchecked: "unchecked",
  singleSource: "Rests on a single source.",
  oneSource: "Everything here rests on a single source.",
  noGaps: "The sources had something to say on every question that was asked.",
  extracts: "These are the passages that match best, word for word. No model wrote or summarised them.",
  "no-model": "For a written report, add a model: {command}",
  unusable: "The model gave nothing usable.",
  budget: "The budget ran out before a report could be written.",
  "no-answer": "No passage was found to answer the question; these come closest.",
  cutShort: "The run reached a cap on its budget, so this report covers less than was planned.",
  researched: "Researched on {date}.",
  checks:
    "Statements checked against the text they cite: {supported} supported, {unchecked} unchecked, {removed} removed.",
  files: "Files: {found} found, {read} read, {cited} cited.",
  skipped: "Files left out because of their format: {count}.",
  unreadable: "Could not read {name}: {reason}",
  scanned: "Scanned pages that could not be read in {name}: {pages}",
  pages: "Web pages: {read} read, {cited} cited, {missed} could not be opened.",
};

export type Labels = typeof ENGLISH_LABELS;

export function fill(label: string, values: Record<string, string | number>): string {
  return label.replace(/\{(\w+)\}/g, (whole, name: string) => String(values[name] ?? whole));
}
