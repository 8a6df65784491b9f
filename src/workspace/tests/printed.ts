// Readers for the runners that print their results.
import { z } from "zod";
import type { ReportedTest } from "./reports.ts";

const linesOf = (output: string): string[] => output.split(/\r?\n/);

const GoEvent = z.object({
  Action: z.string(),
  Package: z.string().default(""),
  Test: z.string().optional(),
  Output: z.string().default(""),
});
const GO_STATUSES: Record<string, ReportedTest["status"]> = { pass: "passed", fail: "failed", skip: "skipped" };

function goEvent(line: string): z.infer<typeof GoEvent> {
  try {
    return GoEvent.parse(JSON.parse(line));
  } catch {
    // Before Go 1.24, compiler errors and the verdict on their package are plain text.
    const unbuilt = /^FAIL\s+(\S+) \[(build|setup) failed\]/.exec(line)?.[1];
    return { Action: unbuilt ? "fail" : "build-output", Package: unbuilt ?? "", Output: `${line}\n` };
  }
}

/** The output of `go test -json` as a person would have seen it. */
export function plainGoOutput(output: string): string {
  const texts = linesOf(output).map((line) => goEvent(line).Output);
  return texts.filter((text) => !text.startsWith("=== ")).join("");
}

export function readGoOutput(output: string): ReportedTest[] {
  const results = new Map<string, ReportedTest>();
  let buildOutput = "";
  for (const { Action, Package, Test, Output } of linesOf(output).map(goEvent)) {
    if (Action === "build-output") buildOutput += Output;
    if (!Package) continue;
    const names = Test ? [Package, Test] : [Package];
    // A test that starts and never ends took its process down.
    const result = results.get(names.join(" ")) ?? { names, status: "failed", message: "" };
    results.set(names.join(" "), {
      ...result,
      status: GO_STATUSES[Action] ?? result.status,
      message: result.message + Output,
    });
  }
  const tests = [...results.values()].filter(({ names }) => names.length > 1);
  const explained = new Set(tests.filter(({ status }) => status === "failed").map(({ names }) => names[0]));
  const packages = [...results.values()].filter(({ names, status }) => status === "failed" && !explained.has(names[0]));
  return [
    ...tests,
    ...packages.map((result) => ({
      ...result,
      unloaded: true as const,
      message: buildOutput.slice(0, 4000) + result.message,
    })),
  ];
}

const MINITEST_STATUSES: Record<string, ReportedTest["status"]> = { ".": "passed", S: "skipped" };

/** Minitest's verbose form, `Class#test_name = 0.01 s = .`, where whatever a test prints comes in between. */
export function readMinitestOutput(output: string): ReportedTest[] {
  const results = new Map<string, ReportedTest>();
  let running: string | undefined;
  let explaining: ReportedTest | undefined;
  for (const line of linesOf(output)) {
    running = /^([A-Z][^#]{0,300}#test_.{0,1000}?) = /.exec(line)?.[1] ?? running;
    const mark = /\d\.\d\d s = ([.FES])$/.exec(line)?.[1];
    if (running && mark) {
      results.set(running, { names: running.split(/#(.*)/, 2), status: MINITEST_STATUSES[mark] ?? "failed" });
      running = undefined;
    }
    const subject = /^([A-Z][^#]{0,300}#test_.{0,1000}?)( \[\S+\])?:$/.exec(line)?.[1];
    if (subject || running || !line) explaining = results.get(subject ?? "");
    if (explaining) explaining.message = `${explaining.message ?? ""}${line}\n`;
  }
  return [...results.values()];
}

export function readCargoOutput(output: string): ReportedTest[] {
  const results = new Map<string, ReportedTest>();
  let target = "";
  let explaining: ReportedTest | undefined;
  for (const line of linesOf(output)) {
    const heading = /^ {1,8}(?:Running (?:unittests )?(\S+)|(Doc-tests \S+))/.exec(line);
    target = heading?.[1] ?? heading?.[2] ?? target;
    const [, name, verdict] = /^test (.{1,1000}) \.\.\. (ok|FAILED|ignored)/.exec(line) ?? [];
    if (name) {
      const status = verdict === "ignored" ? "skipped" : verdict === "ok" ? "passed" : "failed";
      // A documentation test's name holds its line, which moves with every edit above it.
      results.set(`${target} ${name}`, { names: [target, name.replace(/ \(line \d+\)/, "")], status });
    }
    const unbuilt = /^error: could not compile (.{1,200}?)(?: due to|$)/.exec(line)?.[1];
    if (unbuilt) {
      results.set(unbuilt, { names: [unbuilt], unloaded: true, status: "failed", message: output.slice(-4000) });
    }
    const subject = /^---- (.+) stdout ----$/.exec(line)?.[1];
    if (subject || line === "failures:") explaining = results.get(`${target} ${subject}`);
    else if (explaining) explaining.message = `${explaining.message ?? ""}${line}\n`;
  }
  return [...results.values()];
}

export function readTapOutput(output: string): ReportedTest[] {
  const results: ReportedTest[] = [];
  const subtests: string[] = [];
  let planned = 0;
  let ran = 0;
  for (const line of linesOf(output)) {
    const text = line.trimStart();
    const depth = Math.floor((line.length - text.length) / 4);
    const [, failed, number, description = ""] = /^(not )?ok(?: (\d+))?(?: -)?(?: (.*))?$/.exec(text) ?? [];
    const last = results.at(-1);
    // Several programs may print a plan each. A bare `ok` line from another tool has neither number nor dash.
    if (/^(not )?ok( \d+| - |$)/.test(text)) {
      const [name = "", directive = ""] = description.split(/(?<!\\)#/);
      const names = [...subtests.slice(0, depth), name.trim() || `test ${number ?? results.length + 1}`];
      const verdict = failed ? "failed" : "passed";
      results.push({ names, status: /^\s*(skip|todo)/i.test(directive) ? "skipped" : verdict });
      if (depth === 0) ran++;
    } else if (text.startsWith("# Subtest: ")) subtests.splice(depth, Infinity, text.slice("# Subtest: ".length));
    else if (/^1\.\.\d+/.test(line)) planned += Number.parseInt(line.slice(3), 10);
    else if (text.startsWith("Bail out!")) throw new Error(text);
    else if (last?.status === "failed") last.message = `${last.message ?? ""}${line}\n`;
  }
  if (planned !== ran) throw new Error(`it plans ${planned} tests and reports ${ran}`);
  return results;
}
