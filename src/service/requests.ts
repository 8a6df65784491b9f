// Turns what a user asks for into a run that names its own model, sources and caps.
import { z } from "zod";
import { BUILD_BUDGET, type BuildInput } from "../build/input.ts";
import type { teamRequest } from "../build/request.ts";
import type { Review } from "../build/review/result.ts";
import type { RunRecord } from "../engine/store/queries.ts";
import type { Attachment, Budget } from "../engine/types.ts";
import { UsageError } from "../errors.ts";
import { chooseModel } from "../models/choice.ts";
import {
  type Arrangement,
  DEFAULT_BUDGETS,
  type ResearchInput,
  researchRequest,
  UPLOADS_PREFIX,
} from "../research/input.ts";
import type { Settings } from "../settings.ts";
import { resolveDocPaths } from "../sources/local/paths.ts";
import { isWebOff, resolveProviders } from "../sources/web/choice.ts";
import { inheritedCaps, lowerCaps } from "./caps.ts";
import { requireConsent } from "./consent.ts";
import { followedInput, inheritedUploads, type ReadAttachment, withInheritedOptions } from "./follow-up.ts";
import { parseRequest } from "./validation.ts";

export interface Limits {
  /** `provider:id`, `host` or `none`. Default: from the settings. */
  model?: string;
  budget?: Partial<Budget>;
}

export interface ResearchRequest extends z.input<typeof researchRequest>, Limits {
  /** Files and folders. Without `search`, these and `uploads` are the only sources. */
  docs?: string[];
  uploads?: { name: string; content: Uint8Array }[];
  /** In a follow-up, the names of its run's uploads to read again. Default: all. */
  keepUploads?: string[];
  /** Comma-separated providers, or `web`. With documents or in a follow-up, `none` turns the web off. */
  search?: string;
  /** Lowers the caps, wherever they came from, and never raises one. */
  ceiling?: Partial<Budget>;
}

export interface ReviewRequest extends Limits {
  /** `BASE..HEAD`. Default: the current branch and its uncommitted changes, against the branch that it came from. */
  range?: string;
  /** Default: the working folder. */
  repo?: string;
  /** What the change should do, as Markdown. Default: the messages of its commits. */
  brief?: string;
  /** Takes the recommended recipe, and installs dependencies that the branch changes. */
  yes?: boolean;
  /** Posts the result to the branch's open pull request. */
  post?: boolean;
}

export interface BuildRequest extends Partial<z.input<typeof teamRequest>>, Limits {
  /** Opens a pull request once the build is complete. */
  pr?: boolean;
  /** With a review as `from`: the numbers of the findings to mend. */
  findings?: number[];
  /** Default: the repository of the run named by `from`, or else the working folder. */
  repo?: string;
  /** Runs this team alone. */
  team?: string;
  search?: string;
}

export interface PreparedRun {
  kind: string;
  title: string;
  input: unknown;
  caps: Budget;
  attachments?: Attachment[];
}

export const budgetSchema = z.strictObject({
  cost_usd: z.number().min(0).max(1e6).optional(),
  tokens: z.int().min(1).max(1e12).optional(),
  seconds: z.number().positive().max(1e7).optional(),
  tasks: z.int().min(1).max(1e6).optional().describe("For a host."),
  tool_calls: z.int().min(1).max(1e6).optional().describe("For a host."),
});

export type FindRun = (id: string) => Promise<RunRecord>;

export async function prepareResearch(
  request: ResearchRequest,
  settings: Settings,
  find: FindRun,
  read: ReadAttachment,
): Promise<PreparedRun> {
  const own = parseRequest(researchRequest, request);
  const followed = own.followUp ? await find(own.followUp) : undefined;
  const earlier = followed && followedInput(followed);
  const asked = earlier ? parseRequest(researchRequest, withInheritedOptions(request, earlier)) : own;
  const docs = resolveDocPaths(request.docs ?? earlier?.docs ?? []);
  const kept = followed ? await inheritedUploads(followed, request, read) : [];
  const uploads = checkedUploads([...kept, ...(request.uploads ?? [])]);
  const defaults = DEFAULT_BUDGETS[asked.depth];
  const caps = earlier ? inheritedCaps(followed.caps, DEFAULT_BUDGETS[earlier.depth], defaults) : defaults;
  const hasFiles = docs.length > 0 || uploads.length > 0;
  const model = chooseModel(settings, request.model);
  // An earlier run's evidence may hold local text, at any remove.
  if (hasFiles || earlier) requireConsent(model, settings);
  const providers = providersFor(request, earlier, settings);
  const arrangement = arrangementOf(settings);
  const input: ResearchInput = {
    ...asked,
    followUp: followed?.id,
    model,
    docs,
    providers,
    arrangement,
    uploads: uploads.map(({ name }) => name),
  };
  return {
    kind: "research",
    title: asked.topic,
    input,
    caps: lowerCaps(withCaps(caps, request.budget), request.ceiling),
    attachments: uploads.map(({ name, content }) => ({
      name: UPLOADS_PREFIX + name,
      mediaType: "application/octet-stream",
      content,
    })),
  };
}

