// The verifier of a research report: check each statement, look further or repair what fails, check that, and remove the
// rest.
import type { Prompts } from "../../agents/prompts.ts";
import type { Runner } from "../../agents/types.ts";
import type { Cap, Run } from "../../engine/types.ts";
import { allSettled } from "../../lists.ts";
import { readSentence, withoutEmptyBlocks } from "../../report/draft.ts";
import type { RemovedSentence, ReportBlock, Section, Sentence } from "../../report/types.ts";
import type { Passage, Source } from "../../sources/types.ts";
import { hasWords, oneLine } from "../../text.ts";
import { partsAfterRepair, withPartsCited } from "./cells.ts";
import { checkClaims } from "./check.ts";
import { type Exhibit, exhibitOf } from "./exhibits.ts";
import { workOut } from "./figures/formula.ts";
import { quotationsOf } from "./lines.ts";
import type { Claim, Outcome } from "./types.ts";

export interface VerifyRequest {
  /** As the writer left them. */
  sections: Section[];
  /** Every passage that they cite, and any other that a statement may be given. */
  passages: Passage[];
  sources: Source[];
  /** The user's question. */
  topic: string;
  /** As 2025-03-31. */
  today?: string;
  /** Null leaves the checks to code. */
  runner: Runner | null;
  /** Those of `teams/research`. */
  prompts: Prompts;
  /** The computed statements of earlier sections. */
  worked?: string[];
  /** Looks beyond the evidence for what a statement lacks. */
  lookUp?(run: Run, words: string, statement: Sentence): Promise<Pick<VerifyRequest, "passages" | "sources">>;
}

export interface Verified {
  /** One for each that was given, with no `unsupported` statement and no empty block. */
  sections: Section[];
  removed: RemovedSentence[];
  /** The cap that left some of it unchecked or unrepaired. */
  stopped?: Cap;
}

/** A statement in its place, as far as it has come. */
interface Slot {
  section: Section;
  block: ReportBlock;
  original: Sentence;
  sentence: Sentence;
  outcome?: Outcome;
  repairs: number;
  wasLookedUp?: boolean;
  /** The removed sentence that it followed. */
  lost?: string;
}

const MOST_REPAIRS = 2;
const MOST_ROUNDS = 5;
/** The model's own reason would name something as missing from the sources, though it saw only a few passages. */
const UNDOCUMENTED = "Not every name and option in it was confirmed.";

/** `run` is a step of the caller's own, so any key is free. */
export async function verifySections(run: Run, request: VerifyRequest): Promise<Verified> {
  const { runner, prompts, today } = request;
  const exhibits = exhibitsOf(request);
  const slots = request.sections.flatMap(slotsOf);
  let pending = slots.filter(({ sentence }) => !sentence.gap);
  let stopped: Cap | undefined;
  for (let round = 1; pending.length > 0 && round <= MOST_ROUNDS; round++) {
    const claims = pending.map((slot) => claimOf(slot, { ...request, slots, pending, exhibits }));
    const established = premisesOf(pending, slots);
    const outcomes = await checkClaims(run, `check-${round}`, claims, {
      runner,
      prompts,
      against: "passages",
      established,
      today,
    });
    stopped ??= outcomes.find((outcome) => outcome.stopped)?.stopped;
    for (const [index, slot] of pending.entries()) record(slot, outcomes[index] as Outcome);
    if (!runner) break;
    const widened = await widen(run.child(`look-${round}`), pending, exhibits, request);
    for (const slot of pending.filter((one) => !widened.includes(one))) {
      spareUndocumentedCode(slot);
      spareGeneralKnowledge(slot);
    }
    const repaired = pending.filter((slot) => widened.includes(slot) || repair(slot, slots));
    const orphans = pending
      .filter((slot) => hasFailed(slot) && !repaired.includes(slot))
      .flatMap((slot) => orphanOf(slot, slots));
    pending = slots.filter((slot) => repaired.includes(slot) || orphans.includes(slot));
  }

  const sections = request.sections.map((section) => {
    const blocks = section.blocks.map((block) => ({ ...block, sentences: keptOf(block, slots, exhibits) }));
    return withoutEmptyBlocks({ ...section, blocks });
  });
  const removed = slots
    .filter(hasFailed)
    .map(({ original, outcome }) => ({ text: original.text, reason: outcome?.reason ?? "" }));
  return { sections, removed, ...(stopped && { stopped }) };
}

/** A true statement often fails because no researcher kept its passage. Gives those that now have more to rest on. */
async function widen(run: Run, pending: Slot[], exhibits: Exhibit[], { lookUp }: VerifyRequest): Promise<Slot[]> {
  const wanting = pending.filter((slot) => slot.outcome?.search && !slot.wasLookedUp);
  const found = await allSettled(
    wanting.map(async ({ outcome, sentence }, index) =>
      lookUp?.(run.child(String(index + 1)), outcome?.search ?? "", sentence),
    ),
  );
  return wanting.filter((slot, index) => {
    const own = slot.sentence.passageIds;
    const more = exhibitsOf(found[index] ?? { passages: [], sources: [] }).filter(({ id }) => !own.includes(id));
    exhibits.push(...more.filter(({ id }) => !exhibits.some((known) => known.id === id)));
    slot.sentence = { ...slot.sentence, passageIds: [...own, ...more.map(({ id }) => id)] };
    slot.wasLookedUp = true;
    return more.length > 0;
  });
}

