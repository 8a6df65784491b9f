import { UNITS } from "./units.js";

/** The whole milliseconds in a duration such as "90s" or "1.5h". */
export function parse(text) {
  if (typeof text !== "string") throw new TypeError("A duration must be a string.");
  const match = /^(\d+(?:\.\d+)?)(ms|[dhms])$/.exec(text.trim());
  if (!match) throw new SyntaxError(`Not a duration: "${text}"`);
  return Math.round(Number(match[1]) * UNITS[match[2]]);
}
