import type { Run } from "../engine/types.ts";
import { interleave, uniqueBy } from "../lists.ts";
import type { LibrarySummary } from "../sources/types.ts";
import type { Context } from "./context.ts";
import { NothingFound } from "./errors.ts";
import { evidenceOf } from "./evidence.ts";
import { lanesOf } from "./follow-up.ts";
import { whyNothingWasFound } from "./nothing-found.ts";
import { searchOf } from "./questions.ts";
import type { Finding, Lane, State, Task } from "./state.ts";

type Lead = Pick<Task, "lane" | "question" | "raisedBy" | "seen">;
type Progress = Pick<State, "plan" | "findings">;

export function roundsDone(findings: Finding[]): number {
  return findings.at(-1)?.round ?? 0;
}

/** Decides in code what the next round researches, if anything. With no passage at all, it ends the run. */
export async function router(
  run: Run,
  state: Progress,
  context: Context,
): Promise<{ tasks: Task[]; files?: LibrarySummary }> {
  const tasks = nextTasks(state, context);
  if (tasks.length > 0) {
    const round = roundsDone(state.findings) + 1;
    const questions = [...new Set(tasks.map(({ question }) => question.text))];
    if (round > 1) run.emit("round", `Round ${round}: ${questions.join(" ")}`, { round, questions });
    return { tasks };
  }
  // Not awaited: a search that it still has out must not hold up the report.
  void context.scout.stop();
  const files = (await context.library?.())?.summary;
  if (state.findings.every(({ passages }) => passages.length === 0)) {
    throw new NothingFound(whyNothingWasFound(state.findings, files, context));
  }
  return { tasks, files };
}

function nextTasks(state: Progress, context: Context): Task[] {
  const { plan, findings } = state;
  const round = roundsDone(findings) + 1;
  const leads =
    round === 1
      ? lanesOf(context).flatMap((lane) => plan.questions.map((question): Lead => ({ lane, question })))
      : openLeads(state, context);
  return leads.map((lead, index) => ({
    ...lead,
    id: `${round}-${lead.lane}-${index + 1}`,
    round,
    kind: plan.kind,
    known: findings.flatMap(({ lane, summary }) => (summary && mayLearn(lead.lane, lane) ? summary : [])),
  }));
}

/** Words may pass from the web to the files' researchers, and never the other way. */
function mayLearn(learner: Lane, teacher: Lane): boolean {
  return learner === "local" || teacher === "web";
}

function openLeads({ plan, findings }: Progress, context: Context): Lead[] {
  const { effort, input } = context;
  const done = roundsDone(findings);
  const latest = findings.filter(({ round }) => round === done);
  const earlier = findings.filter(({ round }) => round < done);
  if (input.arrangement?.laterRounds === false || done >= effort.rounds[plan.kind]) return [];
  if (latest.some(({ stopped }) => stopped)) return [];
  if (done > 1 && evidenceOf(findings).passages.length === evidenceOf(earlier).passages.length) return [];

  const isAnswered = ({ question }: Finding): boolean =>
    latest.some((other) => other.question === question && other.outcome === "answered");
  const open = latest.filter((finding) => plan.kind === "fact" || effort.followsLeads || !isAnswered(finding));
  // Approved questions are the only words that may go to the web.
  const lanes = lanesOf(context).filter((lane) => lane === "local" || !input.questions);
  return lanes.flatMap((lane) => {
    const asked = new Set(findings.filter((finding) => finding.lane === lane).map(({ searched }) => searched));
    const raised = open
      .filter((finding) => mayLearn(lane, finding.lane))
      .map(({ next, question: raisedBy, seen }) =>
        // A survey's retry needs new text. A chain's next link may be in a passage that meant nothing before.
        next.map((question): Lead => ({ lane, question, raisedBy, seen: plan.kind === "survey" ? seen : undefined })),
      );
    return uniqueBy(interleave(raised), ({ question }) => searchOf(question))
      .filter(({ question }) => !asked.has(searchOf(question)))
      .slice(0, effort.questions);
  });
}
