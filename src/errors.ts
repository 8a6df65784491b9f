/** The request itself is wrong. Exit 2 in the terminal, 422 over HTTP. */
export class UsageError extends Error {}

/** The request names something that does not exist. 404 over HTTP. */
export class NotFoundError extends UsageError {}

/** The request does not fit the run's present state. 409 over HTTP. */
export class ConflictError extends UsageError {}

/** The caller's key does not allow it. 403 over HTTP. */
export class ForbiddenError extends UsageError {}

/** The caller's key has spent its monthly cap. 402 over HTTP. */
export class OverCapError extends UsageError {}

/** The same request can succeed later. 429 over HTTP. */
export class BusyError extends UsageError {
  constructor(
    message: string,
    readonly retryAfterSeconds: number,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  // A refused connection to a name with several addresses has no message of its own.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