/**
 * A procedure that lost a command would look whole and fail. Code that no source contradicts, and that only lacks one,
 * stays and says so.
 */
function spareUndocumentedCode(slot: Slot): void {
  const { sentence, original, outcome } = slot;
  if (!sentence.code || !outcome?.search) return;
  slot.sentence = { ...original, passageIds: original.lookFor ? [] : original.passageIds, reason: UNDOCUMENTED };
  slot.outcome = { verdict: "unchecked", lines: [] };
}

/**
 * Documents leave out what every expert knows, and a rewrite to fit them says less, or nothing. What the writer gave
 * with no source stays if the verifier knows it too, and says so. A claim that cited a source cannot become one.
 */
function spareGeneralKnowledge(slot: Slot): void {
  const { original, outcome } = slot;
  const isOwn = original.lookFor || isUnmarked(original);
  if (!isOwn || original.code || original.formula || !hasFailed(slot) || !outcome?.known) return;
  const parts = original.parts?.map((part) => (part.lookFor ? { ...part, passageIds: [] } : part));
  const passageIds = [...new Set(parts?.flatMap((part) => part.passageIds))];
  const evidence = quotesFrom(outcome.partProof ?? []).filter(({ passageId }) => passageIds.includes(passageId));
  slot.sentence = { ...original, parts, passageIds, evidence, fromMemory: true };
  slot.outcome = { verdict: "unchecked", lines: [] };
}

