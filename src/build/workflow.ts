import { END, type LangGraphRunnableConfig, Send, START, StateGraph } from "@langchain/langgraph/web";
import { node, runGraph } from "../engine/graph.ts";
import { BudgetStop } from "../engine/interruptions.ts";
import type { Run, Workflow } from "../engine/types.ts";
import { paragraphs } from "../text.ts";
import { carryOnBuild, reopenBuild } from "./carry-on.ts";
import { causesAcrossTeams } from "./checks/causes.ts";
import { type BuildContext, buildRefusal, cleanUp, withBuildContext } from "./context.ts";
import { decide } from "./decide.ts";
import type { TeamDocument } from "./documents.ts";
import type { BuildInput } from "./input.ts";
import { openInbox } from "./messages.ts";
import { prepareBuild } from "./prepare.ts";
import { section } from "./render.ts";
import { openBuild } from "./start.ts";
import { BuildState, type BuildUpdate, FIRST_STATE, type Move, type TeamAssignment } from "./state.ts";
import { sumUp } from "./summary.ts";
import { announceTurns, takeTurn } from "./turn.ts";
import { askAboutInconclusive, listen } from "./user.ts";
import { freshVerdicts } from "./verdicts.ts";

type TurnInput = BuildState & { assignment: TeamAssignment };

const eachLap = { key: ({ lap }: Pick<BuildState, "lap">) => lap };

/** A team that could not get through its gates ends the build. Otherwise the next move is decided afresh. */
async function choose(run: Run, state: BuildState, build: BuildContext): Promise<BuildUpdate> {
  if (state.failures.length > 0) return { move: { type: "stop", reason: state.failures.join("\n\n") } };
  const { runner, roster } = build;
  const verdicts = freshVerdicts(state.documents, roster.teams);
  const sameCause = await causesAcrossTeams(run, { runner, prompts: roster.conductor.specialists }, verdicts);
  const move = await decide(run, { ...state, sameCause }, build);
  return { sameCause, ...announceTurns(run, state, withLastStall(move, state)) };
}

/** Told nothing, a team that is tried again would stall in the same way. */
function withLastStall(move: Move, { resumed, turns }: BuildState): Move {
  if (move.type !== "work" || resumed?.afterTurns !== turns.length) return move;
  const stall = section("Why the last try stopped. Its work is gone", paragraphs(...resumed.failures));
  const assignments = move.assignments.map((it) => ({ ...it, instruction: paragraphs(it.instruction, stall) }));
  return { ...move, assignments };
}

async function askUser(run: Run, state: BuildState, build: BuildContext): Promise<BuildUpdate> {
  const update = await askAboutInconclusive(run, state, build);
  return update.move ? announceTurns(run, state, update.move) : update;
}

/** One node serves every team, since users add their own. Its step takes the team's name. */
function work(task: TurnInput, config: LangGraphRunnableConfig): Promise<BuildUpdate> {
  const turn = (run: Run, state: TurnInput, build: BuildContext) =>
    takeTurn(run, state.documents, state.assignment, build, openInbox(state, build));
  return node(task.assignment.team, turn, eachLap)(task, config);
}

/** Teams that are assigned together, such as QA and Security, work at the same time. */
function follow(state: BuildState) {
  const { move } = state;
  if (move.type === "work") {
    return move.assignments.map((assignment) => new Send("work", { ...state, assignment }));
  }
  return move.type === "consult" ? "consult" : "sum_up";
}

export const buildGraph = new StateGraph(BuildState)
  .addNode("listen", node("listen", listen, eachLap))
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
    return withBuildContext(run, input, settings, start, (build) => conduct(run, start.documents, build));
  },
};

/** Runs the graph, and again each time that the user resumes a build which it stopped. */
async function conduct(run: Run, documents: TeamDocument[], build: BuildContext) {
  let state: BuildState = { ...FIRST_STATE, ...build.input.carried?.state, documents };
  const keepState = (latest: BuildState) => {
    state = latest;
  };
  try {
    // A summary describes one stop. It is shown outside any step, so that going on takes it away.
    run.show({ final_report: null });
    await prepareBuild(run, state, build);
    for (;;) {
      keepState(await runGraph(buildGraph, state, run, build, keepState));
      const { move, branch, summary, lap, turns, failures } = state;
      run.show({ final_report: summary });
      if (move.type !== "stop") return { branch, summary };
      run.halt(`stop-${lap}`, `The build is not complete. ${move.reason.split("\n")[0]}`);
      run.show({ final_report: null });
      keepState({ ...state, failures: [], resumed: { afterTurns: turns.length, failures } });
    }
  } catch (error) {
    if (error instanceof BudgetStop)
      await sumUp(run, { ...state, move: { type: "stop", reason: error.message } }, build);
    throw error;
  }
}
