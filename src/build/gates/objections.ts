import { asData } from "../../agents/guard.ts";
import { maskWithLabels } from "../../credentials/mask.ts";
import { paragraphs } from "../../text.ts";
import type { TestCase } from "../../workspace/types.ts";

const MOST_TESTS = 12;
const MESSAGE_CHARACTERS = 900;
const OUTPUT_CHARACTERS = 4000;

export interface Objection {
  rule: string;
  tests?: TestCase[];
}

export const objectTo = (tests: TestCase[], rule: string): Objection[] => (tests.length > 0 ? [{ rule, tests }] : []);
export const objectIf = (broken: boolean, rule: string): Objection[] => (broken ? [{ rule }] : []);

/** For an agent: the rules that were broken, with what the runner said. Undefined when the gate is passed. */
export function objectionForAgent(objections: Objection[], output: string): string | undefined {
  if (objections.length === 0) return undefined;
  const parts = objections.map(({ rule, tests }) =>
    paragraphs(rule, !!tests?.length && asData("tests", listTests(tests))),
  );
  // A runner that could not load a file often gives the cause only in its output.
  const explained = objections.every(
    ({ tests }) => tests?.length && tests.every((test) => test.message && !test.unloaded),
  );
  return paragraphs("Conductor ran the tests.", ...parts, !explained && asData("end of the output", endOf(output)));
}

/** For the user: one line for each rule. */
export function objectionForUser(objections: Objection[]): string {
  const names = (tests: TestCase[] = []) => tests.slice(0, MOST_TESTS).map(({ id }) => `\n  - ${id}`);
  return objections.map(({ rule, tests }) => `- ${rule}${names(tests).join("")}`).join("\n");
}

export function listTests(tests: TestCase[]): string {
  const shown = tests
    .slice(0, MOST_TESTS)
    .map(({ id, message }) => `${id}\n${maskWithLabels(message ?? "").slice(0, MESSAGE_CHARACTERS)}`.trim());
  return paragraphs(...shown, tests.length > MOST_TESTS && `[and ${tests.length - MOST_TESTS} more]`);
}

/** The part of a program's output that an agent is shown. It is masked before the cut, which could halve a credential. */
export function endOf(output: string): string {
  return maskWithLabels(output).slice(-OUTPUT_CHARACTERS).trim();
}
