// @ts-nocheck: test code has no annotations, but the benchmarks import this file.
/** The passages that a research prompt or a tool's result shows: [{label, document, origin, place, text}]. */
export function passagesIn(prompt) {
  const frames = [...prompt.matchAll(/<data source="(?:evidence|search|find|open)">\n(.*?)\n<\/data>/gs)];
  let [document, origin] = ["", ""];
  return frames.flatMap(([, framed]) =>
    framed.split(/^(?=\[P\d+\] |# (?:D\d+ )?[^\n]*\n\[P\d|Also: D|Links: D|Could not read )/m).flatMap((entry) => {
      const heading = /^# (?:(D\d+) )?(.*)/.exec(entry);
      if (heading) [, document, origin] = heading;
      const [, label, place = "", text] = /^\[(P\d+)\] (?:\(([^\n]*?)\) )?(.*)$/s.exec(entry) ?? [];
      return label && text ? { label, document, origin, place, text: text.trim() } : [];
    }),
  );
}

/** Which agent of the research workflow sent a request. */
export const agentOf = ({ system }) => /^Agent: research\/(\S+)/.exec(system)?.[1] ?? "other";

export const topicIn = (prompt) => /^Topic: (.*)$/m.exec(prompt)[1];
export const questionIn = (prompt) => /^Your question: (.*)$/m.exec(prompt)[1];
const firstSentence = (text) => /^.*?(?:[.!?](?=\s|$)|。|$)/s.exec(text)[0];

/** A reply for the planner, whose questions are also its searches. */
export function planOf(questions, { kind = "survey", language = "en", drop = [] } = {}) {
  const planned = questions.map((question) => ({ question, searches: [{ words: question }] }));
  return { json: { kind, language, questions: planned, drop } };
}

/** A researcher's result. */
export function findingOf(keep, { finding = "", missing = [] } = {}) {
  return { json: { keep, finding, missing } };
}

export const toolCall = (name, input) => ({ toolCalls: [{ name, input }] });

/** Searches once more before it hands in a result that admits to missing something, as the gate demands. */
export const afterLooking = (request, result) =>
  request.turn === 0 && request.tools.length > 0 ? toolCall("find", { text: "no such words" }) : result;

/** The claims that a verifier's prompt shows, each with the lines of its sources: [{number, text, lines: [{number, text}]}]. */
export function claimsIn(prompt) {
  const [sources, claims] = ["sources", "claims"].map(
    (name) => prompt.split(`<data source="${name}">`)[1].split("</data>")[0],
  );
  const numbered = (text) =>
    [...text.matchAll(/^(\d+) (.*)$/gm)].map(([, number, words]) => ({ number: Number(number), text: words }));
  const linesOf = (label) => numbered(sources.split(/^# /m).find((source) => source.startsWith(`${label} `)) ?? "");
  return numbered(claims).map(({ number, text }) => {
    const [, labels, words] = /^\((.*?)\) ?(.*)$/.exec(text);
    return { number, text: words, lines: labels.split(" ").flatMap(linesOf) };
  });
}

/** Passes a claim, pointing at all that it cites. */
export const lenientCheck = ({ number, lines }) => ({
  claim: number,
  lines: lines.map((line) => line.number),
  ok: true,
});

const DILIGENT = {
  planner: ({ prompt }) => planOf([topicIn(prompt)]),
  researcher(request) {
    const labels = passagesIn(request.text).map(({ label }) => label);
    return labels.length > 0 ? findingOf(labels) : afterLooking(request, findingOf([]));
  },
  "gap-checker": ({ prompt }) => {
    const gaps = prompt.split("</data>")[0].match(/^\d+(?=\. )/gm);
    return { json: { gaps: gaps.map((gap) => ({ gap: Number(gap), replacement: "" })) } };
  },
  synthesizer({ prompt }) {
    const [first, ...others] = passagesIn(prompt).map(({ label }) => label);
    const halves = [0, 1].map((half) =>
      (others.length > 0 ? others : [first]).filter((_, index) => index % 2 === half),
    );
    const sections = ["First theme", "Second theme"].map((heading, half) => ({
      heading,
      point: "A point",
      passages: halves[half],
    }));
    const answer = { point: "The answer", passages: [first] };
    return { json: { title: "A scripted report", answer, sections, disagreements: [], missing: [] } };
  },
  writer: ({ prompt }) =>
    passagesIn(prompt)
      .map(({ label, text }) => `${firstSentence(text)} [${label}]`)
      .join(" "),
  translator: ({ prompt }) => ({ json: JSON.parse(prompt.slice(prompt.indexOf("{"))) }),
  verifier: ({ prompt }) => ({ json: { checks: claimsIn(prompt).map(lenientCheck) } }),
  other: () => undefined,
};

const asObject = (reply = {}) => (typeof reply === "string" ? { text: reply } : reply);

/**
 * A script for `startModelServer` that plays every research agent: it keeps what it is shown, and writes by quoting
 * each passage's first sentence. `overrides` replace agents by name, and may return undefined to leave a request alone.
 * An agent with tools hands its `json` to `finish`.
 */
export function researchScript(overrides = {}) {
  return async (request) => {
    const agent = agentOf(request);
    const { json, ...reply } = asObject((await overrides[agent]?.(request)) ?? DILIGENT[agent](request));
    if (Object.keys(reply).length === 0 && !json) return undefined;
    return json && request.tools.includes("finish") ? { ...reply, ...toolCall("finish", json) } : { ...reply, json };
  };
}
