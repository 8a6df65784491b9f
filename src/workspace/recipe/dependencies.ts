import ignore from "ignore";
import { wordList } from "../../text.ts";
import type { Recipe } from "./schema.ts";

const DEPENDENCY_FILES = wordList(`
  package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml pnpm-workspace.yaml yarn.lock bun.lock bun.lockb
  deno.json deno.lock *.prisma pyproject.toml setup.py setup.cfg *requirements*.txt **/requirements/*.txt Pipfile*
  uv.lock poetry.lock go.mod go.sum go.work Gemfile Gemfile.lock *.gemspec Cargo.toml Cargo.lock pom.xml *.gradle
  *.gradle.kts composer.json composer.lock mix.exs mix.lock *.csproj`);

/** Whether a file is a manifest or a lock file, whose change calls for a new set-up. */
export function dependencyMatcher(recipe: Recipe): (path: string) => boolean {
  const files = ignore({ allowRelativePaths: true }).add([...DEPENDENCY_FILES, ...recipe.dependencyFiles]);
  return (path) => files.ignores(path);
}
