import { asData } from "../agents/guard.ts";
import { rethrowInterruption } from "../engine/interruptions.ts";
import { CallFailure } from "../engine/retry.ts";
import type { Run } from "../engine/types.ts";
import { messageOf } from "../errors.ts";
import { redactKeys } from "../settings.ts";
import { paragraphs } from "../text.ts";
import { type Body, type CheckSummary, type Document, verdictOf } from "./documents.ts";
import { addToLedger } from "./ledger.ts";
import { renderDocument } from "./render.ts";
import { bodyOf, fresh, inputsOf, latest, nextVersion, publish } from "./shelf.ts";
import type { Stage } from "./stage.ts";
import type { Assignment, BuildUpdate, Move, Situation } from "./state.ts";
import { codeOf, isBuiltIn } from "./teams/code.ts";
import { restoreRecipe } from "./teams/engineering/recipe.ts";
import { teamNamed } from "./teams/load.ts";
import { type Team, type TeamContext, TeamStop } from "./teams/types.ts";
import { judgedCommit, judges } from "./verdicts.ts";

/** Stores and shows who was chosen and why, before any of them starts. */
export function announceTurns(run: Run, { documents, turns }: Situation, move: Move): BuildUpdate {
  if (move.type !== "work") return { move };
  const brief = latest(documents, "brief")?.version ?? 0;
  const added = move.assignments.map(({ team, reason, rework }) => ({
    team,
    reason,
    brief,
    rework: rework.length > 0,
  }));
  for (const turn of added) run.emit("turn", `Next: ${turn.team}. ${turn.reason}`, { ...turn });
  run.show({ turns: [...turns, ...added].map(({ team, reason }) => ({ team, reason })) });
  return { move, turns: added };
}

/** Runs one team on the fresh documents, and publishes what it gives. Call it inside a step. */
export async function takeTurn(
  run: Run,
  documents: Document[],
  assignment: Assignment,
  stage: Stage,
): Promise<BuildUpdate> {
  const team = teamNamed(stage.roster, assignment.team);
  const context = contextFor(run, team, documents, stage, assignment);
  // A replay skips finished turns, so the worktree is put where they left it.
  const commit = bodyOf(documents, "feature")?.commit;
  if (commit) await stage.workspace.moveTo(commit);
  await restoreRecipe(run, stage.workspace);

  let body: Body | undefined;
  try {
    body = judges(team) ? await judge(context) : await (await codeOf(team)).run(context);
  } catch (error) {
    if (error instanceof TeamStop) return { failures: [error.message] };
    throw error;
  }
  if (!body) return {};

  const madeFrom = inputsOf(documents, stage.roster.teams, team);
  const document = publish(run, { kind: team.gives, version: context.version, team: team.name, madeFrom, body });
  if (!("tests" in body)) return { documents: [document] };
  return { documents: [document], branch: await deliver(run, body.commit, documents, stage) };
}

export function contextFor(
  run: Run,
  team: Team,
  documents: Document[],
  { roster, ...build }: Stage,
  { instruction, rework }: Pick<Assignment, "instruction" | "rework"> = { instruction: "", rework: [] },
): TeamContext {
  const kinds = new Set(documents.map(({ kind }) => kind));
  const held = [...kinds].flatMap(
    (kind) => (kind === team.gives ? latest(documents, kind) : fresh(documents, roster.teams, kind)) ?? [],
  );
  // A built-in team's code knows nothing of documents that added teams give, so it gets them with its instruction.
  const advice = held
    .filter((document) => isBuiltIn(team.name) && team.uses.includes(document.kind) && !isBuiltIn(document.team))
    .filter((document) => document.team !== "user")
    .map(({ kind, body }) => asData(kind, renderDocument(body)));
  return {
    ...build,
    run,
    team,
    documents: Object.fromEntries(held.map(({ kind, body }) => [kind, body])),
    instruction: paragraphs(instruction, ...advice),
    rework,
    version: nextVersion(documents, team.gives),
  };
}

/** The verdict gate. A team that crashes, or looks at another commit, is inconclusive, and code counts the checks. */
async function judge(context: TeamContext): Promise<CheckSummary> {
  const commit = judgedCommit(context);
  try {
    const body = await (await codeOf(context.team)).run(context);
    if (!body || !("verdict" in body) || body.commit !== commit) throw new TeamStop("It did not judge this commit.");
    return { ...body, verdict: verdictOf(body) };
  } catch (error) {
    rethrowInterruption(error);
    context.run.signal.throwIfAborted();
    // A bad key or a spent quota is no fact about the app. The run fails, and can be resumed.
    if (error instanceof CallFailure) throw error;
    const detail = redactKeys(messageOf(error), context.settings);
    const checks = [{ name: "all", status: "inconclusive" as const, detail }];
    return { commit, verdict: "inconclusive", summary: "The team could not finish.", checks, findings: [] };
  }
}

async function deliver(run: Run, commit: string, documents: Document[], { workspace }: Stage): Promise<string> {
  const name = branchName(bodyOf(documents, "brief")?.title ?? "");
  const branch = await run.step("deliver", () => workspace.deliver(commit, name));
  await addToLedger(run, "branch", "branches", branch, `The work so far is on the branch ${branch}`);
  run.show({ branch });
  return branch;
}

function branchName(title: string): string {
  const withoutAccents = title.normalize("NFKD").replace(/\p{M}/gu, "");
  const words = withoutAccents.toLowerCase().match(/[a-z0-9]+/g) ?? ["feature"];
  return `conductor/${words.join("-").slice(0, 50).replace(/-$/, "")}`;
}
