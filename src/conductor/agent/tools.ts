import { Note } from "../documents.ts";
import type { Specialist } from "../teams/types.ts";
import type { Agent, AgentRequest } from "./types.ts";

/** The names that a `tools` header can grant. A team's own tools, such as the browser, are not limited by it. */
const HEADER_TOOLS = new Set(["Read", "Grep", "Glob", "Edit", "Write", "Bash"]);

/** A header can only narrow what the team's code offers, so no file turns a reviewer into a writer. */
export function offeredTools<Result>(specialist: Specialist, request: AgentRequest<Result>): Agent<Result>["tools"] {
  const tools = (request.tools ?? [])
    .filter(({ writes }) => request.canWrite || !writes)
    .filter(({ name }) => !HEADER_TOOLS.has(name) || (specialist.tools?.includes(name) ?? true));
  return {
    byName: new Map(tools.map((tool) => [tool.name, tool])),
    specs: [
      ...tools.map(({ name, description, input }) => ({ name, description, schema: input })),
      { name: "note", description: "Keeps a problem that is outside your task, for the user to see.", schema: Note },
      { name: "finish", description: "Hands in your result and ends your work.", schema: request.result },
    ],
  };
}
