import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";

import { parse as parseToml } from "smol-toml";
import { wordList } from "../../text.ts";
import { dependencyMatcher } from "../recipe/dependencies.ts";
import { formatsOf, gateCommands, suitesOf } from "../recipe/parts.ts";
import type { Recipe } from "../recipe/schema.ts";
import type { Workspace } from "../types.ts";
import { pathMatcher } from "./files.ts";

/** These come first on the PATH, so a committed file there could stand in for the runner. */
const PROGRAM_FOLDERS = ["/node_modules/.bin/", "/.venv/"];
/** Files that decide, as a whole, which tests run and how. */
const CONFIGURATION_FILES = [
  ...PROGRAM_FOLDERS,
  ...wordList(`
  .npmrc .yarnrc .yarnrc.yml node.config.json .mocharc* .taprc jest.config.* jest.setup.* vitest.config.*
  vitest.workspace.* vitest.setup.* setupTests.* pytest.ini .pytest.ini pytest.toml tox.ini noxfile.py conftest.py
  /pytest.py /pytest/ sitecustomize.py usercustomize.py go.work /.cargo/config* phpunit.xml* Rakefile /bin/rails
  /bin/rake /bin/rspec .rspec test_helper.rb spec_helper.rb rails_helper.rb`),
];
const LAUNCHER_FILES: Record<string, string[]> = {
  make: ["Makefile", "makefile", "GNUmakefile", "*.mk"],
  just: ["justfile", "Justfile"],
};

type Table = Record<string, unknown>;
const table = (value: unknown): Table => (typeof value === "object" && value !== null ? (value as Table) : {});

/** Files that also list dependencies, which an engineer may change. Only these parts of them are pinned. */
const TEST_PARTS: Record<string, (text: string, command: string) => unknown[]> = {
  "package.json": (text, command) => {
    const manifest = table(JSON.parse(text.trim()));
    const { jest, mocha, ava, tap } = manifest;
    return [jest, mocha, ava, tap, ...scriptsBehind(command, table(manifest.scripts))];
  },
  "pyproject.toml": (text) => {
    const { tool, project } = parseToml(text);
    return [table(tool).pytest, table(tool).tox, table(table(project)["entry-points"]).pytest11];
  },
  "Cargo.toml": (text) => {
    const manifest = parseToml(text);
    const { test, doctest, harness } = table(manifest.lib);
    return [manifest.test, table(manifest.package).autotests, test, doctest, harness];
  },
  "setup.cfg": (text) => text.split(/^(?=\[)/m).filter((section) => section.startsWith("[tool:pytest]")),
};

/** Compiling the patterns costs far more than matching a path. */
const projectFileTests = new WeakMap<Recipe, (path: string) => boolean>();

/** A manifest, a lock file, or a file that configures the tests. */
export function isProjectFile(path: string, recipe: Recipe): boolean {
  let matches = projectFileTests.get(recipe);
  if (!matches) {
    const [isDependencyFile, isPinned] = [dependencyMatcher(recipe), pinnedFiles(recipe)];
    matches = (each) => isDependencyFile(each) || isPinned(each);
    projectFileTests.set(recipe, matches);
  }
  return matches(path);
}

/** The files whose change between two revisions could alter what the test command runs. */
export async function changedTestConfiguration(
  workspace: Pick<Workspace, "changedFiles" | "readAt">,
  recipe: Recipe,
  from: string,
  to: string,
): Promise<string[]> {
  const command = gateCommands(recipe).join("\n");
  const isPinned = pinnedFiles(recipe);

  const changed: string[] = [];
  for (const { path } of await workspace.changedFiles(from, to)) {
    const pick = Object.hasOwn(TEST_PARTS, basename(path)) ? TEST_PARTS[basename(path)] : undefined;
    const partsAt = async (revision: string) => {
      const text = await workspace.readAt(revision, path);
      try {
        return text === undefined ? [] : pick?.(text, command).filter((part) => part !== undefined);
      } catch {
        return text;
      }
    };
    const hasChanged = pick ? !isDeepStrictEqual(await partsAt(from), await partsAt(to)) : isPinned(path);
    if (hasChanged) changed.push(path);
  }
  return changed;
}

function pinnedFiles(recipe: Recipe) {
  const words = gateCommands(recipe).flatMap(wordsOf);
  const gates = [...suitesOf(recipe).map(({ folder, test }) => ({ folder, ...test })), ...recipe.checks];
  const scripts = gates.flatMap(({ folder, command }) =>
    wordsOf(command)
      .filter((word) => /\.(sh|bash)$|^(\.\/)?(bin|scripts?)\/./.test(word))
      .map((path) => join("/", folder, path)),
  );
  return pathMatcher([
    ...CONFIGURATION_FILES,
    ...words.flatMap((word) => (Object.hasOwn(LAUNCHER_FILES, word) ? (LAUNCHER_FILES[word] ?? []) : [])),
    ...scripts,
    ...gates.flatMap(({ folder }) => PROGRAM_FOLDERS.map((programs) => join("/", folder, programs))),
    ...(formatsOf(recipe).includes("vitest") ? ["vite.config.*"] : []),
    ...recipe.testConfigFiles,
  ]);
}

const wordsOf = (command: string): string[] => command.split(/[\s;&|"'()=]+/).filter(Boolean);

/** The package scripts that a command runs, directly or through one another, with their hooks. */
function scriptsBehind(command: string, scripts: Table): [string, unknown][] {
  const names = new Set(["test", ...wordsOf(command)]);
  for (const name of names) {
    for (const script of [`pre${name}`, name, `post${name}`].filter((key) => Object.hasOwn(scripts, key))) {
      names.add(script);
      for (const word of wordsOf(String(scripts[script]))) names.add(word);
    }
  }
  return [...names].filter((name) => Object.hasOwn(scripts, name)).map((name) => [name, scripts[name]]);
}
