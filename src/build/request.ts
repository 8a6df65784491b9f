import { mkdirSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { join, relative } from "node:path";
import { z } from "zod";
import { UsageError } from "../errors.ts";
import { chooseModel } from "../models/choice.ts";
import type { Settings } from "../settings.ts";
import { isWebOff, resolveProviders } from "../sources/web/choice.ts";
import { inspectRepository } from "../workspace/git/repository.ts";
import { git } from "../workspace/git/run.ts";
import { assertAuthorised } from "../workspace/targets.ts";
import { remoteForPullRequest } from "./github/pull-request.ts";
import { type BuildInput, needsModel, type TeamInput } from "./input.ts";
import { loadRoster, teamNamed } from "./teams/load.ts";
import { givesVerdict } from "./teams/types.ts";

const MOST_IDEA_CHARACTERS = 20_000;
const MOST_BRIEF_CHARACTERS = 100_000;

const idea = z
  .string()
  .trim()
  .max(MOST_IDEA_CHARACTERS, `The idea is longer than ${MOST_IDEA_CHARACTERS} characters. Supply it as a brief.`);

/** What a user may ask for, through any face. */
export const buildRequest = z.object({
  idea: idea.min(1, "The idea is empty."),
  repo: z.string().min(1).describe("A git repository, or an empty folder."),
  yes: z.boolean().optional().describe("Take the recommended brief, design and recipe. It never waives a check."),
  pr: z.boolean().optional().describe("Push the branch and open a pull request once the build is complete."),
  from: z.string().min(1).optional().describe("The id of an earlier build to continue, or of a review."),
  findings: z.array(z.int().min(1)).min(1).optional().describe("The numbers of the review's findings to mend."),
  brief: z
    .string()
    .trim()
    .min(1, "The brief is empty.")
    .max(MOST_BRIEF_CHARACTERS, `The brief is longer than ${MOST_BRIEF_CHARACTERS} characters.`)
    .optional()
    .describe("Your own brief, as Markdown. Ideation is skipped."),
});

export const teamRequest = buildRequest.omit({ pr: true, findings: true }).extend({
  team: z.string().min(1),
  idea: idea.default(""),
  repo: buildRequest.shape.repo.optional(),
  mockup: z.string().max(1_000_000).optional().describe("HTML that QA compares the app with."),
  target: z.string().optional().describe("An authorised origin to check, in place of an app that Conductor starts."),
});

interface Flags {
  model?: string;
  search?: string;
}

/** Resolves a request into what is stored with the run. Whatever is wrong with it throws `UsageError` here. */
export async function buildInputFor(
  request: z.infer<typeof buildRequest>,
  settings: Settings,
  flags: Flags = {},
): Promise<BuildInput> {
  const model = chooseModel(settings, flags.model);
  if (!model) throw new UsageError(needsModel());
  loadRoster(settings);
  const { dir } = await inspectRepository(request.repo);
  if (request.pr) await remoteForPullRequest(dir, settings);
  const folder = await folderWithin(dir, request.repo);
  const search = isWebOff(settings, flags.search) ? [] : resolveProviders(settings, flags.search);
  return { ...request, repo: dir, folder, model, search };
}

/** A new project under a tracked home folder, say, must not be taken for the repository around it. */
async function folderWithin(root: string, given: string): Promise<string | undefined> {
  const folder = relative(root, await realpath(given));
  if (!folder) return undefined;
  if (await git(root, ["--literal-pathspecs", "ls-files", "--", folder])) return folder;
  throw new UsageError(
    `${join(root, folder)} is inside the repository ${root}, which tracks nothing in it. Commit it there, run \`git init\` in it, or name the repository with --repo.`,
  );
}

export async function teamInputFor(
  request: z.infer<typeof teamRequest>,
  settings: Settings,
  flags: Flags = {},
): Promise<TeamInput> {
  const team = teamNamed(loadRoster(settings), request.team);
  if (request.target !== undefined) {
    if (!givesVerdict(team)) {
      throw new UsageError(`Only a team that gives a verdict takes a target, and ${team.name} does not.`);
    }
    assertAuthorised(request.target, settings);
    if (request.from) throw new UsageError("Check either a target or an earlier run's commit, not both.");
  }
  if (!givesVerdict(team) && !request.idea && !request.brief && !request.from) {
    throw new UsageError(`${team.name} needs its input: give it as text, as a brief, or as an earlier run.`);
  }
  const needsNoRepository = request.target !== undefined || team.code.needsNoRepository;
  const repo = request.repo ?? (needsNoRepository ? emptyFolder(settings) : process.cwd());
  return { ...request, ...(await buildInputFor({ ...request, repo }, settings, flags)) };
}

function emptyFolder(settings: Settings): string {
  const folder = join(settings.CONDUCTOR_HOME, "no-repository");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}
