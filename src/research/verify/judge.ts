// Puts claims to a model, in parallel batches.
import type { Prompts } from "../../agents/prompts.ts";
import type { Runner } from "../../agents/types.ts";
import { BudgetStop } from "../../engine/interruptions.ts";
import type { Run } from "../../engine/types.ts";
import { inBatches, sum } from "../../lists.ts";
import { shorten } from "../../report/plain.ts";
import { oneLine } from "../../text.ts";
import { inspect } from "./inspect.ts";
import type { Line } from "./lines.ts";
import { type Case, type Check, REPLIES, taskFor, verifierPrompt } from "./prompt.ts";
import type { Against, Claim, Outcome } from "./types.ts";

export interface Judging {
  runner: Runner;
  prompts: Prompts;
  against: Against;
  /** Supported statements, from which a reasoned claim may follow. */
  established?: string[];
  today?: string;
}

const NO_LINES = "The model pointed to no words of its sources that support it.";
const BATCH = { claims: 50, characters: 64_000 };
const REPLY_TOKENS = { base: 300, verdict: 60, fix: 50 };

export async function judge(run: Run, key: string, cases: Case[], judging: Judging): Promise<Outcome[]> {
  const asked = inBatches(cases, fitsOneCall).map((batch, index) => ask(run, `${key}-${index + 1}`, batch, judging));
  return (await Promise.all(asked)).flat();
}

function fitsOneCall(cases: Case[]): boolean {
  const texts = [...new Set(cases.flatMap(({ excerpt }) => excerpt)), ...cases.map(({ claim }) => claim)];
  return cases.length <= BATCH.claims && sum(texts.map(({ text }) => text.length)) <= BATCH.characters;
}

async function ask(run: Run, key: string, cases: Case[], judging: Judging): Promise<Outcome[]> {
  const { runner, prompts, against, established = [], today } = judging;
  const repair = against === "passages";
  const isReasoning = cases.some(({ claim }) => claim.basis === "reasoned");
  const { task, lines } = taskFor(cases, isReasoning ? established : [], today);
  const maxOutputTokens = REPLY_TOKENS.base + cases.length * (REPLY_TOKENS.verdict + (repair ? REPLY_TOKENS.fix : 0));
  const agent = { key, prompt: verifierPrompt(prompts, against), task, result: REPLIES[against], maxOutputTokens };
  const reply = await runner.run(run, { ...agent, mayShareWorker: true }).catch((error: unknown) => {
    if (error instanceof BudgetStop) return error;
    throw error;
  });
  if (reply instanceof BudgetStop) return cases.map(() => ({ ...unchecked(reply.message), stopped: reply.cap }));
  if (reply.ok) {
    return cases.map((one, index) => {
      const checks = reply.value.checks.filter(({ claim }) => claim === index + 1);
      const check = checks.find(({ ok }) => !ok) ?? checks[0];
      return check ? outcomeOf(one, check, lines, repair) : unchecked("The model gave no verdict on it.");
    });
  }
  // A smaller batch may fit, and leaves behind whichever text the provider refused.
  if (cases.length === 1 || reply.cause === "invalid" || reply.cause === "empty") {
    run.warn(`Some claims were left unchecked. ${reply.reason}`);
    return cases.map(() => unchecked(reply.reason));
  }
  const middle = Math.ceil(cases.length / 2);
  const halves = [cases.slice(0, middle), cases.slice(middle)];
  return (await Promise.all(halves.map((half, index) => ask(run, `${key}.${index + 1}`, half, judging)))).flat();
}

/** A verdict of "ok" counts only with lines that exist, in sources that the claim may rest on. */
function outcomeOf({ claim }: Case, check: Check, shown: Line[], repair: boolean): Outcome {
  const fix = check.fix || undefined;
  if (!check.ok) {
    const reason = shorten(oneLine(check.why ?? ""), 200) || "Its sources do not bear it out.";
    return {
      verdict: "unsupported",
      lines: [],
      reason,
      fix,
      search: check.search || undefined,
      partProof: check.lines.flatMap((number) => shown[number - 1] ?? []),
      known: check.known ?? undefined,
    };
  }
  if (check.lines.length === 0 && claim.basis === "reasoned") return { verdict: "supported", lines: [], fix };
  if (check.lines.length === 0 && (!claim.cited || claim.lent) && !claim.code && !claim.formula) return { lines: [] };
  const pointed = check.lines
    .flatMap((number) => shown[number - 1] ?? [])
    .filter(({ exhibit }) => repair || claim.exhibits.includes(exhibit));
  if (pointed.length === 0 && isWorkedFromTopic(claim))
    return { verdict: "supported", lines: [], formula: claim.formula };
  if (pointed.length === 0 && repair && !claim.code) {
    // A sum on the writer's own assumptions is advice, whose arithmetic code checks like any other.
    if (claim.formula && !claim.cited) return { lines: [] };
    // The passages that code chose for it prove nothing, so the model passed it on its own knowledge.
    if (claim.recalled) return { verdict: "unsupported", lines: [], reason: NO_LINES, known: true };
  }
  if (pointed.length === 0) return { ...unchecked(NO_LINES), fix };

  // The model may have worked a figure out itself, or have given the claim other sources, so code looks again.
  const formula = claim.formula ?? (check.formula || undefined);
  const exhibits = [...new Set([...pointed.map(({ exhibit }) => exhibit), ...(claim.cited ? claim.exhibits : [])])];
  const { findings, holders } = inspect({ ...claim, exhibits, formula });
  const fault = findings.find(({ weight }) => weight === "fault");
  if (fault) return { verdict: "unsupported", lines: [], reason: fault.reason, fix };
  // A figure that neither the source nor a formula gives leaves the model's word unconfirmed.
  const absent = findings.find(({ isAbsence }) => isAbsence);
  if (absent) return { ...unchecked(`${absent.reason} The model passed it, but showed no working.`), fix };
  // The quotes must show each figure, and the headings that give a row its meaning.
  const figures = holders.flatMap((lines) => (lines.some((line) => pointed.includes(line)) ? [] : (lines[0] ?? [])));
  const lines = [...pointed, ...figures].flatMap((line) => [...line.header, line]);
  return { verdict: "supported", lines: [...new Set(lines)], formula };
}

/** A sum on the user's own figures has no line to point to. */
function isWorkedFromTopic(claim: Claim): boolean {
  return Boolean(claim.formula && claim.topic) && inspect({ ...claim, exhibits: [] }).findings.length === 0;
}

function unchecked(reason: string): Outcome {
  return { verdict: "unchecked", lines: [], reason };
}
