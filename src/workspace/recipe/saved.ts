import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { hashOf } from "../../engine/store/hash.ts";
import { messageOf, UsageError } from "../../errors.ts";
import type { Settings } from "../../settings.ts";
import { Recipe } from "./schema.ts";

/** In the data folder, where neither an agent nor a commit can change what the user approved. */
function recipeFile(repo: string, settings: Settings): string {
  const hash = hashOf(repo).slice(0, 12);
  return join(settings.CONDUCTOR_HOME, "recipes", `${basename(repo).slice(0, 40)}-${hash}.json`);
}

export async function loadRecipe(repo: string, settings: Settings): Promise<Recipe | undefined> {
  const file = recipeFile(repo, settings);
  if (!existsSync(file)) return undefined;
  const { decodeBuffer } = await import("encoding-sniffer");
  try {
    return Recipe.parse(JSON.parse(decodeBuffer(await readFile(file), { defaultEncoding: "utf-8" })));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new UsageError(`Cannot use the recipe in ${file}. Mend or delete it.\n${cause}`);
  }
}

/** Returns the file's path, for a user who wants to edit it. */
export async function saveRecipe(repo: string, recipe: Recipe, settings: Settings): Promise<string> {
  const file = recipeFile(repo, settings);
  const draft = `${file}.${randomUUID()}`;
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(draft, `${JSON.stringify(recipe, null, 2)}\n`);
  await rename(draft, file);
  return file;
}
