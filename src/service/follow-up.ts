// What a follow-up takes over from its run. Whatever its own request names comes first.
import type { RunRecord } from "../engine/store/queries.ts";
import type { Attachment } from "../engine/types.ts";
import { ConflictError, UsageError } from "../errors.ts";
import { type ResearchInput, UPLOADS_PREFIX } from "../research/input.ts";
import type { ResearchRequest } from "./requests.ts";

export type ReadAttachment = (runId: string, name: string) => Promise<Attachment>;

/** A run that was resumed for more still has the report that it delivered. */
export function followedInput(run: RunRecord): ResearchInput {
  if (run.kind !== "research" || (run.status !== "complete" && !run.fields.final_report)) {
    throw new ConflictError(`A follow-up needs a complete research run. ${run.id} is a ${run.status} ${run.kind} run.`);
  }
  return run.input as ResearchInput;
}

/** The length is not among them: a follow-up is often much narrower than its run. */
export function withInheritedOptions(request: ResearchRequest, earlier: ResearchInput): ResearchRequest {
  const {
    depth = earlier.depth,
    language = earlier.language,
    audience = earlier.audience,
    dateRange = earlier.dateRange,
    prefer = earlier.prefer,
    exclude = earlier.exclude,
  } = request;
  return { ...request, depth, language, audience, dateRange, prefer, exclude };
}

/** They are copied, so the follow-up outlives its run. A new upload replaces one of the same name. */
export async function inheritedUploads(run: RunRecord, request: ResearchRequest, read: ReadAttachment) {
  const { uploads: names = [] } = followedInput(run);
  const { keepUploads = names, uploads = [] } = request;
  const unknown = keepUploads.find((name) => !names.includes(name));
  if (unknown !== undefined) throw new UsageError(`Run ${run.id} has no upload named ${JSON.stringify(unknown)}.`);
  const kept = names.filter((name) => keepUploads.includes(name) && !uploads.some((other) => other.name === name));
  return Promise.all(
    kept.map(async (name) => ({ name, content: (await read(run.id, UPLOADS_PREFIX + name)).content })),
  );
}
