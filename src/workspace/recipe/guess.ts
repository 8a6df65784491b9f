import { z } from "zod";
import type { Workspace } from "../types.ts";
import { Recipe } from "./schema.ts";

/** Anything else in a manifest, such as a dependency or another script, takes judgement. */
const PlainManifest = z.object({
  scripts: z.strictObject({ test: z.string().regex(/^node --test\b[^&|;]*$/) }),
  dependencies: z.strictObject({}).optional(),
  devDependencies: z.strictObject({}).optional(),
  workspaces: z.never().optional(),
});

/** The one recipe that needs no agent: a Node library with nothing to install, tested by Node itself. */
export async function guessRecipe(workspace: Pick<Workspace, "readAt" | "tree">): Promise<Recipe | undefined> {
  const text = await workspace.readAt(workspace.tree, "package.json");
  try {
    PlainManifest.parse(JSON.parse(text?.trim() ?? ""));
  } catch {
    return undefined;
  }
  return Recipe.parse({ test: { command: "npm test", format: "node" } });
}
