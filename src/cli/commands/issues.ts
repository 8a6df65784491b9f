import type { Command } from "commander";
import type { Note } from "../../build/documents.ts";
import type { BuildInput } from "../../build/input.ts";
import { UsageError } from "../../errors.ts";
import { loadSettings } from "../../settings.ts";
import { bullets } from "../../text.ts";
import { note, print, printJson } from "../output.ts";
import { withService } from "../session.ts";

interface IssueFlags {
  allow?: boolean;
  revoke?: boolean;
  repo?: string;
  json?: boolean;
}

export function addIssuesCommand(program: Command): void {
  program
    .command("issues")
    .description("file the problems that a run noticed as GitHub issues")
    .argument("[id]", "a build or a team's run")
    .option("--allow", "let Conductor file issues in this repository, now and after every run")
    .option("--revoke", "withdraw that permission")
    .option("--repo <dir>", "the repository, when no run is named (default: this one)")
    .option("--json", "print the result as JSON")
    .action(async (id: string | undefined, flags: IssueFlags) => {
      if (flags.revoke && (flags.allow || id)) throw new UsageError("--revoke goes with neither --allow nor a run.");
      if (id && flags.repo) throw new UsageError("A run's problems go to its own repository, so leave out --repo.");
      if (id) return withService(async (service) => fileRun(await service.noted(id), flags));
      const { inspectRepository } = await import("../../workspace/git/repository.ts");
      const permission = await settlePermission((await inspectRepository(flags.repo ?? ".")).dir, flags);
      if (flags.json) printJson(permission);
      else print(`Conductor ${permission.allowed ? "may" : "may not"} file issues in ${permission.repository}.`);
    });
}

async function settlePermission(dir: string, { allow, revoke }: IssueFlags) {
  const { findRemote, mayFileIn, setPermission } = await import("../../workspace/github/remote.ts");
  const remote = await findRemote(dir, loadSettings());
  if (!remote) throw new UsageError(`${dir} has no remote named origin on GitHub.`);
  const wanted = allow ? true : revoke ? false : undefined;
  if (wanted !== undefined) setPermission(remote, loadSettings(), wanted);
  const allowed = mayFileIn(remote, loadSettings());
  if (wanted === !allowed) throw new UsageError("CONDUCTOR_ISSUE_REPOSITORIES in the environment overrides that.");
  return { repository: remote.name, allowed };
}

async function fileRun({ input, notes }: { input: BuildInput; notes: Note[] }, flags: IssueFlags): Promise<void> {
  if (input.target) throw new UsageError("That run checked a target, which has no repository to file in.");
  const { repository, allowed } = await settlePermission(input.repo, flags);
  if (!allowed) throw new UsageError(`Filing in ${repository} is not allowed yet. Add --allow to allow it for good.`);
  const { awaitsFiling, describeNote, fileNotes } = await import("../../build/github/notes.ts");
  const filed = await fileNotes(notes, input, loadSettings());
  if (flags.json) printJson(filed.map(({ title, kind, filing }) => ({ title, kind, ...filing })));
  else if (filed.length > 0) print(bullets(filed.map((each) => describeNote(each))));
  else note("That run noticed no problems.");
  if (filed.some(awaitsFiling)) throw new Error("Not all were filed. It is safe to run this command again.");
}
