import { z } from "zod";
import type { Run } from "../engine/types.ts";
import type { Models } from "../models/types.ts";
import { titleOf } from "../report/citations.ts";
import { plainText, shorten } from "../report/plain.ts";
import { bullets, paragraphs, plural } from "../text.ts";
import { unlessCapped } from "./caps.ts";
import type { Context } from "./context.ts";
import { EFFORT, type Effort, KEPT_AFTER } from "./effort.ts";
import { consult, pick, SOURCE_TEXT_IS_DATA, withSources } from "./evidence.ts";
import { commission } from "./prompting.ts";
import { acceptQuestions, proposedQuestion, searchOf } from "./questions.ts";
import { gather } from "./retrieval/gather.ts";
import { listOf, passageLabels, phrase } from "./schemas.ts";
import type { Evidence, Finding, Task } from "./state.ts";

const MAX_NEXT = 2;

const reply = z.object({
  keep: passageLabels(EFFORT.deep.kept),
  finding: phrase(),
  answered: z.boolean(),
  next: listOf(proposedQuestion, MAX_NEXT),
});

const SYSTEM = `You are a researcher with one question from a larger topic. Choose the passages that a report should rest on. Go only by the passages, never by memory. ${SOURCE_TEXT_IS_DATA}

keep: labels such as "P2", best first. Keep a passage that answers the question or supplies a fact that the topic needs. Prefer specifics, primary sources and a second independent source for a key point, and keep both sides of a conflict. Leave out what only shares words with the question, or concerns a namesake.
finding: what they establish, with the names, in at most 20 words. Empty if nothing.
answered: true if they answer the heart of the question, even with details missing.
next: see the end of the request. Each has a question that names its subject, and one search of a few keywords, with a second in English if the first is not.

Reply with compact JSON only.`;

const NEXT = {
  chain:
    "next: the topic may need a chain of facts. Given these passages and any known facts, ask for the next missing link (at most two), using the names that were found. If your own question is still open, try other words. Empty once the passages and the known facts settle the topic.",
  leads:
    "next: at most two questions that these passages raise and the topic needs, or a new search if yours is still open.",
  retry: "next: empty if answered. Otherwise one new attempt at what is missing, in other words.",
  none: "next: empty.",
};

/** Passages to keep when no model chooses, and when a model finds that none answers. */
const EXTRACTS = 8;
const CLOSEST = 2;

type Judgement = Evidence & Pick<Finding, "outcome" | "summary" | "next" | "stopped">;

/** Searches, opens the pages, and keeps the passages that answer. */
export async function researcher(whole: Run, task: Task, context: Context): Promise<{ findings: Finding[] }> {
  const run = whole.keeping(KEPT_AFTER.research);
  const { models } = context;
  const { passages, sources, ...retrieval } = await gather(run, task, context);
  const candidates = { passages, sources };
  const unjudged = () => best(candidates, models ? context.effort.kept : EXTRACTS, "ranked");
  const judgement =
    models && passages.length > 0
      ? await unlessCapped(async () => (await judge(run, task, candidates, models, context)) ?? unjudged(), unjudged)
      : unjudged();

  const { round, lane, raisedBy, question } = task;
  const finding = {
    round,
    lane,
    raisedBy,
    question: question.text,
    searched: searchOf(question),
    seen: passages.map(({ id }) => id),
    ...retrieval,
    ...judgement,
  };
  announce(run, finding);
  return { findings: [finding] };
}

async function judge(run: Run, task: Task, evidence: Evidence, models: Models, context: Context) {
  const { kept } = context.effort;
  const job = paragraphs(
    commission(context, { reachesWeb: task.lane === "web" }),
    task.known.length > 0 && `Known from earlier rounds:\n${bullets(task.known)}`,
    `Your question: ${task.question.text}\nSearched for: ${task.question.queries.join("; ")}`,
  );
  const closing = `Keep at most ${kept}. ${whatNext(task, context.effort)}`;
  const answer = await consult(models, {
    evidence,
    instructions: SYSTEM + job + closing,
    ask: (key, passages) =>
      models.object(run, key, {
        name: "finding",
        tier: "fast",
        schema: reply,
        system: SYSTEM,
        prompt: paragraphs(job, passages, closing),
        maxOutputTokens: 500,
      }),
  });
  const ids = answer.ok ? answer.shown.resolveAll(answer.value.keep) : [];
  if (!answer.ok || (ids.length === 0 && (answer.value.keep.length > 0 || answer.value.answered))) {
    run.warn("A researcher's reply was unusable, so its passages were chosen by their words alone.");
    return undefined;
  }
  const next = acceptQuestions(answer.value.next, MAX_NEXT);
  if (ids.length === 0) return { ...best(evidence, CLOSEST, "nothing"), next };
  return {
    ...pick(evidence, ids.slice(0, kept)),
    outcome: answer.value.answered ? "answered" : "partly",
    summary: shorten(plainText(answer.value.finding), 300),
    next,
  } satisfies Judgement;
}

function whatNext({ kind, round }: Task, { rounds, followsLeads }: Effort): string {
  if (round >= rounds[kind]) return NEXT.none;
  if (kind === "fact") return NEXT.chain;
  return followsLeads ? NEXT.leads : NEXT.retry;
}

function best({ passages, sources }: Evidence, count: number, outcome: "ranked" | "nothing"): Judgement {
  const evidence = withSources(passages.slice(0, count), sources);
  return { ...evidence, outcome: passages.length > 0 ? outcome : "nothing", summary: "", next: [] };
}

function announce(run: Run, { question, outcome, sources, passages, missed }: Finding): void {
  for (const { url, reason } of missed) run.emit("missed", `Missed ${url}: ${reason}`, { url, reason });
  const used = outcome === "nothing" ? [] : sources;
  for (const source of used) {
    const { id, url, reason } = source;
    const title = titleOf(source, 100);
    run.emit("source", `Source: ${title} (${url})`, { id, title, url, reason, question });
  }
  const kept = outcome === "nothing" ? "Nothing" : plural(passages.length, "passage");
  run.emit("finding", `${kept} kept for: ${question}`, { question, outcome });
}
