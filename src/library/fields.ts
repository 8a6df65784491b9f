// A program in JavaScript has no compiler to catch a mistyped field, and a lost `docs` would send its topic to the web.
import { UsageError } from "../errors.ts";
import type { BuildRequest, ResearchRequest, ReviewRequest } from "../service/requests.ts";
import type { VerifyFileRequest } from "../service/verify.ts";

/** The compiler refuses a list that leaves a field out. */
function onlyFieldsOf<Request extends object>() {
  return <Name extends keyof Request>(names: Name[] & (keyof Request extends Name ? unknown : never)) =>
    (request: Request): Request => {
      const unknown = Object.keys(request ?? {}).find((name) => !names.some((known) => known === name));
      if (unknown) throw new UsageError(`There is no field "${unknown}". The fields are ${names.join(", ")}.`);
      return request;
    };
}

const LIMITS = ["model", "budget"] as const;

export const checked = {
  research: onlyFieldsOf<ResearchRequest>()([
    ...(["topic", "depth", "words", "language", "audience", "reviewPlan", "followUp"] as const),
    ...(["docs", "uploads", "keepUploads", "search", "dateRange", "prefer", "exclude", "ceiling"] as const),
    ...LIMITS,
  ]),
  build: onlyFieldsOf<BuildRequest>()([
    ...(["idea", "repo", "yes", "pr", "from", "findings", "brief", "team", "mockup", "target", "search"] as const),
    ...LIMITS,
  ]),
  review: onlyFieldsOf<ReviewRequest>()(["range", "repo", "brief", "yes", "post", ...LIMITS]),
  verify: onlyFieldsOf<VerifyFileRequest>()(["file", "docs", ...LIMITS]),
};
