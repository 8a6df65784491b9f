import { createHash } from "node:crypto";

/** A short, fixed-length name for any JSON value. */
export function hashOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 32);
}
