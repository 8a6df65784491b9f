// Which files are tests. A name such as `ab-test.js` or `ab_test.py` is a test to one runner and source to the others.
import ignore from "ignore";
import { wordList } from "../../text.ts";
import type { TestFormat } from "../recipe/schema.ts";
import type { TestCase } from "../types.ts";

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

/** The files that this runner is surely meant to run. End-to-end tests often have a command of their own. */
export function suiteFiles(format: TestFormat, paths: string[]): string[] {
  const isElsewhere = pathMatcher(wordList("e2e/ playwright/ cypress/ fixtures/ testdata/ examples/ vendor/"));
  return paths.filter(pathMatcher(SUITE_NAMES[format] ?? ALL_SUITE_NAMES)).filter((path) => !isElsewhere(path));
}
