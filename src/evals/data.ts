import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { gunzipSync } from "node:zlib";
import { z } from "zod";
import { messageOf, UsageError } from "../errors.ts";
import { packagePath } from "../package.ts";
import { describeIssues } from "../service/validation.ts";
import { decodeText } from "../sources/read/decode.ts";
import { Recipe } from "../workspace/recipe/schema.ts";
import type { Suite } from "./types.ts";

const MAX_FILE_BYTES = 256 * 2 ** 20;

// An id becomes a file's name.
const id = z.string().regex(/^\w[\w.-]{0,99}$/, "Use at most 100 letters, digits, dots, hyphens and underscores.");
const text = z.string().trim().min(1);
const document = z.object({ id, title: z.string().default(""), text: z.string().min(1) });
const status = z.enum(["pass", "fail", "inconclusive"]);

const LINES = {
  corpus: document,
  questions: z
    .object({
      id,
      question: text,
      answers: z.array(z.string()).default([]),
      gold_ids: z.array(id).default([]),
      gold_pages: z.array(z.object({ file: text, page: z.int().min(1) })).default([]),
      answerable: z.boolean().default(true),
    })
    .refine((it) => it.gold_pages.length === 0 || it.answers.length > 0, "A question with gold_pages needs answers."),
  topics: z
    .object({
      id,
      topic: text,
      aspects: z.array(text).default([]),
      points: z.array(z.object({ point: text, vital: z.boolean().default(false) })).default([]),
    })
    .transform((it) => ({ ...it, aspects: it.aspects.length > 0 ? it.aspects : it.points.map(({ point }) => point) }))
    .refine(({ aspects }) => aspects.length > 0, "A topic needs aspects or points."),
  evidence: z
    .object({ id, topic: text, findings: z.array(document).min(2), contradictions: z.array(z.tuple([id, id])) })
    .refine(
      ({ findings, contradictions }) => contradictions.flat().every((side) => findings.some((it) => it.id === side)),
      "A contradiction names a finding that is not there.",
    ),
  claims: z.object({ id, claim: text, source: z.string(), label: z.enum(["supported", "unsupported"]) }),
  situations: z.object({
    id,
    idea: text,
    history: z.array(
      z.discriminatedUnion("kind", [
        z.object({
          kind: z.literal("brief"),
          text,
          hasInterface: z.boolean().default(false),
          openQuestions: z.array(text).default([]),
        }),
        z.object({ kind: z.enum(["idea", "report", "design", "feature"]), text }),
        z.object({ kind: z.enum(["qa", "security"]), verdict: status, finding: text.optional() }),
      ]),
    ),
    next: z.array(text).min(1),
  }),
  tasks: z.object({
    id,
    project: text,
    idea: text,
    hidden: z.record(text, text),
    helpers: z.array(text).default([]),
    tests: z.int().min(1),
    wholeSuite: z.boolean().default(false),
    recipe: Recipe.optional(),
  }),
  faults: z.object({ id, team: text, answer: text }),
};

type Kind = keyof typeof LINES;
export type EvalCase<Name extends Kind> = z.infer<(typeof LINES)[Name]>;
export type Cases = { [Name in Exclude<Kind, "corpus">]: EvalCase<Name>[] };

export interface DataSet {
  name: string;
  corpus: EvalCase<"corpus">[];
  /** A folder of real files, which stands in for `corpus`. */
  files?: string;
  cases: Cases;
}

/** With no path, the built-in set. `files` names a folder to research, in place of the set's own corpus. */
export function loadDataSet(path?: string, files?: string): DataSet {
  const folder = path === undefined ? packagePath("evals") : resolve(path);
  if (!isFolder(folder)) {
    throw new UsageError(`${path} is not a folder. A data set is a folder of files such as questions.jsonl.`);
  }
  const read = <Name extends Kind>(kind: Name): EvalCase<Name>[] => {
    const file = fileOf(folder, kind);
    return file ? (readLines(file, LINES[kind] as z.ZodType<{ id: string }>) as EvalCase<Name>[]) : [];
  };
  const corpus = read("corpus");
  const cases: Cases = {
    questions: read("questions"),
    topics: read("topics"),
    evidence: read("evidence"),
    claims: read("claims"),
    situations: read("situations"),
    tasks: read("tasks").map((task) => withFullPaths(task, dirname(fileOf(folder, "tasks") ?? folder))),
    faults: read("faults"),
  };
  if (Object.values(cases).every(({ length }) => length === 0)) {
    const names = Object.keys(cases).map((kind) => `${kind}.jsonl`);
    throw new UsageError(`${folder} holds no case. It needs one of ${names.join(", ")}.`);
  }
  checkGold(cases.questions, corpus);
  const named = basename(folder) === "dev" ? dirname(folder) : folder;
  return {
    name: path === undefined ? "built-in" : basename(named),
    corpus,
    files: filesOf(folder, files, corpus),
    cases,
  };
}

