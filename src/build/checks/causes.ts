// A reader gets each problem once. A model says which findings share a cause. Every one of them is still kept and
// replayed, so a wrong guess cannot close a finding.
import { z } from "zod";
import { asData } from "../../agents/guard.ts";
import { type Prompts, promptNamed } from "../../agents/prompts.ts";
import type { Runner } from "../../agents/types.ts";
import { BudgetStop } from "../../engine/interruptions.ts";
import { hashOf } from "../../engine/store/hash.ts";
import type { Run } from "../../engine/types.ts";
import { paragraphs, plural } from "../../text.ts";
import type { CheckSummary, Finding } from "../documents.ts";
import { byCause, distinct } from "./ranking.ts";
import { shorten } from "./wording.ts";

export const SameCause = z
  .array(z.array(z.string()))
  .default([])
  .describe("Groups of the ids of findings that one fix would mend together, the clearest account first.");

export function describeForMerging(finding: Finding, length = 700): string {
  const { id, title, check, severity, file, line, steps, evidence, blocking } = finding;
  const facts = [severity, blocking && "blocking", check, file && `${file}${line ? `:${line}` : ", no line"}`]
    .filter(Boolean)
    .join(", ");
  const lines = [
    `id ${id}: ${title} (${facts})`,
    shorten(steps.slice(-3).join("; "), length),
    shorten(evidence, length),
  ];
  return lines.filter(Boolean).join("\n");
}

/**
 * The findings of several teams that share a cause. Ask again with the same findings, and it costs nothing. With no
 * usable reply, or no money left, only equal steps count as one cause.
 */
export async function causesAcrossTeams(
  run: Run,
  { runner, prompts }: { runner: Runner; prompts: Prompts },
  verdicts: CheckSummary[],
): Promise<string[][]> {
  const findings = verdicts.flatMap((verdict) => distinct(verdict.findings));
  if (verdicts.filter((verdict) => verdict.findings.length > 0).length < 2) return [];
  return run.root.step(`causes/${hashOf(findings.map(({ id }) => id))}`, async (step) => {
    const outcome = await runner
      .run(step, {
        key: "same-cause",
        prompt: promptNamed(prompts, "same-cause"),
        task: describeAll(findings),
        result: z.object({ sameCause: SameCause }),
      })
      .catch((error) => (error instanceof BudgetStop ? undefined : Promise.reject(error)));
    const groups = outcome?.ok ? outcome.value.sameCause : [];
    const kept = byCause(findings, groups);
    const repeats = findings
      .filter(({ id, check }) => !kept.some((other) => other.id === id && other.check === check))
      .map(({ id, check }) => ({ id, check }));
    const message = `The teams' ${plural(findings.length, "finding")} have ${plural(kept.length, "cause")}`;
    if (repeats.length > 0) step.emit("causes", message, { commit: verdicts[0]?.commit, repeats });
    return groups;
  });
}

export const describeAll = (findings: Finding[]): string =>
  asData("findings", paragraphs(...findings.map((finding) => describeForMerging(finding))));
