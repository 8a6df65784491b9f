import { z } from "zod";
import { askPerson, OWN_WORDS } from "../agents/answers.ts";
import { promptNamed } from "../agents/prompts.ts";
import type { Run } from "../engine/types.ts";
import { paragraphs } from "../text.ts";
import type { BuildContext } from "./context.ts";
import { describeSituation, type RoutingContext } from "./decide.ts";
import { bodyOf, firstVersion, nextVersion, publish } from "./document-versions.ts";
import { mendRecipe } from "./recipe/mend.ts";
import { section } from "./render.ts";
import type { BuildState, BuildUpdate, OpenCheck } from "./state.ts";
import { assign } from "./verdicts.ts";

const Reading = z.object({ changesRequest: z.boolean(), changesRecipe: z.boolean().optional(), reply: z.string() });

/** Reads what the user sent while teams worked. A change makes a new version of the idea, so the brief goes stale. */
export async function readMessages(run: Run, state: BuildState, build: BuildContext): Promise<BuildUpdate> {
  const { recipeWishes, ...update } = await interpretMessages(run, state, build);
  const stale = state.failures.length > 0 ? [] : await mendRecipe(run, state, build, recipeWishes);
  return { ...update, documents: [...(update.documents ?? []), ...stale] };
}

async function interpretMessages(
  run: Run,
  state: BuildState,
  { runner, roster }: RoutingContext,
): Promise<BuildUpdate & { recipeWishes?: string }> {
  const lap = state.lap + 1;
  const messages = await run.messages("messages", state.heard);
  const heard = messages.at(-1)?.number;
  if (heard === undefined) return { lap };

  const texts = messages.map(({ text }) => text);
  const reading = await runner.run(run, {
    key: "reading",
    prompt: promptNamed(roster.conductor.specialists, "listener"),
    task: paragraphs(describeSituation(state, roster.teams), section("The user's messages", texts)),
    result: Reading,
  });
  // A message that could not be read is safer taken as a change than dropped.
  const { changesRequest, reply } = reading.ok ? reading.value : { changesRequest: true, reply: "Revising the brief." };
  run.emit("conductor.reply", reply, { changesRequest });
  const idea = bodyOf(state.documents, "idea");
  const recipeWishes = reading.ok && reading.value.changesRecipe ? paragraphs(...texts) : undefined;
  if (!changesRequest || !idea) return { lap, heard, recipeWishes };

  const changed = firstVersion("idea", { ...idea, changes: [...idea.changes, ...texts] });
  return {
    lap,
    heard,
    recipeWishes,
    documents: [publish(run, { ...changed, version: nextVersion(state.documents, "idea") }, roster.teams)],
  };
}

/** Asks what to do about checks that stayed inconclusive. `--yes` never answers this. */
export async function askAboutInconclusive(run: Run, state: BuildState, build: BuildContext): Promise<BuildUpdate> {
  const { move } = state;
  const checks = move.type === "consult" ? move.checks : [];
  const names = checks.map(({ name }) => name);
  const details = checks.map(({ name, detail }) => `**${name}**: ${detail}`);
  const question = {
    kind: "inconclusive",
    text: paragraphs(
      section("These checks reached no verdict", details),
      "Mend the cause and answer `retry`, say how the recipe must change, answer `waive` with the names of checks to go without, or answer `stop`.",
    ),
    options: [
      { value: "retry", label: "Try them again" },
      ...names.map((name) => ({ value: `waive ${name}`, label: `Go without ${name}` })),
      ...(names.length > 1 ? [{ value: `waive ${names.join(", ")}`, label: "Go without all of them" }] : []),
      { value: "stop", label: "Stop here, not complete" },
    ],
    data: { checks },
  };
  const isWaiver = (text: string): boolean => checksWaivedBy(text, checks).length > 0;
  const rules = {
    parse: (text: string) => (isWaiver(text) ? { choice: text, words: "" } : undefined),
    ownWords: "Says how the recipe must change: the data, accounts, variables or commands that the app is run with.",
    needsConfirming: isWaiver,
  };
  const { choice, words } = await askPerson(run, "answer-1", question, rules, build);

  if (choice === "retry" || choice === OWN_WORDS) {
    const documents = await mendRecipe(run, state, build, choice === OWN_WORDS ? words : "");
    const teams = new Set([...checks, ...documents].map(({ team }) => team));
    return { documents, move: assign([...teams], "You asked for another try.") };
  }
  if (choice === "stop") {
    return { move: { type: "stop", reason: paragraphs("You stopped the build.", section("Not checked", details)) } };
  }
  const waived = checksWaivedBy(choice, checks);
  run.emit("waived", `You waived ${waived.join(", ")}`, { checks: waived });
  return { waived };
}

/** Nothing is waived unless every word names a check, so that "waive all but load" cannot waive load. */
function checksWaivedBy(text: string, checks: OpenCheck[]): string[] {
  const exact = checks.find(({ name }) => text === `waive ${name}`);
  if (exact) return [exact.name];
  if (text === `waive ${checks.map(({ name }) => name).join(", ")}`) return checks.map(({ name }) => name);
  const [verb, ...words] = text.toLowerCase().split(/[\s,]+/);
  if (verb !== "waive") return [];
  const matches = words
    .filter((word) => word && word !== "and")
    .map((word) => checks.filter(({ name, team }) => [word, `${team}/${word}`].includes(name)));
  return matches.every((found) => found.length === 1) ? matches.flat().map(({ name }) => name) : [];
}
