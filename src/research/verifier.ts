import type { Run } from "../engine/types.ts";
import type { Models } from "../models/types.ts";
import type { Section } from "../report/types.ts";
import { unlessCapped } from "./caps.ts";
import type { Context } from "./context.ts";
import type { Part, Writing } from "./state.ts";
import { verifySection } from "./verify/section.ts";

/** Checks a draft against the passages that it cites, as soon as its writer is done. */
export async function verifier(
  run: Run,
  { assignment, draft }: Pick<Writing, "assignment" | "draft">,
  context: Context,
): Promise<{ parts: Part[] }> {
  if (context.input.arrangement?.verifier === false) return { parts: [draft] };

  async function check(section: Section, key: string, models: Models | null): Promise<Part> {
    const verified = await run.step(
      key,
      (step) => verifySection(step, { section, ...assignment.evidence, topic: context.input.topic, models }),
      {
        input: [section, assignment.evidence],
      },
    );
    return { sections: [verified.section], removed: verified.removed, stopped: verified.stopped };
  }

  const checked = await Promise.all(
    draft.sections.map((section, index) =>
      unlessCapped(
        () => check(section, `check-${index + 1}`, context.models),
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
