// @ts-nocheck
/** The passages that a research prompt shows: [{label, origin, text}]. */
export function passagesIn(prompt) {
  const evidence = /<evidence>\n(.*)\n<\/evidence>/s.exec(prompt)?.[1] ?? "";
  return evidence
    .split(/^(?=\[P\d+\] )/m)
    .filter(Boolean)
    .map((entry) => {
      const [, label, origin, text] = /^\[(P\d+)\] ([^\n]*)\n(.*)$/s.exec(entry);
      return { label, origin, text: text.trim() };
    });
}

/** Which agent of the research workflow sent a request. */
export function agentOf({ schemaName, system }) {
  const byName = {
    plan: "planner",
    finding: "researcher",
    outline: "synthesizer",
    labels: "translator",
    research_verifier: "verifier",
  };
  return byName[schemaName] ?? (system.startsWith("You write research reports") ? "writer" : "other");
}

export const topicIn = (prompt) => /^Topic: (.*)$/m.exec(prompt)[1];
export const questionIn = (prompt) => /^Your question: (.*)$/m.exec(prompt)[1];
const firstSentence = (text) => /^.*?(?:[.!?](?=\s|$)|。|$)/s.exec(text)[0];

/** A reply for the planner, whose questions are also its queries. */
export function planOf(questions, { kind = "survey", language = "en" } = {}) {
  return { json: { kind, language, questions: questions.map((question) => ({ question, queries: [question] })) } };
}

/** A reply for a researcher. `next` lists questions that are also their queries. */
export function findingOf(keep, { finding = "", answered = true, next = [] } = {}) {
  return { json: { keep, finding, answered, next: next.map((question) => ({ question, queries: [question] })) } };
}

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
  researcher: ({ prompt }) => findingOf(passagesIn(prompt).map(({ label }) => label)),
  synthesizer({ prompt }) {
    const [first, ...others] = passagesIn(prompt).map(({ label }) => label);
    const halves = [0, 1].map((half) =>
      (others.length > 0 ? others : [first]).filter((_, index) => index % 2 === half),
    );
    const sections = ["First theme", "Second theme"].map((heading, half) => ({
      heading,
      passages: halves[half],
    }));
    const answer = { point: "The answer", passages: [first] };
    return { json: { title: "A scripted report", answer, sections, disagreements: [], gaps: [] } };
  },
  writer: ({ prompt }) =>
    passagesIn(prompt)
      .map(({ label, text }) => `${firstSentence(text)} [${label}]`)
      .join(" "),
  translator: ({ prompt }) => ({ json: JSON.parse(prompt.slice(prompt.indexOf("{"))) }),
  verifier: ({ prompt }) => ({ json: { checks: claimsIn(prompt).map(lenientCheck) } }),
  other: () => undefined,
};

/**
 * A script for `startModelServer` that plays every research agent: it keeps what it is shown, and writes by quoting
 * each passage's first sentence. `overrides` replace agents by name, and may return undefined to leave a request alone.
 */
export function researchScript(overrides = {}) {
  return async (request) => {
    const agent = agentOf(request);
    return (await overrides[agent]?.(request)) ?? DILIGENT[agent](request);
  };
}
