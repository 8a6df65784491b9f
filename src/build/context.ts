import { openRunner } from "../agents/open.ts";
import { promptNamed } from "../agents/prompts.ts";
import type { Run } from "../engine/types.ts";
import { isHost, modelRefusal } from "../models/choice.ts";
import type { Settings } from "../settings.ts";
import { providerRefusal } from "../sources/web/choice.ts";
import { nameSome } from "../text.ts";
import { repositoryRefusal } from "../workspace/git/repository.ts";
import { sandboxRefusal } from "../workspace/sandbox/canaries.ts";
import { openWorkspace, removeWorkspaces } from "../workspace/workspace.ts";
import type { TeamDocument } from "./documents.ts";
import { type BuildInput, needsModel } from "./input.ts";
import type { BuildStart } from "./start.ts";
import { type Roster, withCode } from "./teams/load.ts";
import type { Build, Team } from "./teams/types.ts";
import { teamContextFor } from "./turn.ts";

/** A build with its teams, as the conductor's own steps get it. */
export interface BuildContext extends Build {
  roster: Roster;
}

export async function buildRefusal(input: BuildInput, settings: Settings): Promise<string | undefined> {
  if (!input.model) return needsModel();
  return (
    modelRefusal(input.model, settings) ??
    providerRefusal(input.search ?? [], settings) ??
    (await sandboxRefusal()) ??
    (await repositoryRefusal(input.repo, null))
  );
}

/** Opens the models and a private worktree for as long as this worker holds the run. */
export async function withBuildContext<T>(
  run: Run,
  input: BuildInput,
  settings: Settings,
  { roster, base }: BuildStart,
  work: (build: BuildContext) => Promise<T>,
): Promise<T> {
  if (!input.model) throw new Error(needsModel());
  const runner = await openRunner(input.model, settings);
  const rules = promptNamed(roster.conductor.specialists, "rules").text;
  // A host may have a shell and an editor of its own.
  const onOutsideChange = (paths: string[]) =>
    run.warn(`Something other than Conductor's tools changed ${nameSome(paths)} in the worktree. That was undone.`);
  const workspace = await openWorkspace({
    runId: run.id,
    repo: input.repo,
    base,
    settings,
    signal: run.signal,
    ...(isHost(input.model) && { onOutsideChange }),
  });
  return work({ input, settings, runner, rules, workspace, base, roster: withCode(roster) }).finally(() =>
    workspace.close(),
  );
}

export function warnOfMissingTools(run: Run, teams: Team[], build: BuildContext): Promise<void> {
  return run.step("missing-tools", async (step) => {
    const missing = await Promise.all(teams.map(({ code }) => code.missingTools?.(build) ?? []));
    for (const warning of missing.flat()) step.warn(warning);
  });
}

/** All that can be settled with no model, before any team's turn. */
export async function prepareTeams(
  run: Run,
  teams: Team[],
  documents: TeamDocument[],
  build: BuildContext,
): Promise<void> {
  for (const team of teams) {
    await team.code.prepare?.(teamContextFor(run.child(`prepare-${team.name}`), team, documents, build));
  }
}

export function cleanUp(runId: string, input: BuildInput, settings: Settings): Promise<void> {
  return removeWorkspaces(runId, input.repo, settings);
}
