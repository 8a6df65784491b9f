// What an agent is shown of a repository before it asks: a map, and the files or parts of files that bear on its task.
import { posix } from "node:path";
import { asData } from "../../agents/guard.ts";
import { termsOf } from "../../sources/terms.ts";
import { paragraphs, plural } from "../../text.ts";
import type { Build } from "../teams/types.ts";
import { bestPieces, fitted, piecesOf, withGaps } from "./excerpts.ts";
import { maskedFile } from "./masks.ts";

const LIST_CHARACTERS = 4000;
const README_CHARACTERS = { overview: 1000, inOrder: 8000 };
const NOTES_CHARACTERS = 6000;
const MATCH_CHARACTERS = 8000;
const SHORT_FILE_CHARACTERS = 6000;
/** A wanted file may take this much, or its share of the room if that is more. */
const FILE_CHARACTERS = 8000;
const MOST_FILES_SEARCHED = 2000;
const LONGEST_FILE_SEARCHED = 500_000;

const README = /^readme(\.\w+)?$/i;
const AGENT_NOTES = /^(agents|claude)\.md$/i;
const GENERATED = /(\.lock|-lock\.\w+|(^|\/)go\.sum|\.min\.\w+|\.map)$/;
const PRIVATE = /(^|\/)\.(env(?!\.(example|sample|template)$)[^/]*|npmrc|netrc|pypirc)$|\.(pem|key)$/;

type Reader = Pick<Build, "workspace" | "runner">;
/** Texts by path. */
type Shown = Map<string, string>;

export interface SourcesRequest {
  wanted: string[];
  /** The words of the job. They choose among the parts of a long file, and find files when no wanted one exists. */
  about: string;
  characters: number;
}

export const isGenerated = (path: string) => GENERATED.test(path);

/** At most `characters`, and never more than about a quarter of the model's window. */
export function roomFor({ runner }: Pick<Reader, "runner">, characters: number): number {
  return Math.min(characters, runner.inputLimit);
}

/** For an agent that has yet to find its way: the map, how the README opens, and a first search for `about`. */
export async function repositoryOverview(build: Reader, about: string): Promise<string> {
  const all = await build.workspace.files.list();
  const found = await search(build, all, about);
  const readmes = all.filter((path) => README.test(path) && !found.has(path));
  return render(all, [...(await startsOf(build, readmes, README_CHARACTERS.overview)), ...found]);
}

/** For an agent that works on known files: the map, the repository's notes for agents, and those files. */
export async function repositorySources(build: Reader, { wanted, about, characters }: SourcesRequest): Promise<string> {
  const all = await build.workspace.files.list();
  const notes = await startsOf(
    build,
    all.filter((path) => AGENT_NOTES.test(path) && !wanted.includes(path)),
    NOTES_CHARACTERS,
  );
  const texts = await readAll(
    build,
    wanted.filter((path) => all.includes(path)),
  );
  const shown = texts.size > 0 ? shortened(texts, about, roomFor(build, characters)) : await search(build, all, about);
  return render(all, new Map([...notes, ...shown]));
}

/** The map, and of `paths` as many as fit whole. */
export async function filesInOrder(build: Reader, paths: string[], characters: number): Promise<string> {
  const shown: Shown = new Map();
  let room = roomFor(build, characters);
  for (const [path, whole] of await readAll(build, paths)) {
    const text = README.test(path) ? startOf(whole, README_CHARACTERS.inOrder) : whole;
    if (text.length > room) continue;
    room -= text.length;
    shown.set(path, text);
  }
  return render(await build.workspace.files.list(), shown);
}

function render(all: string[], shown: Iterable<[string, string]>): string {
  if (all.length === 0) return "The repository is empty.";
  return paragraphs(
    "The files shown here are current, and whole unless they say so. Do not read again what is shown.",
    asData("file list", layoutOf(all)),
    ...[...shown].map(([path, text]) => asData(path, text)),
  );
}

