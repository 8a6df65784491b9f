// The verifier of a research report: check each sentence, repair what fails, check that, and remove the rest.
import type { Run } from "../../engine/types.ts";
import { readSentence, withoutEmptyBlocks } from "../../report/draft.ts";
import type { Block, Sentence } from "../../report/types.ts";
import { checkClaims } from "./check.ts";
import { type Exhibit, exhibitOf } from "./exhibits.ts";
import type { Claim, Outcome, Verified, VerifyRequest } from "./types.ts";
import { refersBack, withoutConnective, wordingOf } from "./wording.ts";

/** A sentence in its place, as far as it has come. */
interface Slot {
  block: Block;
  previous?: Slot;
  original: string;
  sentence: Sentence;
  outcome?: Outcome;
}

/** Enough for the two or three passages that a sentence cites. */
const ROOM = 3000;
const ORPHANED = "It refers to a sentence that was removed, and must name its own subject.";

/** `run` is the section's own step, so any key is free. */
export async function verifySection(run: Run, request: VerifyRequest): Promise<Verified> {
  const { section, models } = request;
  const exhibits = exhibitsOf(request);
  const slots = section.blocks.flatMap(slotsOf);
  let stopped: Verified["stopped"];

  async function check(key: string, some: Slot[], { repair = false, fault }: { repair?: boolean; fault?: string }) {
    const claims = some.map((slot) => ({ ...claimOf(slot, exhibits), topic: request.topic, fault }));
    if (claims[0] && !section.heading) claims[0].previous ??= request.topic;
    const outcomes = await checkClaims(run, key, claims, { models, repair, room: ROOM });
    stopped ??= outcomes.find((outcome) => outcome.stopped)?.stopped;
    return outcomes;
  }

  async function checkAndRepair(key: string, some: Slot[], fault?: string): Promise<void> {
    const outcomes = await check(key, some, { repair: true, fault });
    for (const [index, slot] of some.entries()) slot.outcome = outcomes[index];
    const repairs = some.filter(hasFailed).flatMap((slot) => repairOf(slot, slots) ?? []);
    const drafts = repairs.map(({ slot, sentence }) => ({ ...slot, sentence }));
    const again = await check(`${key}-again`, drafts, {});
    for (const [index, { slot, sentence }] of repairs.entries()) {
      const outcome = again[index];
      // With no verdict, the rewrite claims nothing.
      if (outcome && (outcome.verdict ?? "supported") === "supported") Object.assign(slot, { sentence, outcome });
    }
  }

  await checkAndRepair("check", slots);
  await checkAndRepair("mend", slots.filter(isOrphan), ORPHANED);
  for (const slot of slots) {
    if (isOrphan(slot)) slot.outcome = { verdict: "unsupported", lines: [], reason: ORPHANED };
  }

  const kept = (block: Block): Sentence[] => slots.filter((s) => s.block === block && !hasFailed(s)).map(finished);
  const blocks = section.blocks.map((block) => ({ ...block, sentences: kept(block) }));
  const removed = slots
    .filter(hasFailed)
    .map(({ original, outcome }) => ({ text: original, reason: outcome?.reason ?? "" }));
  return { section: withoutEmptyBlocks({ ...section, blocks }), removed, ...(stopped && { stopped }) };
}

function exhibitsOf({ passages, sources }: VerifyRequest): Exhibit[] {
  return passages.map(({ id, sourceId, heading, text }) => {
    const source = sources.find((candidate) => candidate.id === sourceId);
    return exhibitOf(id, [source?.title, source?.date, heading === source?.title ? undefined : heading], text);
  });
}

function slotsOf(block: Block): Slot[] {
  const slots: Slot[] = [];
  for (const sentence of block.sentences) {
    slots.push({
      block,
      previous: block.type === "table" ? undefined : slots.at(-1),
      original: sentence.text,
      sentence,
    });
  }
  return slots;
}

/** An uncited sentence may rest on any passage that the writer saw. */
function claimOf({ sentence: { text, passageIds }, block, previous }: Slot, exhibits: Exhibit[]): Claim {
  const cited = passageIds.length > 0;
  return {
    text,
    cited,
    exhibits: cited ? exhibits.filter(({ id }) => passageIds.includes(id)) : exhibits,
    previous: previous?.sentence.text,
    header: block.type === "table" ? block.header.join(" | ") : undefined,
  };
}

function hasFailed(slot: Slot | undefined): boolean {
  return slot?.outcome?.verdict === "unsupported";
}

/** With the sentence before it gone, "It" would point at the wrong thing. */
function isOrphan(slot: Slot): boolean {
  return !hasFailed(slot) && hasFailed(slot.previous) && refersBack(slot.sentence.text);
}

/** The model's rewrite as plain text, unless it repeats a sentence or breaks its table. */
function repairOf(slot: Slot, all: Slot[]): { slot: Slot; sentence: Sentence } | undefined {
  const fix = slot.outcome?.fix;
  if (!fix) return undefined;
  const { cells, passageIds } = slot.sentence;
  const { sentence } = readSentence(fix, () => undefined, cells && fix.split("|"));
  const wording = wordingOf(sentence.text);
  const isNew = wording.trim() !== "" && all.every((other) => wordingOf(other.sentence.text) !== wording);
  return isNew && sentence.cells?.length === cells?.length
    ? { slot, sentence: { ...sentence, passageIds } }
    : undefined;
}

/** A supported sentence cites exactly the passages that its quotes come from. */
function finished({ sentence, outcome, previous }: Slot): Sentence {
  const text = hasFailed(previous) ? withoutConnective(sentence.text) : sentence.text;
  if (outcome?.verdict !== "supported") return { ...sentence, text, verdict: outcome?.verdict };
  const evidence = outcome.lines.map((line) => ({ passageId: line.exhibit.id, quote: line.text }));
  const passageIds = [...new Set(evidence.map(({ passageId }) => passageId))];
  return { ...sentence, text, verdict: "supported", passageIds, evidence };
}
