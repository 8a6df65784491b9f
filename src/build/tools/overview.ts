import { posix } from "node:path";
import { asData } from "../../agents/guard.ts";
import { paragraphs, plural } from "../../text.ts";
import type { Build } from "../teams/types.ts";
import { maskedFile } from "./masks.ts";

const LIST_CHARACTERS = 8000;
const README_CHARACTERS = 8000;
const OVERVIEW_CHARACTERS = 30_000;
const SOURCE_CHARACTERS = 80_000;
/** A repository with no more files than this is shown whole, as far as it fits. */
const SMALL_REPOSITORY = 60;

const README = /^readme(\.\w+)?$/i;
const INTRODUCTION =
  /^((agents|claude|contributing)\.md|package\.json|pyproject\.toml|go\.mod|cargo\.toml|gemfile|makefile)$/i;
const GENERATED = /(\.lock|-lock\.\w+|(^|\/)go\.sum|\.min\.\w+|\.map)$/;
const PRIVATE = /(^|\/)\.(env(?!\.(example|sample|template)$)[^/]*|npmrc|netrc|pypirc)$|\.(pem|key)$/;

type Reader = Pick<Build, "workspace" | "runner">;

export const isGenerated = (path: string) => GENERATED.test(path);

/** For an agent that writes no code: the layout, the README, the manifests, and a small repository's files. */
export function repositoryOverview(build: Reader): Promise<string> {
  return show(build, OVERVIEW_CHARACTERS, [], []);
}

/** The same with more room, and the `wanted` files first, so that an agent needs no round trip to read them. */
export function repositorySources(build: Reader, wanted: string[], leftOut: string[] = []): Promise<string> {
  return show(build, SOURCE_CHARACTERS, wanted, leftOut);
}

/** The layout, and of `paths` as many as fit. */
export function filesInOrder(build: Reader, paths: string[], characters: number): Promise<string> {
  return show(build, characters, paths, [], true);
}

/** At most `characters`, and never more than about a quarter of the model's window. */
export function roomFor({ runner }: Reader, characters: number): number {
  return Math.min(characters, runner.inputLimit);
}

async function show(
  build: Reader,
  characters: number,
  wanted: string[],
  leftOut: string[],
  onlyThose = false,
): Promise<string> {
  const { files } = build.workspace;
  const all = await files.list();
  if (all.length === 0) return "The repository is empty.";

  const showable = new Set(all.filter((path) => !isGenerated(path) && !PRIVATE.test(path)));
  for (const path of leftOut) showable.delete(path);
  const introduction = all.filter((path) => README.test(path) || INTRODUCTION.test(path));
  const paths = new Set(
    onlyThose ? wanted : [...wanted, ...introduction, ...(all.length <= SMALL_REPOSITORY ? all : [])],
  );

  const shown = [asData("file list", layoutOf(all))];
  let room = roomFor(build, characters);
  for (const path of paths) {
    const whole = showable.has(path) ? await maskedFile(files, path) : undefined;
    const text = whole && README.test(path) && (onlyThose || !wanted.includes(path)) ? startOf(whole) : whole;
    if (text === undefined || text.length > room) continue;
    room -= text.length;
    shown.push(asData(path, text));
  }
  return paragraphs(
    "The files shown here are current, and whole unless they say so. Do not read them again.",
    ...shown,
  );
}

function startOf(readme: string): string {
  if (readme.length <= README_CHARACTERS) return readme;
  return `${readme.slice(0, readme.lastIndexOf("\n", README_CHARACTERS) + 1)}[The file goes on.]`;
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
