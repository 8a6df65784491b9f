const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const day = new Intl.DateTimeFormat("en", { dateStyle: "medium" });

export const amount = (count: number): string => compact.format(count);

export const dollars = (cost: number): string => `$${cost.toFixed(cost > 0 && cost < 0.01 ? 4 : 2)}`;

export function duration(seconds: number): string {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 90) return `${Number(seconds.toFixed(seconds < 10 ? 1 : 0))} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${Number((seconds / 3600).toFixed(1))} h`;
}

export function ago(time: string): string {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  if (seconds < 60) return "just now";
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ago`;
  return seconds < 86_400 ? `${Math.floor(seconds / 3600)} h ago` : day.format(new Date(time));
}

/** The name of a team, document or node as a heading: `qa` is "QA", and `fresh-eyes` is "Fresh eyes". */
export function titled(name: string): string {
  return name === "qa" ? "QA" : name.charAt(0).toUpperCase() + name.slice(1).replace(/[-_]/g, " ");
}

export const baseName = (path: string): string => path.split(/[/\\]/).at(-1) || path;

/** A long idea is known by its first paragraph. */
export const headline = (topic: string): string => topic.split(/\n\s*\n/, 1)[0] ?? topic;