function exhibitsOf({ passages, sources }: Pick<VerifyRequest, "passages" | "sources">): Exhibit[] {
  return passages.map(({ id, sourceId, heading, location, text }) => {
    const source = sources.find((candidate) => candidate.id === sourceId);
    const address = source?.path ?? source?.url.replace(/^https?:\/\/|^file:.*\//, "");
    const part = { text, location, heading: heading === source?.title ? undefined : heading };
    return exhibitOf(id, [source?.title, address, source?.date], [part]);
  });
}

function slotsOf(section: Section): Slot[] {
  return section.blocks.flatMap((block) =>
    block.sentences.map((sentence) => ({ section, block, original: sentence, sentence, repairs: 0 })),
  );
}

const isUnmarked = ({ passageIds, basis, lookFor }: Sentence): boolean => !passageIds.length && !basis && !lookFor;
const hasFailed = (slot: Slot | undefined): boolean => slot?.outcome?.verdict === "unsupported";

export const workedOutIn = (sentences: Sentence[]): string[] =>
  sentences.flatMap(({ formula, text }) => (formula ? text : []));

/** An uncited statement may rest on any passage. */
function claimOf(slot: Slot, around: VerifyRequest & { slots: Slot[]; pending: Slot[]; exhibits: Exhibit[] }): Claim {
  const { slots, pending, exhibits, topic, worked = [] } = around;
  const { section, block, sentence, lost } = slot;
  const { text, passageIds, basis, formula, code } = sentence;
  const cited = exhibits.filter(({ id }) => passageIds.includes(id));
  const standing = slots.slice(0, slots.indexOf(slot)).filter((other) => !hasFailed(other) || pending.includes(other));
  const before = standing.at(-1);
  return {
    text,
    cited: cited.length > 0,
    exhibits: cited.length > 0 ? cited : exhibits,
    others: exhibits,
    basis,
    formula,
    code: Boolean(code),
    provedInPartBy: slot.outcome?.partProof?.map(({ exhibit }) => exhibit),
    recalled: Boolean(sentence.lookFor),
    lent: cited.length > 0 && isUnmarked(slot.original),
    quoted: block.type === "quote",
    heading: section.heading,
    previous: before?.section === section && block.type !== "table" ? before.sentence.text : undefined,
    header: block.type === "table" ? block.header.join(" | ") : undefined,
    topic,
    worked: [...worked, ...workedOutIn(standing.map((other) => other.sentence))],
    note: lost && `The sentence before it was removed: “${lost}” It fails if it leans on that one.`,
  };
}

/** Reasoning is shown the supported statements that share its evidence, and all of them if it names none. */
function premisesOf(pending: Slot[], slots: Slot[]): string[] {
  const reasoned = pending.map(({ sentence }) => sentence).filter(({ basis }) => basis === "reasoned");
  const supported = slots.filter((slot) => slot.outcome?.verdict === "supported" && !pending.includes(slot));
  const premises = supported
    .map(({ sentence }) => sentence)
    .filter(
      (premise) =>
        !premise.code &&
        reasoned.some(
          ({ passageIds }) => passageIds.length === 0 || passageIds.some((id) => premise.passageIds.includes(id)),
        ),
    );
  return premises.map(({ text }) => text);
}

/** A second look that decides nothing leaves the first verdict standing, so a rewrite is kept only once it has passed. */
function record(slot: Slot, outcome: Outcome): void {
  const isUndecided = outcome.verdict !== "unsupported" && outcome.reason !== undefined;
  slot.outcome = slot.outcome && isUndecided ? { ...slot.outcome, fix: undefined } : outcome;
}

/** Takes the model's rewrite, unless it repeats a statement or breaks its table. It cannot turn a claim into reasoning. */
function repair(slot: Slot, slots: Slot[]): boolean {
  const { sentence: old, outcome } = slot;
  if (!hasFailed(slot) || !outcome?.fix || old.code || slot.repairs === MOST_REPAIRS) return false;
  const fix = outcome.fix.replace(/\s*\[S\d+(?:, ?S\d+)*\]/g, "");
  const rawCells = old.cells && fix.replace(/^\s*\||\|\s*$/g, "").split(/(?<!\\)\|(?=(?:[^`]*`[^`]*`)*[^`]*$)/);
  const { text, cells, formula: newFormula } = readSentence(fix, () => undefined, rawCells).sentence;
  const keepsFormula = /\d/.test(text) && old.formula?.split("; ").every(workOut);
  const formula = newFormula ?? (keepsFormula ? old.formula : undefined);
  const isRepeat = slots.some(({ sentence }) => sentence.text === text && sentence.formula === formula);
  if (!hasWords(text) || isRepeat || cells?.length !== old.cells?.length) return false;
  const basis = old.basis === "reasoned" ? old.basis : formula ? "computed" : undefined;
  slot.sentence = { ...old, text, cells, parts: partsAfterRepair(old, cells), formula, basis };
  slot.repairs++;
  return true;
}

/** The sentence after a removed one may open with "It" or "However", so the model reads it again. */
function orphanOf(gone: Slot, slots: Slot[]): Slot[] {
  const next = slots[slots.indexOf(gone) + 1];
  const runsOn = next?.block === gone.block && (next.block.type === "paragraph" || next.sentence.continues);
  if (!runsOn || hasFailed(next) || next.sentence.gap || next.sentence.code) return [];
  next.lost = gone.sentence.text;
  return [next];
}

function keptOf(block: ReportBlock, slots: Slot[], exhibits: Exhibit[]): Sentence[] {
  const documentOf = (passageId: string) => exhibits.find(({ id }) => id === passageId)?.about;
  const kept: Sentence[] = [];
  let itemIsOpen = false;
  for (const slot of slots.filter((other) => other.block === block)) {
    if (!slot.sentence.continues) itemIsOpen = false;
    const introducesNothing =
      /[:：]$/.test(slot.sentence.text) && !slot.sentence.code && hasLostWhatFollows(slot, slots);
    if ((hasFailed(slot) && !slot.sentence.code) || (introducesNothing && !slot.outcome?.verdict)) continue;
    const { continues, ...sentence } = hasFailed(slot)
      ? inPlaceOfCode(slot)
      : withPartsCited(finished(slot), documentOf);
    const text = introducesNothing ? sentence.text.replace(/:$/, ".").replace(/：$/, "。") : sentence.text;
    kept.push({ ...sentence, text, ...(continues && itemIsOpen && { continues }) });
    itemIsOpen = true;
  }
  return kept;
}

/** A procedure that lost a step must not look whole. */
function inPlaceOfCode({ sentence: { continues }, outcome }: Slot): Sentence {
  return { text: oneLine(outcome?.reason ?? ""), continues, replacesCode: true, passageIds: [], evidence: [] };
}

/** What a colon introduces is the code after it, or else the whole of the next block. */
function hasLostWhatFollows(slot: Slot, slots: Slot[]): boolean {
  const next = slots[slots.indexOf(slot) + 1];
  if (!next || next.sentence.code) return hasFailed(next);
  return next.block !== slot.block && slots.filter(({ block }) => block === next.block).every(hasFailed);
}

const quotesFrom = (lines: Outcome["lines"]): Sentence["evidence"] =>
  quotationsOf(lines).map(({ exhibit, ...quoted }) => ({ passageId: exhibit.id, ...quoted }));

/** A supported statement cites exactly the passages that its quotes come from. Reasoning cites only those that it named. */
function finished({ sentence, original, outcome }: Slot): Sentence {
  if (!outcome) return sentence;
  if (!outcome.verdict && isUnmarked(original)) return { ...sentence, passageIds: [] };
  if (outcome.verdict !== "supported") return { ...sentence, verdict: outcome.verdict };
  const quotes = quotesFrom(outcome.lines);
  // A row or a recalled fact may hold a source's facts beside the reasoning. The writer's own code borrows no source.
  const isOnlyReasoning = sentence.basis === "reasoned" && !sentence.cells && !sentence.lookFor;
  const evidence = quotes.filter(({ passageId }) => !isOnlyReasoning || original.passageIds.includes(passageId));
  const named = sentence.basis === "reasoned" && !sentence.lookFor ? original.passageIds : [];
  const passageIds = [...new Set([...named, ...evidence.map(({ passageId }) => passageId)])];
  const working = outcome.formula && { formula: outcome.formula, basis: sentence.basis ?? ("computed" as const) };
  return { ...sentence, ...working, verdict: "supported", passageIds, evidence };
}
