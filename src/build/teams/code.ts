import type { Team, TeamCode } from "./types.ts";

const BUILT_IN: Record<string, () => Promise<{ default: TeamCode }>> = {
  research: () => import("./research/index.ts"),
  ideation: () => import("./ideation/index.ts"),
  design: () => import("./design/index.ts"),
  engineering: () => import("./engineering/index.ts"),
  qa: () => import("./qa/index.ts"),
  security: () => import("./security/index.ts"),
};

export const isBuiltIn = (name: string): boolean => Object.hasOwn(BUILT_IN, name);

/** A team that a user added has no code of its own. They all share one runner. */
export async function codeOf({ name }: Team): Promise<TeamCode> {
  const load = isBuiltIn(name) ? BUILT_IN[name] : undefined;
  return (await (load?.() ?? import("./added/index.ts"))).default;
}
