// Arithmetic on caps. The web page loads this too.
import type { Budget } from "../engine/types.ts";

function eachCap(amount: (name: keyof Budget) => number): Budget {
  return { cost_usd: amount("cost_usd"), tokens: amount("tokens"), seconds: amount("seconds") };
}

/** A follow-up's caps. One that was only its run's default gives way to the default at the follow-up's depth. */
export function inheritedCaps(earlier: Budget, earlierDefaults: Budget, defaults: Budget): Budget {
  return eachCap((name) => (earlier[name] === earlierDefaults[name] ? defaults : earlier)[name]);
}

export function lowerCaps(caps: Budget, ceiling: Partial<Budget> = {}): Budget {
  return eachCap((name) => Math.min(caps[name], ceiling[name] ?? caps[name]));
}
