import design from "./design/index.ts";
import engineering from "./engineering/index.ts";
import ideation from "./ideation/index.ts";
import qa from "./qa/index.ts";
import research from "./research/index.ts";
import security from "./security/index.ts";
import type { TeamCode } from "./types.ts";

/** The one list of teams that have code of their own, by the name of their folder under `teams/`. */
export const BUILT_IN_TEAMS: Record<string, TeamCode> = { ideation, research, design, engineering, qa, security };
