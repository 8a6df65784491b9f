import type { Runner } from "../agents/types.ts";
import type { Run } from "../engine/types.ts";
import type { Section } from "../report/types.ts";
import { unlessCapped } from "./caps.ts";
import type { Context } from "./context.ts";
import type { Part, Writing } from "./state.ts";
import { verifySections } from "./verify/section.ts";

/** Checks a draft against the passages that it cites, as soon as its writer is done. */
export async function verifier(
  run: Run,
  { assignment, draft }: Pick<Writing, "assignment" | "draft">,
  context: Context,
): Promise<{ parts: Part[] }> {
  if (context.input.arrangement?.verifier === false) return { parts: [draft] };

  async function check(section: Section, key: string, runner: Runner | null): Promise<Part> {
    return run.step(
      key,
      (step) =>
        verifySections(step, {
          sections: [section],
          ...assignment.evidence,
          topic: context.input.topic,
          runner,
          prompts: context.prompts,
        }),
      {
        input: [section, assignment.evidence],
      },
    );
  }

  const checked = await Promise.all(
    draft.sections.map((section, index) =>
      unlessCapped(
        () => check(section, `check-${index + 1}`, context.runner),
        () => check(section, `check-${index + 1}-in-code`, null),
      ),
    ),
  );
  const removed = [draft, ...checked].flatMap((part) => part.removed);
  for (const sentence of removed) {
    run.emit("removed", `Removed: ${sentence.text} (${sentence.reason})`, { ...sentence });
  }
  const stopped = [draft, ...checked].find((part) => part.stopped)?.stopped;
  return { parts: [{ sections: checked.flatMap(({ sections }) => sections), removed, stopped }] };
}
