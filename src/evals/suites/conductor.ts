import type { Runner } from "../../agents/types.ts";
import { decide } from "../../build/decide.ts";
import { bodyOf, inputsOf, latest, nextVersion } from "../../build/document-versions.ts";
import { type Body, type Finding, type TeamDocument, verdictOf } from "../../build/documents.ts";
import type { Move, Situation } from "../../build/state.ts";
import { briefFromText } from "../../build/supplied-brief.ts";
import { loadRoster } from "../../build/teams/load.ts";
import type { Team } from "../../build/teams/types.ts";
import type { EvalCase } from "../data.ts";
import { trial } from "../trial.ts";
import { type Mark, SHIPPED, type Suite } from "../types.ts";

type Entry = EvalCase<"situations">["history"][number];
/** `chosen` is absent when the choice takes a model and there was none. */
type Output = Pick<EvalCase<"situations">, "idea" | "next"> & { chosen?: string; reason?: string };
type Name = "right team, by rule" | "right team, by model";

class ModelNeeded extends Error {}
const NO_MODEL = { run: () => Promise.reject(new ModelNeeded()) } as unknown as Runner;

export const conductorSuite: Suite<Output, Name> = {
  cases: "situations",
  scores: { "right team, by rule": {}, "right team, by model": { needs: ["model"] } },

  run(run, { cases, context, settings }) {
    const roster = loadRoster(settings);
    const runner = context.runner ?? NO_MODEL;
    // A provider is named so that Research is on offer. No team is ever started.
    const conductor = { roster, runner, input: { search: ["wikipedia"] } };
    const trials = cases.situations.map(({ id, idea, history, next }) =>
      trial(run, { arm: SHIPPED, id }, async (run): Promise<Output> => {
        try {
          const move = await decide(
            run,
            situationAfter([{ kind: "idea", text: idea }, ...history], roster.teams),
            conductor,
          );
          return { idea, next, ...describe(move) };
        } catch (error) {
          if (error instanceof ModelNeeded) return { idea, next };
          throw error;
        }
      }),
    );
    return Promise.all(trials);
  },

  score: (_run, trials) =>
    trials.flatMap(({ arm, id, usage, output: { idea, next, chosen, reason = "" } }): Mark<Name>[] => {
      if (chosen === undefined) return [];
      const score = usage.model_calls > 0 ? "right team, by model" : "right team, by rule";
      const note = `${idea}\nExpected ${next.join(" or ")}, chose ${chosen}. ${reason}`;
      return [{ arm, id, score, value: Number(next.includes(chosen)), note }];
    }),
};

function describe(move: Move): Pick<Output, "chosen" | "reason"> {
  if (move.type !== "work") return { chosen: move.type };
  const teams = move.assignments.map(({ team }) => team);
  return { chosen: teams.sort().join("+"), reason: move.assignments[0]?.reason };
}

/** The situation after these documents were written, in this order. */
function situationAfter(history: Entry[], teams: Team[]): Situation {
  const { documents, turns }: Situation = { documents: [], turns: [], waived: [] };
  for (const entry of history) {
    const team = teams.find(({ gives }) => gives === entry.kind);
    const [version, brief] = [nextVersion(documents, entry.kind), latest(documents, "brief")?.version ?? 0];
    const rework = entry.kind === "feature" && latest(documents, "feature")?.madeFrom.brief === brief;
    if (team) turns.push({ team: team.name, reason: "It was next.", brief, rework });
    const madeFrom = team ? inputsOf(documents, teams, team) : {};
    documents.push({
      kind: entry.kind,
      version,
      team: team?.name ?? "user",
      madeFrom,
      body: bodyFor(entry, documents),
    });
  }
  return { documents, turns, waived: [] };
}

function bodyFor(entry: Entry, documents: TeamDocument[]): Body {
  switch (entry.kind) {
    case "idea":
      return { text: entry.text, changes: [] };
    case "report":
      return { text: entry.text };
    case "brief":
      return { ...briefFromText(entry.text, ""), hasInterface: entry.hasInterface, openQuestions: entry.openQuestions };
    case "design":
      return { direction: "Chosen", summary: entry.text, html: "", mockup: "", screenshots: [], openPoints: [] };
    case "feature":
      return {
        commit: `commit-${nextVersion(documents, "feature")}`,
        summary: entry.text,
        surface: "web",
        howToTry: "",
        decisions: [],
        changedFiles: [],
        routes: [],
        openPoints: [],
        commands: {},
        tests: { passed: 1, added: [], failingAtStart: [] },
      };
    default: {
      const checks = [{ name: "main", status: entry.verdict, detail: entry.finding ?? "" }];
      const findings = entry.finding ? [blocking(entry.finding)] : [];
      const commit = bodyOf(documents, "feature")?.commit ?? "";
      return { commit, checks, findings, summary: "", verdict: verdictOf({ checks, findings }) };
    }
  }
}

function blocking(title: string): Finding {
  return {
    id: title,
    title,
    check: "main",
    severity: "high",
    steps: [],
    evidence: "",
    screenshots: [],
    blocking: true,
  };
}
