// Arithmetic on caps. The web page loads this too.
import type { Budget } from "../engine/types.ts";

/** A host's tasks take longer than a model's calls, and cannot be capped by their cost. */
const HOST_CAPS = {
  research: { tasks: 100, tool_calls: 600, seconds: 2 * 3600 },
  teams: { tasks: 200, tool_calls: 3000, seconds: 6 * 3600 },
};

/** The caps of a run that a host is to work on. What the user asked for stands. */
export function hostCaps(caps: Budget, hasTeams: boolean, asked: Partial<Budget> = {}): Budget {
  const defaults = HOST_CAPS[hasTeams ? "teams" : "research"];
  return { ...defaults, ...caps, seconds: asked.seconds ?? Math.max(caps.seconds, defaults.seconds) };
}

function eachCap(amount: (name: "cost_usd" | "tokens" | "seconds") => number): Budget {
  return { cost_usd: amount("cost_usd"), tokens: amount("tokens"), seconds: amount("seconds") };
}

/** A follow-up's caps. One that was only its run's default gives way to the default at the follow-up's depth. */
export function inheritedCaps(earlier: Budget, earlierDefaults: Budget, defaults: Budget): Budget {
  return eachCap((name) => (earlier[name] === earlierDefaults[name] ? defaults : earlier)[name]);
}

export function lowerCaps(caps: Budget, ceiling: Partial<Budget> = {}): Budget {
  return { ...caps, ...eachCap((name) => Math.min(caps[name], ceiling[name] ?? caps[name])) };
}
