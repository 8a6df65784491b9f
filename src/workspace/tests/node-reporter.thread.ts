// A reporter for node:test, loaded inside the sandbox. The built-in ones do not say which file a passing test is in.
import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import { Readable } from "node:stream";
import { spec, type TestEvent } from "node:test/reporters";

type Outcome = Extract<TestEvent, { type: "test:pass" | "test:fail" }>;

export default async function* report(events: AsyncIterable<TestEvent>) {
  yield* Readable.from(record(events)).pipe(new spec());
}

async function* record(events: AsyncIterable<TestEvent>) {
  const names: string[] = [];
  const errorOutput = new Map<string | undefined, string>();
  for await (const event of events) {
    if (event.type === "test:start") names.splice(event.data.nesting, Infinity, event.data.name);
    if (event.type === "test:stderr") {
      const file = resolve(event.data.file);
      errorOutput.set(file, ((errorOutput.get(file) ?? "") + event.data.message).slice(-4000));
    }
    if (event.type === "test:pass" || event.type === "test:fail") {
      save(event, names.slice(0, event.data.nesting), errorOutput.get(event.data.file));
    }
    yield event;
  }
}

function save({ type, data }: Outcome, suites: string[], errorOutput: string | undefined): void {
  const error = type === "test:fail" ? (data.details.error as Error & { failureType?: string }) : undefined;
  const isSkipped = data.skip !== undefined || data.todo !== undefined;
  // Node reports a file with no tests as a passing test, and a suite as well as the tests in it.
  const isFile = data.nesting === 0 && resolve(data.name) === data.file;
  const isGroup = isFile || data.details.type === "suite";
  if (isGroup && !isSkipped && (!error || error.failureType === "subtestsFailed")) return;
  const verdict = error ? "failed" : "passed";
  const line = {
    file: data.file,
    names: isFile ? [] : [...suites, data.name],
    status: isSkipped ? "skipped" : verdict,
    message: error && ((isFile && errorOutput) || error.message),
  };
  appendFileSync(process.env.CONDUCTOR_REPORT ?? "", `${JSON.stringify(line)}\n`);
}