export async function prepareBuild(request: BuildRequest, settings: Settings, find: FindRun): Promise<PreparedRun> {
  const { buildInputFor, buildRequest, teamInputFor, teamRequest } = await import("../build/request.ts");
  const earlier = request.from ? await find(request.from) : undefined;
  if (earlier?.kind === "research") throw new UsageError(`Run ${earlier.id} is research, not a build.`);
  const repo = request.repo ?? (earlier?.input as BuildInput | undefined)?.repo;
  const isMending = earlier?.kind === "review" && !request.team;
  if (isMending) {
    const { checkPicks } = await import("../build/review/mend.ts");
    checkPicks(earlier.id, earlier.fields.review as Review | undefined, request.findings);
  } else if (request.findings) throw new UsageError("Findings are picked from a review. Name one with --from.");
  const idea = request.idea ?? (isMending ? "Mend the findings of a review" : "");
  const input = request.team
    ? await teamInputFor(parseRequest(teamRequest, { ...request, repo }), settings, request)
    : await buildInputFor(parseRequest(buildRequest, { ...request, idea, repo: repo ?? "." }), settings, request);
  requireConsent(input.model, settings);
  return {
    kind: request.team ? "team" : "build",
    title: input.idea || `The ${request.team} team`,
    input,
    caps: withCaps(earlier?.kind === "build" ? earlier.caps : BUILD_BUDGET, request.budget),
  };
}

export async function prepareRecipe(
  { repo, yes, model, budget }: Pick<BuildRequest, "repo" | "yes" | "model" | "budget">,
  settings: Settings,
  find: FindRun,
): Promise<PreparedRun> {
  const request = { idea: "Set up the repository", repo, yes, model, budget };
  return { ...(await prepareBuild(request, settings, find)), kind: "recipe" };
}

export async function prepareReview(request: ReviewRequest, settings: Settings): Promise<PreparedRun> {
  const { reviewInputFor, reviewRequest } = await import("../build/review/request.ts");
  const asked = parseRequest(reviewRequest, { ...request, repo: request.repo ?? "." });
  const input = await reviewInputFor(asked, settings, { model: request.model });
  requireConsent(input.model, settings);
  return { kind: "review", title: input.idea, input, caps: withCaps(BUILD_BUDGET, request.budget) };
}

export function withCaps(defaults: Budget, budget: Partial<Budget> = {}): Budget {
  const given = Object.entries(parseRequest(budgetSchema, budget)).filter(([, cap]) => cap !== undefined);
  return { ...defaults, ...Object.fromEntries(given) };
}

/** Documents without `search` mean documents only, whatever the settings say. A follow-up keeps its run's choice, unless the web is off. */
function providersFor(request: ResearchRequest, earlier: ResearchInput | undefined, settings: Settings): string[] {
  const { search, docs, uploads } = request;
  const hasFiles = Boolean(docs?.length || uploads?.length);
  if ((hasFiles || earlier) && isWebOff(settings, search)) return [];
  if (search !== undefined) return resolveProviders(settings, search);
  return hasFiles ? [] : (earlier?.providers ?? resolveProviders(settings));
}

/** `auto` leaves it to the length of the report and of its evidence. */
function arrangementOf({ CONDUCTOR_WRITERS: choice = "auto" }: Settings): Arrangement {
  if (choice === "auto") return {};
  if (choice === "one" || choice === "team") return { synthesizer: choice === "team" };
  throw new UsageError("CONDUCTOR_WRITERS must be auto, one or team.");
}

function checkedUploads<Upload extends { name: string }>(uploads: Upload[]): Upload[] {
  const seen = new Set<string>();
  for (const { name } of uploads) {
    if (!/^[^/\\\p{Cc}]{1,200}$/u.test(name) || /^\.\.?$/.test(name)) {
      throw new UsageError(
        `An upload needs a plain file name of at most 200 characters, not ${JSON.stringify(name.slice(0, 80))}.`,
      );
    }
    if (seen.has(name)) throw new UsageError(`Two uploads are named ${name}.`);
    seen.add(name);
  }
  return uploads;
}
