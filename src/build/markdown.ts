// The web page loads this too, so it imports nothing of Node's.
import { bullets } from "../text.ts";

/** A heading over a text or a list, or nothing when there is nothing to say. */
export function section(title: string, content: string | string[] | undefined): string {
  const text = Array.isArray(content) ? bullets(content) : content;
  return text ? `## ${title}\n\n${text}` : "";
}

export const shortCommit = (commit: string): string => commit.slice(0, 10);