const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory();

function filesOf(folder: string, named: string | undefined, corpus: EvalCase<"corpus">[]): string | undefined {
  const own = join(folder, "docs");
  if (named === undefined) return corpus.length === 0 && isFolder(own) ? realpathSync(own) : undefined;
  if (!isFolder(named)) throw new UsageError(`The corpus ${named} is not a folder.`);
  const files = realpathSync(named);
  if (join(realpathSync(folder), sep).startsWith(join(files, sep))) {
    throw new UsageError(`The corpus ${named} holds the data set, so the answers could be read. Keep them apart.`);
  }
  return files;
}

/** Public sets keep their cases in `dev/`, and their corpus beside it. */
function fileOf(folder: string, kind: Kind): string | undefined {
  const places = [folder, join(folder, "dev"), ...(basename(folder) === "dev" ? [dirname(folder)] : [])];
  return places.flatMap((place) => [".jsonl", ".jsonl.gz"].map((end) => join(place, kind + end))).find(existsSync);
}

function readLines<Item extends { id: string }>(file: string, schema: z.ZodType<Item>): Item[] {
  const items = new Map<string, Item>();
  const lines = readText(file).split(/\r\n?|\n/);
  for (const [index, line] of lines.entries()) {
    if (line.trim() === "") continue;
    try {
      const item = schema.parse(JSON.parse(line));
      if (items.has(item.id)) throw new Error(`The id ${item.id} is already taken.`);
      items.set(item.id, item);
    } catch (error) {
      const cause = error instanceof z.ZodError ? describeIssues(error) : messageOf(error);
      throw new UsageError(`${file}, line ${index + 1}: ${cause}`);
    }
  }
  return [...items.values()];
}

export function readText(file: string): string {
  try {
    if (statSync(file).size > MAX_FILE_BYTES) throw new Error(`It is larger than ${MAX_FILE_BYTES / 2 ** 20} MB.`);
    const bytes = readFileSync(file);
    return decodeText(file.endsWith(".gz") ? gunzipSync(bytes, { maxOutputLength: MAX_FILE_BYTES }) : bytes);
  } catch (error) {
    throw new UsageError(`Cannot read ${file}: ${messageOf(error)}`);
  }
}

function withFullPaths(task: EvalCase<"tasks">, folder: string): EvalCase<"tasks"> {
  const hidden = Object.entries(task.hidden).map(([place, file]) => [place, resolve(folder, file)]);
  return {
    ...task,
    project: resolve(folder, task.project),
    idea: resolve(folder, task.idea),
    hidden: Object.fromEntries(hidden),
  };
}

function checkGold(questions: EvalCase<"questions">[], corpus: EvalCase<"corpus">[]): void {
  const known = new Set(corpus.map((item) => item.id));
  for (const question of questions) {
    const missing = question.gold_ids.find((gold) => !known.has(gold));
    if (missing) throw new UsageError(`The question ${question.id} names ${missing}, which is not in corpus.jsonl.`);
  }
}

export function namedCases(cases: Cases, ids: string[] | undefined): Cases {
  const known = new Set(Object.values(cases).flatMap((items) => items.map((item) => item.id)));
  const unknown = ids?.find((wanted) => !known.has(wanted));
  if (unknown) throw new UsageError(`The data set has no case named ${unknown}.`);
  const named = Object.entries(cases).map(([kind, items]) => [
    kind,
    items.filter(({ id }) => ids?.includes(id) ?? true),
  ]);
  return Object.fromEntries(named);
}

/** Of the lines that a suite can score, keeps `count`, evenly spaced, so that a sorted file keeps its mix. */
export function casesFor(
  { cases: kind, field }: Pick<Suite, "cases" | "field">,
  cases: Cases,
  count = Infinity,
): Cases {
  const lines: Record<string, unknown>[] = cases[kind];
  const fit = lines.filter((line) => !field || (line[field] as unknown[]).length > 0);
  const length = Math.min(count, fit.length);
  return { ...cases, [kind]: Array.from({ length }, (_, index) => fit[Math.floor((index * fit.length) / length)]) };
}
