// Moves a run that an earlier version of its workflow began to the version that this program has.
import { sql } from "kysely";
import type { Session } from "./journal.ts";
import { asStoreFailure } from "./recorder.ts";
import { hashOf } from "./store/hash.ts";
import { decodeResult, listSteps, readEvents, readStep } from "./store/queries.ts";
import type { EarlierRun, Exchange, Question, RunEvent, Workflow } from "./types.ts";

const NOTICE =
  "An earlier version of Conductor began this run, and its steps cannot be replayed. It goes on from its request, " +
  "your answers, and any documents and commit that it made. What it has spent still counts.";

/** In one commit: the run gets its new input and version, and its steps get ids that no workflow asks for. */
export async function carryOn(session: Session, workflow: Workflow): Promise<void> {
  const { store, record, recorder, committed } = session;
  if (!workflow.carryOn) {
    throw new Error(
      "This run was started by an older version of its workflow and cannot be continued. Its data is kept.",
    );
  }
  const [events, steps] = await Promise.all([readEvents(store, record.id, 0), listSteps(store, record.id)]).catch(
    asStoreFailure,
  );
  const earlier: EarlierRun = {
    fields: record.fields,
    events,
    answers: exchangesIn(events),
    async result(key) {
      const step = steps.findLast((each) => each.key === key);
      const saved = step && (await readStep(store, record.id, step.id).catch(asStoreFailure));
      return saved && decodeResult(saved.result);
    },
  };
  const input = await workflow.carryOn(record.input, earlier);

  // Warnings about a cap belong to the retired steps, so they go too.
  const warnings = record.warnings.filter(({ provisional, text }) => !provisional && text !== NOTICE);
  warnings.push({ text: NOTICE, provisional: false });
  const prefix = `v${record.version}-`;
  const lastAnswer = steps.findLast(({ kind }) => kind === "answer");
  const lastQuestion = earlier.answers.at(-1)?.question;
  const keptId = lastAnswer && lastQuestion && keptAnswerId(lastQuestion);
  await recorder.commitWith({
    set: {
      version: workflow.version,
      input: JSON.stringify(input ?? null),
      warnings: JSON.stringify(warnings),
      stopped_by: null,
    },
    events: [{ type: "warning", message: NOTICE }],
    async also(db) {
      const ofRun = db.updateTable("steps").where("run_id", "=", record.id);
      await ofRun.set({ id: sql<string>`${sql.lit(prefix)} || id`, provisional: 0 }).execute();
      if (keptId)
        await ofRun
          .set({ id: keptId })
          .where("id", "=", prefix + lastAnswer.id)
          .execute();
    },
  });
  Object.assign(record, { version: workflow.version, input, warnings, stoppedBy: null });
  committed.clear();
  if (keptId) committed.set(keptId, false);
}

/** Whether the last answer from before `carryOn` was to this question, and is still unused. */
export const hasKeptAnswer = ({ committed }: Session, question: Question): boolean =>
  committed.has(keptAnswerId(question));

/** Makes the kept answer the result of the step `id`. */
export async function reuseAnswer(
  { record, recorder, committed }: Session,
  id: string,
  question: Question,
): Promise<void> {
  const keptId = keptAnswerId(question);
  committed.delete(keptId);
  await recorder.commitWith({
    also: (db) =>
      db.updateTable("steps").set({ id }).where("run_id", "=", record.id).where("id", "=", keptId).execute(),
  });
  committed.set(id, false);
}

/** A new version may word a question anew. It is the same one if it is about the same data and has the same choices. */
function keptAnswerId({ kind, text, data, options = [] }: Question): string {
  return `answer-${hashOf([kind, data ?? text, options.map(({ value }) => value)])}`;
}

function exchangesIn(events: RunEvent[]): Exchange[] {
  const exchanges: Exchange[] = [];
  let question: Question | undefined;
  for (const { type, number, data } of events) {
    if (type === "run.waiting") question = data.question as Question;
    if (type === "answer" && question) exchanges.push({ question, answer: String(data.text), event: number });
  }
  return exchanges;
}
