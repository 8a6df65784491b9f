import { END, type LangGraphRunnableConfig, Send, START, StateGraph } from "@langchain/langgraph/web";
import { node, runGraph } from "../engine/graph.ts";
import type { Run, Workflow } from "../engine/types.ts";
import { carryOnBuild, reopenBuild } from "./carry-on.ts";
import { causesAcrossTeams } from "./checks/causes.ts";
import { type BuildContext, buildRefusal, cleanUp, preflight, withBuildContext } from "./context.ts";
import { decide } from "./decide.ts";
import type { BuildInput } from "./input.ts";
import { openBuild } from "./start.ts";
import { BuildState, type BuildUpdate, type TeamAssignment } from "./state.ts";
import { sumUp } from "./summary.ts";
import { announceTurns, takeTurn } from "./turn.ts";
import { askAboutInconclusive, readMessages } from "./user.ts";
import { freshVerdicts } from "./verdicts.ts";

type TurnInput = Pick<BuildState, "lap" | "documents"> & { assignment: TeamAssignment };

const eachLap = { key: ({ lap }: Pick<BuildState, "lap">) => lap };

/** A team that could not get through its gates ends the build. Otherwise the next move is decided afresh. */
async function choose(run: Run, state: BuildState, build: BuildContext): Promise<BuildUpdate> {
  if (state.failures.length > 0) return { move: { type: "stop", reason: state.failures.join("\n\n") } };
  const { runner, roster } = build;
  const verdicts = freshVerdicts(state.documents, roster.teams);
  const sameCause = await causesAcrossTeams(run, { runner, prompts: roster.conductor.specialists }, verdicts);
  return { sameCause, ...announceTurns(run, state, await decide(run, { ...state, sameCause }, build)) };
}

async function askUser(run: Run, state: BuildState, build: BuildContext): Promise<BuildUpdate> {
  const update = await askAboutInconclusive(run, state, build);
  return update.move ? announceTurns(run, state, update.move) : update;
}

/** One node serves every team, since users add their own. Its step takes the team's name. */
function work(task: TurnInput, config: LangGraphRunnableConfig): Promise<BuildUpdate> {
  const turn = (run: Run, { documents, assignment }: TurnInput, build: BuildContext) =>
    takeTurn(run, documents, assignment, build);
  return node(task.assignment.team, turn, eachLap)(task, config);
}

/** Teams that are assigned together, such as QA and Security, work at the same time. */
function follow({ move, lap, documents }: BuildState) {
  if (move.type === "work") {
    return move.assignments.map((assignment) => new Send("work", { lap, documents, assignment }));
  }
  return move.type === "consult" ? "consult" : "sum_up";
}

export const buildGraph = new StateGraph(BuildState)
  .addNode("listen", node("listen", readMessages, eachLap))
  .addNode("choose", node("choose", choose, eachLap))
  .addNode("work", work)
  .addNode("consult", node("consult", askUser, eachLap))
  .addNode("sum_up", node("sum_up", sumUp))
  .addEdge(START, "listen")
  .addEdge("listen", "choose")
  .addConditionalEdges("choose", follow, ["work", "consult", "sum_up"])
  .addEdge("work", "listen")
  // After a waiver the move is still "consult", and what comes next is decided again.
  .addConditionalEdges("consult", (state) => (state.move.type === "consult" ? "listen" : follow(state)), [
    "listen",
    "work",
    "sum_up",
  ])
  .addEdge("sum_up", END)
  .compile();

export const buildWorkflow: Workflow<BuildInput, { branch?: string; summary: string }> = {
  kind: "build",
  version: 2,
  carryOn: carryOnBuild,
  refusal: buildRefusal,
  cleanUp,
  async run(run, input, settings) {
    const { carried } = input;
    const start = await run.step("start", (step) =>
      carried ? reopenBuild(step, carried, settings) : openBuild(step, input, settings),
    );
    return withBuildContext(run, input, settings, start, async (build) => {
      await preflight(run, build.roster.teams, start.documents, build);
      const state = { ...carried?.state, documents: start.documents };
      const { move, branch, summary } = await runGraph(buildGraph, state, run, build);
      if (move.type === "stop") throw new Error(`The build is not complete. ${move.reason.split("\n")[0]}`);
      return { branch, summary };
    });
  },
};
