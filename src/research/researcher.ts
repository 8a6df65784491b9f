import { z } from "zod";
import { asData } from "../agents/guard.ts";
import { promptNamed } from "../agents/prompts.ts";
import type { Runner } from "../agents/types.ts";
import type { Run } from "../engine/types.ts";
import { titleOf } from "../report/citations.ts";
import { shorten } from "../report/plain.ts";
import { bullets, oneLine, paragraphs, plural } from "../text.ts";
import { unlessCapped } from "./caps.ts";
import type { ResearchContext } from "./context.ts";
import { KEPT_AFTER } from "./effort.ts";
import { askWithEvidence, pick } from "./evidence.ts";
import { commission } from "./prompting.ts";
import { listOf, passageLabels, phrase } from "./schemas.ts";
import { lookAt } from "./sides.ts";
import type { Evidence, ResearchFinding, ResearchTask } from "./state.ts";
import { firstSearch } from "./tools/first-search.ts";
import { type Looking, researchTools } from "./tools/tools.ts";

const MOST_MISSING = 3;
const MOST_KEPT = 40;
/** Passages to keep when no model chooses, and when a model finds that none answers. */
const EXTRACTS = 8;
const CLOSEST = 2;
const TURN_TOKENS = 1000;

const ResearcherResult = z.object({
  keep: passageLabels(MOST_KEPT),
  finding: phrase(),
  missing: listOf(phrase(), MOST_MISSING),
});

type Choice = Pick<z.infer<typeof ResearcherResult>, "finding" | "missing"> & { ids: string[] };
type Judgement = Evidence & Pick<ResearchFinding, "outcome" | "summary" | "missing" | "stopped">;

/** Searches and reads until its question is answered, and keeps the evidence by pointing at it. */
export async function researcher(
  whole: Run,
  task: ResearchTask,
  context: ResearchContext,
): Promise<{ findings: ResearchFinding[] }> {
  const run = whole.keeping(KEPT_AFTER.research);
  const { runner, effort } = context;
  const { text: question, side, searches } = task.question;
  const looking = await lookAt(side, context);
  const first = await firstSearch(run, looking, searches, effort.firstCharacters, {
    agent: "research/researcher",
    question,
  });
  const results = looking.shown.show(first);

  const bestIds = first.excerpts.flatMap(({ passages }) => passages.map(({ id }) => id));
  const best = (count: number, outcome: "ranked" | "nothing"): Judgement => {
    const evidence = pick(looking.shown.evidence(), bestIds.slice(0, count));
    return { ...evidence, outcome: evidence.passages.length > 0 ? outcome : "nothing", summary: "", missing: [] };
  };
  async function judge(by: Runner): Promise<Judgement> {
    const choice = await choose(run, task, results, looking, by, context);
    if (!choice) return best(EXTRACTS, "ranked");
    const missing = choice.missing
      .slice(0, MOST_MISSING)
      .map((text) => shorten(oneLine(text), 300))
      .filter(Boolean);
    if (choice.ids.length === 0) return { ...best(CLOSEST, "nothing"), missing };
    const evidence = pick(looking.shown.evidence(), choice.ids.slice(0, MOST_KEPT));
    return {
      ...evidence,
      outcome: missing.length > 0 ? "partly" : "answered",
      summary: shorten(oneLine(choice.finding), 400),
      missing,
    };
  }
  const judgement =
    runner && !first.stopped
      ? await unlessCapped(
          () => judge(runner),
          () => best(EXTRACTS, "ranked"),
        )
      : best(EXTRACTS, "ranked");

  const finding = { round: task.round, side, question, ...looking.shown.retrieval, ...judgement };
  announce(run, finding);
  return { findings: [finding] };
}

async function choose(
  run: Run,
  task: ResearchTask,
  results: string,
  looking: Looking,
  runner: Runner,
  context: ResearchContext,
): Promise<Choice | undefined> {
  const { shown } = looking;
  const { effort, input, prompts } = context;
  const { text: question, side, searches } = task.question;
  const prompt = promptNamed(prompts, "researcher");
  const job = paragraphs(
    commission(context, side),
    task.known.length > 0 && `Known from earlier rounds:\n${bullets(task.known)}`,
    task.others.length > 0 && `Others have these:\n${bullets(task.others)}`,
    `Your question: ${question}\nKeep at most ${Math.min(MOST_KEPT, Math.ceil(effort.kept / (task.others.length + 1)))} passages.`,
  );
  const searched = `Searched for: ${searches.map(({ words }) => shorten(words, 100)).join("; ")}`;
  const maxTurns = prompt.maxTurns ?? effort.turns[task.kind === "fact" ? "fact" : "survey"];
  const agent = { prompt, result: ResearcherResult, maxOutputTokens: TURN_TOKENS, about: { question } };

  const looked = await runner.run(run, {
    ...agent,
    key: "look",
    task: paragraphs(job, searched, asData("search", results), `You have at most ${maxTurns} turns.`),
    tools: researchTools(looking, { approvedWordsOnly: side === "web" && Boolean(input.questions) }),
    maxTurns,
    hasFallback: true,
    check({ keep, missing }) {
      const unknown = keep.filter((label) => !shown.passageAt(label));
      if (unknown.length > 0) return `You were shown no passage ${unknown.join(", ")}.`;
      const givesUp = missing.length > 0 || keep.length === 0;
      return givesUp && shown.looks === 1
        ? "Look for what is missing first: search in other words, or open the likeliest document."
        : undefined;
    },
  });
  if (looked.ok)
    return { ...looked.value, ids: looked.value.keep.flatMap((label) => shown.passageAt(label)?.passage.id ?? []) };

  // A model that cannot call tools, or does not finish, chooses in one call from what has been found.
  const seen = shown.evidence();
  if (seen.passages.length === 0) return { ids: [], finding: "", missing: [] };
  const chosen = await askWithEvidence(runner, {
    evidence: seen,
    instructions: prompt.text + job,
    ask: (key, { text }) =>
      runner.run(run, { ...agent, key, task: paragraphs(job, text, "You have no tools now. Reply with the result.") }),
  });
  const ids = chosen.ok ? chosen.shown.resolveAll(chosen.value.keep) : [];
  if (chosen.ok && (ids.length > 0 || chosen.value.keep.length === 0)) return { ...chosen.value, ids };
  run.warn("A researcher's reply was unusable, so its passages were chosen by their words alone.");
  return undefined;
}

function announce(run: Run, { question, outcome, sources, passages, missed }: ResearchFinding): void {
  for (const { url, reason } of missed) run.emit("missed", `Missed ${url}: ${reason}`, { url, reason });
  const used = outcome === "nothing" ? [] : sources;
  for (const source of used) {
    const { id, url, path, reason } = source;
    const title = titleOf(source, 100);
    run.emit("source", `Source: ${title} (${path ?? url})`, { id, title, url, reason, question });
  }
  const kept = outcome === "nothing" ? "Nothing" : plural(passages.length, "passage");
  run.emit("finding", `${kept} kept for: ${question}`, { question, outcome });
}
