/** The request itself is wrong. Exit 2 in the terminal, 422 over HTTP. */
export class UsageError extends Error {}

/** The request names something that does not exist. 404 over HTTP. */
export class NotFoundError extends UsageError {}

/** The request does not fit the run's present state. 409 over HTTP. */
export class ConflictError extends UsageError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
