// Turns all that was found into the review. Code has shown that each proof fails; a model says which failures are the
// change's own purpose, and which findings share a cause. It can make nothing block.
import { z } from "zod";
import { asData, trimMiddle } from "../../agents/guard.ts";
import { promptNamed } from "../../agents/prompts.ts";
import { maskStrings } from "../../credentials/mask.ts";
import type { Run } from "../../engine/types.ts";
import { allSettled } from "../../lists.ts";
import { oneLine, paragraphs } from "../../text.ts";
import { describeForMerging, SameCause } from "../checks/causes.ts";
import { byCause } from "../checks/ranking.ts";
import { shortId } from "../checks/replay.ts";
import { type Finding, verdictOf } from "../documents.ts";
import { readLedger } from "../ledger.ts";
import { section } from "../render.ts";
import { roomFor } from "../tools/overview.ts";
import { describeIntent, locate } from "./change.ts";
import type { ReviewJob, ReviewPart } from "./job.ts";
import type { Review } from "./result.ts";

const DIFF_CHARACTERS = 60_000;

const Edits = z.object({
  sameCause: SameCause,
  overruled: z
    .array(z.object({ id: z.string(), why: z.string().min(1).max(500) }))
    .default([])
    .describe("Findings marked `to judge` that show no fault of this change."),
  places: z
    .array(z.object({ id: z.string(), file: z.string(), lineText: z.string().describe("Copied exactly.") }))
    .default([])
    .describe("For findings with no line: the line that causes each, where the diff shows it."),
});

export async function editReview(
  job: ReviewJob,
  diffParts: string[],
  parts: ReviewPart[],
): Promise<Pick<Review, "verdict" | "checks" | "findings" | "noticed">> {
  const found = parts.flatMap(({ findings }) => findings);
  const debatable = new Set(parts.flatMap((part) => part.debatable ?? []));
  const isToJudge = ({ id, blocking }: Finding) => blocking && debatable.has(id);
  const notes = await job.run.step("notes", notesAsFindings);
  const all = [...found, ...notes];
  const needsEditor = all.length > 1 || found.some(({ blocking }) => blocking);
  const edits = needsEditor ? await askEditor(job, diffParts, all, isToJudge) : Edits.parse({});

  const judged = await allSettled(
    found.map(async (finding): Promise<Finding> => {
      const place = finding.line ? undefined : edits.places.find(({ id }) => id === finding.id);
      const placed = { ...finding, ...(place && (await locate(job, place.file, place.lineText))) };
      const why = isToJudge(finding) && edits.overruled.find(({ id }) => id === finding.id)?.why;
      if (!why) return placed;
      return { ...placed, blocking: false, evidence: paragraphs(`It does not block: ${why}`, finding.evidence) };
    }),
  );
  const open = new Set(
    parts.flatMap(({ checks, confidential }) => (confidential ? [] : checks.map(({ name }) => name))),
  );
  const findings = byCause(judged, edits.sameCause).map((finding, index) => ({
    ...finding,
    number: index + 1,
    confidential: !open.has(finding.check) || undefined,
  }));
  const blocks = (name: string) => judged.some(({ check, blocking }) => blocking && check === name);
  const checks = parts.flatMap(({ checks, confidential }) =>
    checks.map((check) => ({ ...check, status: blocks(check.name) ? ("fail" as const) : check.status, confidential })),
  );
  // A proof must stay as it ran. Its writer saw only masked text.
  const safe = findings.map((finding) => ({ ...maskStrings(finding), test: finding.test }));
  const repeatsFinding = ({ id }: Finding) =>
    edits.sameCause.some((ids) => ids.includes(id) && found.some((finding) => ids.includes(finding.id)));
  const noticed = byCause(
    notes.filter((note) => !repeatsFinding(note)),
    edits.sameCause,
  ).map(({ title }) => oneLine(title));
  return { verdict: verdictOf({ checks, findings }), ...maskStrings({ checks, noticed }), findings: safe };
}

/** An agent may note what another reports, so the editor groups notes with the findings. */
async function notesAsFindings(run: Run): Promise<Finding[]> {
  return (await readLedger(run, "notes")).map(({ title, detail, by }) => ({
    id: shortId(title),
    check: `a note by ${by}`,
    title,
    severity: "low",
    steps: [],
    evidence: detail,
    screenshots: [],
    blocking: false,
  }));
}

async function askEditor(job: ReviewJob, diffParts: string[], found: Finding[], isToJudge: (it: Finding) => boolean) {
  const described = found.map((finding) =>
    isToJudge(finding)
      ? paragraphs(`${describeForMerging(finding, Number.POSITIVE_INFINITY)}\n(to judge)`, finding.test?.content)
      : describeForMerging(finding),
  );
  // If the diff must be cut, the parts that hold findings come first.
  const holdsFinding = (part: string) => Number(found.some(({ file }) => file && part.includes(` b/${file}\n`)));
  const diff = diffParts.toSorted((one, other) => holdsFinding(other) - holdsFinding(one)).join("");
  const room = await job.run.step("room", () => roomFor(job, DIFF_CHARACTERS));
  const outcome = await job.runner.run(job.run, {
    key: "editor",
    prompt: promptNamed(job.team.specialists, "editor"),
    task: paragraphs(
      describeIntent(job),
      section("The diff", asData("git", trimMiddle(diff, room))),
      section("Findings", paragraphs(...described.map((text) => asData("finding", text)))),
    ),
    result: Edits,
  });
  if (outcome.ok) return outcome.value;
  job.run.warn(`The findings were not edited, so some may repeat, or be what the change intends. ${outcome.reason}`);
  return Edits.parse({});
}
