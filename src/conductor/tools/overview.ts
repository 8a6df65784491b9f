import { paragraphs } from "../../text.ts";
import { FileRefusal, type Workspace } from "../../workspace/types.ts";
import { asData } from "../render.ts";
import type { Build } from "../teams/types.ts";

const LIST_CHARACTERS = 8000;
const INTRODUCTION_CHARACTERS = 12_000;
const SOURCE_CHARACTERS = 80_000;
/** A repository with no more files than this is shown whole, as far as it fits. */
const SMALL_REPOSITORY = 60;

const INTRODUCTION =
  /^(readme(\.\w+)?|(agents|claude|contributing)\.md|package\.json|pyproject\.toml|go\.mod|cargo\.toml|gemfile|makefile)$/i;
const GENERATED = /(\.lock|-lock\.\w+|(^|\/)go\.sum|\.min\.\w+|\.map)$/;
const PRIVATE = /(^|\/)\.(env(?!\.(example|sample|template)$)[^/]*|npmrc|netrc|pypirc)$|\.(pem|key)$/;

type Reader = Pick<Build, "workspace" | "models">;

export const isGenerated = (path: string) => GENERATED.test(path);

/** The file list, the README and the manifests, of bounded size. */
export function repositoryOverview(build: Reader): Promise<string> {
  return show(build, INTRODUCTION_CHARACTERS, (all) => all.filter((path) => INTRODUCTION.test(path)));
}

/** The overview and the `wanted` files, so that an agent can start work without a round trip to read them. */
export function repositorySources(build: Reader, wanted: string[], leftOut: string[] = []): Promise<string> {
  const isLeftOut = new Set(leftOut);
  return show(build, SOURCE_CHARACTERS, (all) => {
    const introduction = all.filter((path) => INTRODUCTION.test(path));
    const paths = [...wanted, ...introduction, ...(all.length <= SMALL_REPOSITORY ? all : [])];
    return paths.filter((path) => !isLeftOut.has(path));
  });
}

/** At most `characters`, and never more than about a quarter of the model's window. */
export function roomFor({ models }: Reader, characters: number): number {
  return Math.min(characters, models.inputLimit);
}

async function show(build: Reader, characters: number, choose: (all: string[]) => string[]): Promise<string> {
  const all = await build.workspace.files.list();
  if (all.length === 0) return "The repository is empty.";

  const exists = new Set(all);
  const shown = [asData("file list", fileList(all))];
  let room = roomFor(build, characters);
  for (const path of new Set(choose(all))) {
    if (!exists.has(path) || isGenerated(path) || PRIVATE.test(path)) continue;
    const text = await textOf(build.workspace, path);
    if (text === undefined || text.length > room) continue;
    room -= text.length;
    shown.push(asData(path, text));
  }
  return paragraphs("The files shown here are whole and current. Read only those that are not.", ...shown);
}

/** A long list keeps the paths nearest the root, which say most about the layout. */
function fileList(all: string[]): string {
  const depth = (path: string) => path.split("/").length;
  const kept: string[] = [];
  let room = LIST_CHARACTERS;
  for (const path of all.toSorted((a, b) => depth(a) - depth(b))) {
    room -= path.length + 1;
    if (room < 0) break;
    kept.push(path);
  }
  const more = kept.length < all.length ? [`[and ${all.length - kept.length} more: use Glob]`] : [];
  return [...kept.sort(), ...more].join("\n");
}

/** Undefined for a binary file, or a link that leaves the worktree. */
async function textOf({ files }: Workspace, path: string): Promise<string | undefined> {
  try {
    return await files.read(path);
  } catch (error) {
    if (error instanceof FileRefusal) return undefined;
    throw error;
  }
}
