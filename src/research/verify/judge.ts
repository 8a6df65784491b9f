// Puts claims to a model, in parallel batches.
import { BudgetStop } from "../../engine/interruptions.ts";
import type { Run } from "../../engine/types.ts";
import { inBatches, sum } from "../../lists.ts";
import type { Models } from "../../models/types.ts";
import { plainText, shorten } from "../../report/plain.ts";
import type { Line } from "./exhibits.ts";
import { hasFigures } from "./inspect.ts";
import { type Case, type Check, promptFor, replySchema, systemPrompt } from "./prompt.ts";
import type { Outcome } from "./types.ts";

interface Judging {
  models: Models;
  /** Asks for a rewrite of each claim that fails, and lets a claim rest on any source that was shown. */
  repair: boolean;
}

const BATCH = { claims: 12, characters: 22_000 };
const REPLY_TOKENS = { base: 100, verdict: 50, fix: 60 };

export async function judge(run: Run, key: string, cases: Case[], judging: Judging): Promise<Outcome[]> {
  const asked = inBatches(cases, fitsOneCall).map((batch, index) => ask(run, `${key}-${index + 1}`, batch, judging));
  return (await Promise.all(asked)).flat();
}

function fitsOneCall(cases: Case[]): boolean {
  const texts = [...new Set(cases.flatMap(({ excerpt }) => excerpt)), ...cases.map(({ claim }) => claim)];
  return cases.length <= BATCH.claims && sum(texts.map(({ text }) => text.length)) <= BATCH.characters;
}

async function ask(run: Run, key: string, cases: Case[], judging: Judging): Promise<Outcome[]> {
  const { models, repair } = judging;
  const { prompt, lines } = promptFor(cases);
  const maxOutputTokens = REPLY_TOKENS.base + cases.length * (REPLY_TOKENS.verdict + (repair ? REPLY_TOKENS.fix : 0));
  const request = {
    name: "checks",
    schema: replySchema(repair),
    system: systemPrompt(repair),
    prompt,
    maxOutputTokens,
  };
  const reply = await models.object(run, key, request).catch((error: unknown) => {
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
  if (cases.length === 1 || reply.reason === "invalid" || reply.reason === "empty") {
    run.warn(`Some claims were left unchecked. ${reply.detail}`);
    return cases.map(() => unchecked(reply.detail));
  }
  const middle = Math.ceil(cases.length / 2);
  const halves = [cases.slice(0, middle), cases.slice(middle)];
  return (await Promise.all(halves.map((half, index) => ask(run, `${key}.${index + 1}`, half, judging)))).flat();
}

/** A verdict of "ok" counts only with lines that exist, in sources that the claim may rest on. */
function outcomeOf({ claim, inspection }: Case, check: Check, shown: Line[], repair: boolean): Outcome {
  const fix = check.fix || undefined;
  if (!check.ok) {
    const reason = shorten(plainText(check.why ?? ""), 200) || "Its sources do not bear it out.";
    return { verdict: "unsupported", lines: [], reason, fix };
  }
  const pointed = check.lines.flatMap((number) => shown[number - 1] ?? []);
  if (check.lines.length === 0 && !claim.cited && !hasFigures(claim.text)) return { lines: [], fix };
  const isCited = (line: Line): boolean => repair || claim.exhibits.includes(line.exhibit);
  if (pointed.length === 0 || !pointed.every(isCited)) {
    return { ...unchecked("The model pointed to no words of its sources that support it."), fix };
  }
  // The quotes must show each figure, and the header that gives a row its meaning.
  const figures = inspection.holders.flatMap((lines) =>
    lines.some((l) => pointed.includes(l)) ? [] : (lines[0] ?? []),
  );
  const lines = [...pointed, ...figures].flatMap((line) => (line.header ? [line.header, line] : line));
  return { verdict: "supported", lines: [...new Set(lines)], fix };
}

function unchecked(reason: string): Outcome {
  return { verdict: "unchecked", lines: [], reason };
}
