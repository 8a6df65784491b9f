// A reader gets each problem once. A model says which findings share a cause. Every one of them is still kept and
// replayed, so a wrong guess cannot close a finding.
import { z } from "zod";
import { asData } from "../../agents/guard.ts";
import { type Prompts, promptNamed } from "../../agents/prompts.ts";
import type { Runner } from "../../agents/types.ts";
import { BudgetStop } from "../../engine/interruptions.ts";
import type { Run } from "../../engine/types.ts";
import { uniqueBy } from "../../lists.ts";
import { paragraphs } from "../../text.ts";
import type { Finding } from "../documents.ts";
import { blockingFirst } from "./results.ts";
import { shorten } from "./wording.ts";

export const SameCause = z
  .array(z.array(z.string()))
  .default([])
  .describe("Groups of the ids of findings that one fix would mend together, the clearest account first.");

export function describeForMerging(finding: Finding, length = 700): string {
  const { id, title, check, severity, file, line, steps, evidence } = finding;
  const facts = [severity, check, file && `${file}${line ? `:${line}` : ", no line"}`].filter(Boolean).join(", ");
  const lines = [
    `id ${id}: ${title} (${facts})`,
    shorten(steps.slice(-3).join("; "), length),
    shorten(evidence, length),
  ];
  return lines.filter(Boolean).join("\n");
}

/** Sorts the findings, the worst first. In each group the worst stands for the others. */
export function markDuplicates(findings: Finding[], groups: string[][]): Finding[] {
  const leaders = new Map<string, string>();
  for (const ids of groups) {
    const free = ids.filter((id) => !leaders.has(id));
    const members = free.flatMap((id) => findings.filter((finding) => finding.id === id)).sort(blockingFirst);
    for (const { id } of members) leaders.set(id, members[0]?.id ?? id);
  }
  return findings.toSorted(blockingFirst).map((finding) => {
    const leader = leaders.get(finding.id);
    return { ...finding, duplicateOf: leader === finding.id ? undefined : leader };
  });
}

/** One finding for each cause, which names the other checks that met it. */
export function distinct(findings: Finding[]): Finding[] {
  const isShown = ({ duplicateOf }: Finding) => !findings.some(({ id }) => id === duplicateOf);
  return uniqueBy(findings.filter(isShown), ({ id }) => id).map((finding) => {
    const same = findings.filter(({ id, duplicateOf }) => id === finding.id || duplicateOf === finding.id);
    const finders = new Set(same.flatMap(({ check, alsoFoundBy = [] }) => [check, ...alsoFoundBy]));
    finders.delete(finding.check);
    return finders.size > 0 ? { ...finding, alsoFoundBy: [...finders] } : finding;
  });
}

/** Joins several teams' findings. With no usable reply, or no money left, only equal steps count as one cause. */
export async function mergeAcrossTeams(
  run: Run,
  { runner, prompts }: { runner: Runner; prompts: Prompts },
  byTeam: Finding[][],
): Promise<Finding[]> {
  const findings = byTeam.flatMap(distinct);
  const teams = byTeam.filter((own) => own.length > 0).length;
  // A run that began before this prompt existed has no copy of it.
  if (teams < 2 || !prompts["same-cause"]) return distinct(markDuplicates(findings, []));
  const outcome = await runner
    .run(run, {
      key: "same-cause",
      prompt: promptNamed(prompts, "same-cause"),
      task: asData("findings", paragraphs(...findings.map((finding) => describeForMerging(finding)))),
      result: z.object({ sameCause: SameCause }),
    })
    .catch((error) => (error instanceof BudgetStop ? undefined : Promise.reject(error)));
  return distinct(markDuplicates(findings, outcome?.ok ? outcome.value.sameCause : []));
}
