// The library. Importing it opens no file, socket or timer; `openConductor` does.
export type { Review, ReviewFinding } from "./build/review/result.ts";
export { BudgetStop, Interruption } from "./engine/interruptions.ts";
export type { Attachment, Budget, Question, Run, RunEvent, RunStatus, Usage, Workflow } from "./engine/types.ts";
export { ConflictError, NotFoundError, UsageError } from "./errors.ts";
export { type Conductor, type ConductorOptions, openConductor } from "./library/conductor.ts";
export { type Answerer, RunError, type RunHandle } from "./library/handle.ts";
export { openModels, registerModel } from "./library/models.ts";
export type { Models } from "./models/types.ts";
export type { BuildRequest, Limits, ResearchRequest, ReviewRequest } from "./service/requests.ts";
export type { VerifyFileRequest } from "./service/verify.ts";
export type { RunView } from "./service/view.ts";
export type { Settings } from "./settings.ts";
export { registerSearch, type SearchListing, type SearchProvider } from "./sources/web/custom.ts";
