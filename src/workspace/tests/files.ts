// Which files are tests. A name such as `ab-test.js` or `ab_test.py` is a test to one runner and source to the others.
import ignore from "ignore";
import { wordList } from "../../text.ts";
import type { TestFormat } from "../recipe/schema.ts";
import type { TestCase, Workspace } from "../types.ts";

const scripts = (...names: string[]) =>
  names.flatMap((name) => wordList("js jsx cjs mjs ts tsx cts mts").map((extension) => `${name}.${extension}`));

/** Names that are given to nothing but tests, by the runner that looks for them. */
const SUITE_NAMES: Partial<Record<TestFormat, string[]>> = {
  node: ["*.test.js", "*.test.cjs", "*.test.mjs"],
  vitest: scripts("*.test", "*.spec"),
  jest: scripts("*.test", "*.spec"),
  pytest: ["test_*.py"],
  go: ["*_test.go"],
  rails: ["**/test/**/*_test.rb"],
  rspec: ["*_spec.rb"],
};
const ALL_SUITE_NAMES = Object.values(SUITE_NAMES).flat();

/** What tests are made of besides: helpers, fixtures and snapshots. `spec/` also holds specifications, so not all of it. */
const SUPPORT = wordList(`
  test/ tests/ e2e/ __tests__/ __snapshots__/ __mocks__/ testdata/ conftest.py **/spec/**/*.rb **/spec/fixtures/
  **/spec/helpers/ **/spec/support/ **/spec/cassettes/ *.test.*.snapshot`);

const NODE_NAMES = ["*-test", "*_test", "test-*", "test"].flatMap((name) => [`${name}.js`, `${name}.[cm]js`]);
const PYTHON_NAMES = ["*_test.py", "tests.py"];
/** JUnit XML and TAP can come from any runner. */
const ANY_RUNNER_NAMES = [
  ...NODE_NAMES,
  ...PYTHON_NAMES,
  ...scripts("*_test", "/spec/**/*"),
  ...wordList("*_test.rb *_test.exs *_test.dart *_test.c *_test.cc *_test.cpp *_test.sh *.bats"),
  ...wordList("*Test.java *Test.kt *Test.php *Tests.cs"),
];

/** Names that are tests only where this runner is in use. */
const RUNNER_NAMES: Partial<Record<TestFormat, string[]>> = {
  node: NODE_NAMES,
  jest: scripts("test", "spec"),
  pytest: PYTHON_NAMES,
  rails: ["*_test.rb"],
  cargo: ["tests.rs", "*_test.rs"],
  junit: ANY_RUNNER_NAMES,
  tap: ANY_RUNNER_NAMES,
};

export type PathTest = (path: string) => boolean;

/** `patterns` are as in .gitignore. */
export function pathMatcher(patterns: string[]): PathTest {
  const compiled = ignore({ allowRelativePaths: true, ignorecase: false }).add(patterns);
  return (path) => compiled.ignores(path);
}

/** Tells a project's tests and their support from its source. `reported` is what its runner ran. */
export function testFileMatcher(formats: TestFormat[], reported: TestCase[] = []): PathTest {
  const ownNames = formats.flatMap((format) => RUNNER_NAMES[format] ?? []);
  const isNamedAsTest = pathMatcher([...ALL_SUITE_NAMES, ...SUPPORT, ...ownNames]);
  // A runner also reports source files that hold tests, such as doctests, and those must stay open to the engineer.
  const ran = new Set(reported.flatMap(({ file }) => (file && /test|spec/i.test(file) ? [file] : [])));
  return (path) => ran.has(path) || isNamedAsTest(path);
}

/** For when the runner is not known, or is in doubt. */
export const looksLikeTest: PathTest = testFileMatcher(["junit"]);

/** Names that some runner looks for. Mocha and Cargo take whatever lies directly in the test folder. */
const isNamedAsSuite = pathMatcher([
  ...ALL_SUITE_NAMES,
  ...ANY_RUNNER_NAMES.filter((name) => !name.startsWith("/spec/")),
  ...scripts("**/test/*", "**/__tests__/*", "*.cy", "*.e2e-spec"),
  ...wordList("**/tests/*.rs *Tests.java *IT.java *Tests.kt *Spec.groovy"),
]);
const isOthersOrData = pathMatcher(wordList("fixtures/ testdata/ vendor/ node_modules/ *.d.ts **/config/**/test.*"));

/** pytest credits an inherited test to the file that defines it. Only its class's dotted name tells where it ran. */
function inheritingModule({ id }: TestCase): string[] {
  const module = /\.py > ([\w.]+?)\.[A-Z][\w.]* > /.exec(id)?.[1];
  return module ? [`${module.replaceAll(".", "/")}.py`] : [];
}

/** The repository's test files that have no result among `tests`. */
export async function uncountedTestFiles(workspace: Workspace, tests: TestCase[]): Promise<string[]> {
  const paths = (await workspace.listAt(workspace.tree)).filter(
    (path) => isNamedAsSuite(path) && !isOthersOrData(path),
  );
  const named = [...new Set(tests.flatMap((test) => [test.file ?? [], inheritingModule(test)].flat()))];
  const rest = paths.filter((path) => !named.some((file) => `/${path}`.endsWith(`/${file}`)));
  const texts = await workspace.readAllAt(workspace.tree, rest);
  // Some runners name no file. A file then counts when it is named in an id, or holds a reported test's name.
  const ids = tests.filter(({ file }) => !file).map(({ id }) => id.split(" > "));
  const titles = [...new Set(ids.map((names) => names.at(-1) ?? ""))].filter((title) => title.includes(" "));
  const words = new Set(ids.flat().flatMap((name) => name.match(/\w+/g) ?? []));
  return rest.filter((path) => {
    const text = texts.get(path) ?? "";
    const declared = [...text.matchAll(/\b(?:func|class|def|fn|void|fun) (\w+)/g)].map(([, name = ""]) => name);
    const isInId = ids.some((names) => names.some((name) => `/${path}`.endsWith(`/${name}`)));
    const holdsTest = declared.some((name) => /test|example|fuzz|spec/i.test(name) && words.has(name));
    // Go's helpers and printed examples must be in files named as tests.
    const isIdle = path.endsWith(".go") ? !/^func (Test|Fuzz)(?!Main\b)|\/\/ Output:/m.test(text) : text.trim() === "";
    return !isIdle && !isInId && !holdsTest && !titles.some((title) => text.includes(title));
  });
}
