// Readers for the report files that test runners write. A malformed report throws.
import { DomUtils, parseDocument } from "htmlparser2";
import { z } from "zod";
import type { TestCase } from "../types.ts";

/** A result as a runner tells it. With no `names`, it stands for a whole file that failed to load. */
export interface ReportedTest extends Omit<TestCase, "id"> {
  names: string[];
}

const NodeLine = z.object({
  file: z.string().optional(),
  names: z.array(z.string()),
  status: z.enum(["passed", "failed", "skipped"]),
  message: z.string().optional(),
});

export function readNodeReport(report: string): ReportedTest[] {
  const lines = report.split("\n").filter(Boolean);
  return lines.map((line) => NodeLine.parse(JSON.parse(line)));
}

const JestTest = z.object({
  ancestorTitles: z.array(z.string()),
  title: z.string(),
  status: z.string(),
  failureMessages: z.array(z.string()).nullish(),
});
const JestReport = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      message: z.string().optional(),
      assertionResults: z.array(JestTest),
    }),
  ),
});

const statusNamed = (word: string): TestCase["status"] => (word === "passed" || word === "failed" ? word : "skipped");

/** Vitest writes Jest's format. */
export function readJestReport(report: string): ReportedTest[] {
  return JestReport.parse(JSON.parse(report)).testResults.flatMap(
    ({ name: file, status, message, assertionResults }) => {
      const tests = assertionResults.map((test) => ({
        file,
        names: [...test.ancestorTitles.filter(Boolean), test.title],
        status: statusNamed(test.status),
        message: test.failureMessages?.join("\n"),
      }));
      const failedAsWhole = status === "failed" && tests.every((test) => test.status !== "failed");
      return failedAsWhole ? [...tests, { file, names: [], status, message }] : tests;
    },
  );
}

const RspecReport = z.object({
  messages: z.array(z.string()).default([]),
  examples: z.array(
    z.object({
      file_path: z.string(),
      full_description: z.string(),
      status: z.string(),
      exception: z.object({ message: z.string() }).optional(),
    }),
  ),
});

export function readRspecReport(report: string): ReportedTest[] {
  const { examples, messages } = RspecReport.parse(JSON.parse(report));
  const unloaded = messages.flatMap((message): ReportedTest[] => {
    const file = /An error occurred while loading (\S+)\./.exec(message)?.[1];
    return file ? [{ file, names: [], status: "failed", message }] : [];
  });
  const tests = examples.map(({ file_path: file, full_description: name, status, exception }) => ({
    file,
    names: [name],
    status: statusNamed(status),
    message: exception?.message,
  }));
  return [...tests, ...unloaded];
}

export function readJunitReport(report: string): ReportedTest[] {
  const document = parseDocument(report, { xmlMode: true });
  if (!/<\/testsuites?>|<testsuites?\b[^<>]*\/>/.test(report.slice(-2000))) {
    throw new Error("it is not whole JUnit XML");
  }
  return DomUtils.getElementsByTagName("testcase", document).map((element) => {
    const { file, classname, name = "" } = element.attribs;
    const child = (...tags: string[]) => DomUtils.findOne((node) => tags.includes(node.name), element.children, false);
    const failure = child("failure", "error");
    // pytest's entry for a module that it could not import.
    const names =
      failure?.attribs.message === "collection failure" && file ? [] : [classname ?? "", name].filter(Boolean);
    if (!failure) return { file, names, status: child("skipped") ? "skipped" : "passed" };
    return { file, names, status: "failed", message: DomUtils.textContent(failure) || failure.attribs.message };
  });
}
