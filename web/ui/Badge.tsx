import { titled } from "./format.ts";

type Tone = "good" | "bad" | "warn" | "busy" | "plain";

/** Every status, verdict and severity, by how it should feel. The rest are plain. */
const TONES: [Tone, string[]][] = [
  ["good", ["complete", "pass", "supported", "answered"]],
  ["bad", ["failed", "fail", "unsupported", "critical", "high", "blocking", "retracted"]],
  ["warn", ["waiting", "inconclusive", "unchecked", "medium", "partly", "nothing"]],
  ["busy", ["running", "searching"]],
];

const WORDS: Record<string, string> = {
  pending: "Queued",
  running: "Working",
  waiting: "Waiting for you",
  partly: "Partly answered",
  nothing: "Nothing found",
  ranked: "Passages found",
};

const toneOf = (state: string): Tone => TONES.find(([, states]) => states.includes(state))?.[0] ?? "plain";

export function Badge({ state }: { state: string }) {
  return <span className={`badge ${toneOf(state)}`}>{WORDS[state] ?? titled(state)}</span>;
}
