import { askPerson, OWN_WORDS } from "../agents/answers.ts";
import type { Run } from "../engine/types.ts";
import { paragraphs } from "../text.ts";
import type { BuildContext } from "./context.ts";
import { bodyOf, firstVersion, latest, nextVersion, publish } from "./document-versions.ts";
import type { TeamDocument } from "./documents.ts";
import { type ReadMessage, readMessages } from "./messages.ts";
import { mendRecipe } from "./recipe/mend.ts";
import { section } from "./render.ts";
import type { BuildState, BuildUpdate, OpenCheck } from "./state.ts";
import { assign } from "./verdicts.ts";

/**
 * Acts on what the user sent while teams worked. A change makes a new version of the idea, so the brief goes stale. It
 * also lets a build go on whose team has just stalled.
 */
export async function listen(run: Run, state: BuildState, build: BuildContext): Promise<BuildUpdate> {
  const messages = await readMessages(run, "messages", state.heard, state, build);
  const changed = [...changedIdea(run, messages, state, build), ...reopenedChoices(messages, state)];
  const recipeWishes = paragraphs(...messages.map(({ changesRecipe, text }) => changesRecipe && text));
  const isChange = changed.length > 0 || recipeWishes !== "";
  const failures = isChange ? [] : state.failures;
  const stale = failures.length > 0 ? [] : await mendRecipe(run, state, build, recipeWishes);
  const heard = messages.at(-1)?.number ?? state.heard;
  const remarks = isChange ? [] : messages.map(({ text }) => text);
  return { lap: state.lap + 1, heard, failures, remarks, documents: [...changed, ...stale] };
}

function changedIdea(
  run: Run,
  messages: ReadMessage[],
  { documents }: BuildState,
  build: BuildContext,
): TeamDocument[] {
  const idea = bodyOf(documents, "idea");
  if (!idea || !messages.some(({ changesRequest }) => changesRequest)) return [];
  const changed = firstVersion("idea", { ...idea, changes: [...idea.changes, ...messages.map(({ text }) => text)] });
  return [publish(run, { ...changed, version: nextVersion(documents, "idea") }, build.roster.teams)];
}

/** Made from nothing, such a document is stale, so its team is called again. */
function reopenedChoices(messages: ReadMessage[], { documents }: BuildState): TeamDocument[] {
  return messages.flatMap(({ reopens }) => {
    const document = reopens && latest(documents, reopens);
    return document ? { ...document, madeFrom: {}, isReopened: true } : [];
  });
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
