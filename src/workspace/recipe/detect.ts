import { parseEnv } from "node:util";
import { FileRefusal, type Files } from "../types.ts";
import { detectNode } from "./node.ts";
import { detectPython } from "./python.ts";
import { Recipe } from "./schema.ts";
import { detectGo, detectMake, detectRuby, detectRust, type Project } from "./stacks.ts";

const SAMPLE_FILES = [".env.example", ".env.sample", ".env.template", ".env.dist"];
/** Conductor sets these itself. */
const PROVIDED = /^(PORT|HOST|PATH|HOME|NODE_ENV|RAILS_ENV|DATABASE_URL|REDIS_URL|APP_URL|PG[A-Z]+)$/;

/** Proposes a recipe for a stack that it knows, from the repository's files alone. It runs nothing of theirs. */
export async function detectRecipe(files: Pick<Files, "list" | "read">): Promise<Recipe | undefined> {
  const paths = await files.list();
  const known = new Set(paths);
  const read = async (path: string) => {
    const text = await files.read(path).catch((error: unknown) => {
      if (error instanceof FileRefusal) return "";
      throw error;
    });
    return text.replace(/^\uFEFF/, "");
  };
  const project: Project = { paths, has: (path) => known.has(path), read };

  // Many projects have a package.json only for their assets, so Node leads only when that file has tests.
  const node = await detectNode(project);
  const others = [detectRuby, detectGo, detectRust, detectPython];
  const found = await Promise.all(others.map((detect) => detect(project)));
  const other = found.find(Boolean);
  const proposal = node?.hasTests && !project.has("bin/rails") ? node : (other ?? node ?? (await detectMake(project)));
  if (!proposal) return undefined;
  const recipe = Recipe.parse(proposal);
  const sample = await read(SAMPLE_FILES.find(project.has) ?? ".env.example");
  return { ...recipe, env: { ...testValues(sample, recipe), ...recipe.env } };
}

/** The sample file names the variables. Secrets and database addresses get values of our own. */
function testValues(sample: string, { databases }: Recipe): Record<string, string> {
  const variables = Object.entries(parseEnv(sample) as Record<string, string>);
  const values = variables
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name) && !PROVIDED.test(name))
    .map(([name, value]) => {
      if (/^postgres(ql)?:/.test(value) && databases.includes("postgres")) return [name, "$DATABASE_URL"];
      if (value.startsWith("redis:") && databases.includes("redis")) return [name, "$REDIS_URL"];
      return [name, /SECRET|KEY|TOKEN|PASSWORD/.test(name) ? "test-value-that-is-no-real-secret" : value];
    });
  return Object.fromEntries(values.filter(([, value]) => value));
}