async function readAll({ workspace }: Reader, paths: string[]): Promise<Shown> {
  const texts: Shown = new Map();
  for (const path of new Set(paths)) {
    const text = isGenerated(path) || PRIVATE.test(path) ? undefined : await maskedFile(workspace.files, path);
    if (text !== undefined) texts.set(path, text);
  }
  return texts;
}

async function startsOf(build: Reader, paths: string[], characters: number): Promise<Shown> {
  const texts = [...(await readAll(build, paths))];
  return new Map(texts.map(([path, text]) => [path, startOf(text, roomFor(build, characters))]));
}

function startOf(text: string, characters: number): string {
  if (text.length <= characters) return text;
  return `${text.slice(0, text.lastIndexOf("\n", characters) + 1)}[The file goes on.]`;
}

/** Of a file that is too long: its head with the imports, what matches best, and its end, where additions go. */
function shortened(texts: Shown, about: string, characters: number): Shown {
  const shown: Shown = new Map();
  let room = characters;
  for (const [index, [path, whole]] of [...texts].entries()) {
    const share = Math.min(room, Math.max(FILE_CHARACTERS, room / (texts.size - index) / 2));
    const pieces = piecesOf(path, whole);
    const chosen = fitted([...pieces.slice(0, 1), ...pieces.slice(-1), ...bestPieces(pieces, about)], share).get(path);
    const text = whole.length <= share ? whole : chosen && withGaps(chosen, whole);
    if (text === undefined) continue;
    room -= text.length;
    shown.set(path, text);
  }
  return shown;
}

/** In a very large repository, only the files whose paths share most words with `about` are searched. */
async function search(build: Reader, all: string[], about: string): Promise<Shown> {
  const terms = new Set(termsOf(about));
  const nearest = all
    .map((path) => ({ path, shared: termsOf(path).filter((term) => terms.has(term)).length }))
    .sort((one, other) => other.shared - one.shared)
    .slice(0, MOST_FILES_SEARCHED);
  const texts = await readAll(
    build,
    nearest.map(({ path }) => path),
  );
  const pieces = [...texts].flatMap(([path, text]) =>
    text.length > LONGEST_FILE_SEARCHED ? [] : piecesOf(path, text),
  );
  const best = bestPieces(pieces, about);
  // An agent that is shown part of a short file reads the rest, which costs a turn.
  const nearestFile = best[0]?.heading ?? "";
  const isShort = (texts.get(nearestFile)?.length ?? 0) <= SHORT_FILE_CHARACTERS;
  const whole = isShort ? pieces.filter(({ heading }) => heading === nearestFile) : [];
  const chosen = fitted([...best.slice(0, 1), ...whole, ...best], roomFor(build, MATCH_CHARACTERS));
  return new Map([...chosen].map(([path, own]) => [path, withGaps(own, texts.get(path) ?? "")]));
}

/** Every file. When they are too many, the folders with their sizes, and then the files nearest the root. */
function layoutOf(all: string[]): string {
  if (all.join("\n").length <= LIST_CHARACTERS) return all.join("\n");
  const sizes = new Map<string, number>();
  for (const path of all) {
    for (let folder = posix.dirname(path); folder !== "."; folder = posix.dirname(folder)) {
      sizes.set(folder, (sizes.get(folder) ?? 0) + 1);
    }
  }
  const folders = nearestRoot([...sizes].map(([folder, size]) => `${folder}/ (${plural(size, "file")})`));
  const files = nearestRoot(all);
  return [...[...folders, ...files].sort(), `[and ${all.length - files.length} more files: use Glob]`].join("\n");
}

/** As many as fit half of the list. */
function nearestRoot(paths: string[]): string[] {
  const byDepth = paths.map((path) => ({ path, depth: path.split("/").length })).sort((a, b) => a.depth - b.depth);
  const kept: string[] = [];
  let room = LIST_CHARACTERS / 2;
  for (const { path } of byDepth) {
    room -= path.length + 1;
    if (room < 0) break;
    kept.push(path);
  }
  return kept;
}
