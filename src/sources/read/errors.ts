export const MAX_BYTES = 100 * 1024 * 1024;

export type UnreadableReason =
  | "broken"
  | "credentials"
  | "empty"
  | "encoding"
  | "encrypted"
  | "image-only"
  | "oversized"
  | "timeout"
  | "unsupported";

/** The bytes hold no text that Conductor can use. The message names the cause, and leaves naming the file to the caller. */
export class UnreadableError extends Error {
  readonly reason: UnreadableReason;

  constructor(reason: UnreadableReason, message: string) {
    super(message);
    this.reason = reason;
  }
}

export const unsupported = (what: string): UnreadableError =>
  new UnreadableError("unsupported", `unsupported format (${what})`);

export function refuseOversized(size: number): void {
  if (size <= MAX_BYTES) return;
  const megabytes = (bytes: number): number => Math.ceil(bytes / 1024 / 1024);
  throw new UnreadableError(
    "oversized",
    `too large: ${megabytes(size)} MB, and the limit is ${megabytes(MAX_BYTES)} MB`,
  );
}

/** A photograph or an icon. In a folder it is passed over, not reported. */
export const NO_PRINT = "empty: the picture holds no print";

export const illegible = (what: string): UnreadableError =>
  new UnreadableError(
    "image-only",
    `image-only: OCR could not make out the ${what}; for a language other than English, "conductor doctor" says what to add`,
  );
