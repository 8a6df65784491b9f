import { asData } from "../agents/guard.ts";
import type { Run } from "../engine/types.ts";
import { paragraphs } from "../text.ts";
import { earlierAnswers } from "./carry-on.ts";
import type { BuildContext } from "./context.ts";
import { bodyOf, fresh, inputsOf, latest, nextVersion, publish, renderDocument } from "./document-versions.ts";
import type { Body, TeamDocument } from "./documents.ts";
import { addToLedger } from "./ledger.ts";
import { Overtaken } from "./messages.ts";
import { restoreRecipe } from "./recipe/recipe.ts";
import type { BuildUpdate, Move, Situation, TeamAssignment } from "./state.ts";
import { testResults, workThroughGates } from "./team-gates.ts";
import { teamNamed } from "./teams/load.ts";
import { amendsFeature, type Inbox, type Team, type TeamContext, TeamStop } from "./teams/types.ts";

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
  documents: TeamDocument[],
  assignment: TeamAssignment,
  build: BuildContext,
  inbox?: Inbox,
): Promise<BuildUpdate> {
  const { teams } = build.roster;
  const team = teamNamed(build.roster, assignment.team);
  const context = { ...teamContextFor(run, team, documents, build, assignment), inbox };
  // A replay skips finished turns, so the worktree is put where they left it.
  const commit = bodyOf(documents, "feature")?.commit;
  if (commit) await build.workspace.moveTo(commit);
  await restoreRecipe(run, build.workspace);

  const startTree = build.workspace.tree;
  let body: Body | undefined;
  try {
    const text = await team.code.answer?.(context);
    if (text) {
      const about = { version: nextVersion(documents, "answer"), madeFrom: inputsOf(documents, teams, team) };
      return { documents: [publish(run, { kind: "answer", team: team.name, ...about, body: { text } }, teams)] };
    }
    body = await workThroughGates(team, context);
  } catch (error) {
    if (!(error instanceof TeamStop || error instanceof Overtaken)) throw error;
    // A replay skips this turn, so the next one must not depend on its unfinished work.
    await build.workspace.moveTo(startTree);
    if (error instanceof TeamStop) return { failures: [error.message] };
    run.emit("overtaken", `The turn of ${team.name} ended early, because of your message.`, { team: team.name });
    return {};
  }
  if (!body) return team.gates.includes("tests") ? { failures: [`${team.name} gave no ${team.gives}.`] } : {};

  const amended = amendsFeature(team) ? await amendFeature(context, documents) : [];
  const madeFrom = inputsOf([...documents, ...amended], teams, team);
  const own = { kind: team.gives, version: context.version, team: team.name, madeFrom, body };
  const published = [...amended, own].map((document) => publish(run, document, teams));
  const feature = bodyOf(published, "feature");
  return { documents: published, ...(feature && { branch: await deliver(run, feature.commit, documents, build) }) };
}

export function teamContextFor(
  run: Run,
  team: Team,
  documents: TeamDocument[],
  { roster, ...build }: BuildContext,
  { instruction, rework }: Pick<TeamAssignment, "instruction" | "rework"> = { instruction: "", rework: [] },
): TeamContext {
  const kinds = new Set(documents.map(({ kind }) => kind));
  const held = [...kinds].flatMap(
    (kind) => (kind === team.gives ? latest(documents, kind) : fresh(documents, roster.teams, kind)) ?? [],
  );
  const rendered = Object.fromEntries(held.map((document) => [document.kind, renderDocument(document, roster.teams)]));
  // A team's code cannot know who will inform it, so those documents come with its instruction.
  const advice = (team.informedBy ?? []).map((kind) => rendered[kind] && asData(kind, rendered[kind]));
  return {
    ...build,
    run,
    team,
    documents: Object.fromEntries(held.map(({ kind, body }) => [kind, body])),
    rendered,
    instruction: paragraphs(instruction, earlierAnswers(build.input), ...advice),
    rework,
    version: nextVersion(documents, team.gives),
    isReopened: latest(documents, team.gives)?.isReopened,
  };
}

/** Commits what a team changed on top of the feature. The feature's next version names that commit, so it is judged. */
async function amendFeature(context: TeamContext, documents: TeamDocument[]): Promise<TeamDocument[]> {
  const { run, workspace, team, base } = context;
  const [previous, feature] = [latest(documents, "feature"), bodyOf(documents, "feature")];
  if (!previous || !feature) return [];
  if ((await workspace.changedFiles(feature.commit, workspace.tree)).length === 0) {
    // Its own document may say otherwise. After rework, the files of its earlier turn may need no change.
    const hasAmended = documents.some((each) => each.kind === "feature" && each.team === team.name);
    if (!hasAmended) run.warn(`The team ${team.name} changed no file.`);
    return [];
  }
  const { tests } = await testResults(context, workspace.tree);
  const count = (wanted: string): number => tests.filter(({ status }) => status === wanted).length;
  const commit = await run.step("commit", () => workspace.commit(`Add the ${team.gives}`, feature.commit));
  const body = {
    ...feature,
    commit,
    changedFiles: (await workspace.changedFiles(base, commit)).map(({ path }) => path),
    tests: { ...feature.tests, passed: count("passed"), failed: count("failed"), skipped: count("skipped") },
  };
  return [{ ...previous, version: previous.version + 1, team: team.name, body }];
}

async function deliver(
  run: Run,
  commit: string,
  documents: TeamDocument[],
  { workspace }: BuildContext,
): Promise<string> {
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
