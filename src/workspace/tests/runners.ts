import type { TestFormat } from "../recipe/schema.ts";
import { plainGoOutput, readCargoOutput, readGoOutput, readMinitestOutput, readTapOutput } from "./printed.ts";
import { type ReportedTest, readJestReport, readJunitReport, readNodeReport, readRspecReport } from "./reports.ts";

/** How to make a test runner tell each result, and how to read what it tells. */
export interface TestRunner {
  /** Added to the end of the test command. */
  flags?: string;
  /** Shell assignments. They reach the runner through a script or a Makefile too, and add to the recipe's values. */
  exports?: string;
  source: "report" | "output";
  read(text: string): ReportedTest[];
  /** Makes the output fit for people. */
  plain?(output: string): string;
  /** What a runner prints when it fails only because it found no tests. */
  empty?: RegExp;
}

export const RUNNERS: Record<TestFormat, TestRunner> = {
  node: {
    exports: 'NODE_OPTIONS="$NODE_OPTIONS --test-reporter=$CONDUCTOR_NODE_REPORTER"',
    source: "report",
    read: readNodeReport,
    empty: /^Could not find '/m,
  },
  vitest: {
    flags: '--reporter=default --reporter=json --outputFile.json="$CONDUCTOR_REPORT"',
    source: "report",
    read: readJestReport,
    empty: /No test files found/,
  },
  jest: {
    flags: '--json --outputFile="$CONDUCTOR_REPORT"',
    source: "report",
    read: readJestReport,
    empty: /No tests found/,
  },
  pytest: {
    exports: `PYTEST_ADDOPTS="$PYTEST_ADDOPTS --junitxml='$CONDUCTOR_REPORT' -o junit_family=xunit1 --continue-on-collection-errors --maxfail=0"`,
    source: "report",
    read: readJunitReport,
    empty: /no tests ran/,
  },
  go: {
    exports: 'GOFLAGS="$GOFLAGS -json -count=1"',
    source: "output",
    read: readGoOutput,
    plain: plainGoOutput,
    empty: /matched no packages/,
  },
  // VIM is the one switch by which the minitest-reporters gem leaves Minitest's own output alone.
  rails: {
    flags: "-v",
    exports: "PARALLEL_WORKERS=1 RAILS_ENV=test VIM=1",
    source: "output",
    read: readMinitestOutput,
  },
  rspec: {
    flags: '--format progress --format json --out "$CONDUCTOR_REPORT"',
    source: "report",
    read: readRspecReport,
  },
  cargo: { source: "output", read: readCargoOutput },
  junit: { source: "report", read: readJunitReport },
  tap: { source: "output", read: readTapOutput },
};

/** The recipe's test command, made to report each test. */
export function instrument(command: string, { flags, exports }: TestRunner): string {
  const last = command.split(/&&|;/).at(-1) ?? "";
  // npm keeps flags for itself unless they follow `--`, and Rake takes them as a variable.
  const separator = /^\s*(\w+=\S* )*npm /.test(last) && !/ --( |$)/.test(last) ? " --" : "";
  const suffix = /\brake\b/.test(last) ? ` TESTOPTS=${flags}` : `${separator} ${flags}`;
  return `${exports ? `export ${exports}\n` : ""}${command}${flags ? suffix : ""}`;
}
