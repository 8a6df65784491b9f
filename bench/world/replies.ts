// What the simulated model answers. Each reply is as long as a capable model's was to the same kind of prompt,
// except that every report has the same number of words. docs/performance.md gives the samples.
import { claimsIn, passagesIn } from "../../test/support/research-model.ts";
import { draw, padded, prose } from "./prose.ts";
import type { Site, Web } from "./web.ts";

export interface Prompt {
  text: string;
  /** How many replies the conversation already holds. */
  turn: number;
}

export interface Reply {
  content: string;
  toolCalls: { name: string; input: object }[];
}

export const REPORT_WORDS = 1200;
const QUESTIONS = 4;
const SOURCES_PER_QUESTION = 3;
const FAILED_CLAIMS = 2 / 166;
/** What a researcher asks for in its first turn, and keeps in its second. */
const RESEARCHER = { searches: 3, opens: 1, kept: 15 };
/** For one fact. Six researchers in ten took a second turn, so this one does. */
const FACT = { question: 200, searches: 2, opens: 1, kept: 3, words: 100 };
/** In characters. */
const LENGTH = { question: 97, ofWeb: 43, ofFiles: 31, query: 70, finding: 196, title: 47, point: 310, heading: 30 };
const PEER_LENGTH = { role: 440, query: 113, reference: 105, question: 160, search: 325, opening: 720 };
const PEER_WORDS = { notes: 300, synthesis: 355 };

type Answer = (prompt: string, web: Web, turn: number) => string | object;

const numberAfter = (lead: string, prompt: string): number => Number(new RegExp(`${lead} (\\d+)`).exec(prompt)?.[1]);
const letter = (index: number): string => String.fromCharCode(65 + index);
const count = (length: number): number[] => [...Array(length).keys()];

/** The topic finds the first question's pages, so that every system draws on the same twenty. */
export const topicOf = (web: Web): string => `What is known about ${web.keywordsOf(0).join(", ")}?`;
const ASKS_FOR_FACT = "Which one figure";
export const factOf = (web: Web): string => `${ASKS_FOR_FACT} is given for ${web.keywordsOf(0)[0]}?`;
const queryOf = (web: Web, number: number, length = LENGTH.query): string =>
  padded(web.keywordsOf(number).join(" "), length);
/** One entry of a plan. Each search has its own letter, so that none is answered from a cache. */
function searchesOf(web: Web, number: number, searches: number): { words: string } {
  const each = count(searches).map(
    (more) => `${letter(more)} ${queryOf(web, number, searches > 3 ? LENGTH.ofFiles : LENGTH.ofWeb)}`,
  );
  return { words: each.join("; ") };
}
const questionOf = (web: Web, number: number, length = LENGTH.question): string =>
  `${padded(`What happened with ${web.keywordsOf(number).join(", ")}`, length)}?`;

/** Conductor's agents, by the name that opens their prompt. */
const CONDUCTOR: Record<string, Answer> = {
  planner: (prompt, web) => ({
    kind: "survey",
    language: "en",
    questions: count(numberAfter("Write at most", prompt)).map((number) => ({
      question: questionOf(web, number),
      searches: [searchesOf(web, number, numberAfter("with at most", prompt))],
    })),
  }),

  researcher(prompt, _, turn) {
    const passages = passagesIn(prompt).sort((a, b) => b.text.length - a.text.length);
    if (turn > 0) {
      const keep = passages.slice(0, Math.min(RESEARCHER.kept, numberAfter("Keep at most", prompt)));
      const input = { keep: keep.map(numberOf), finding: padded("They establish it", LENGTH.finding), missing: [] };
      return { toolCalls: [{ name: "finish", input }] };
    }
    const words = /Searched for: ([^;\n]*)/.exec(prompt)?.[1];
    const searches = count(RESEARCHER.searches).map((more) => ({
      name: "search",
      input: { words: padded(`${more} ${words}`, LENGTH.query + 2) },
    }));
    const opens = passages.slice(0, RESEARCHER.opens).map(({ label }) => ({ name: "open", input: { target: label } }));
    return { toolCalls: [...searches, ...opens] };
  },

  synthesizer(prompt) {
    const labels = passagesIn(prompt).map(numberOf);
    const sections = numberAfter("Plan", prompt);
    return {
      title: padded("A report", LENGTH.title),
      answer: { point: padded("It is so", LENGTH.point), passages: labels.slice(0, 4) },
      sections: count(sections).map((section) => ({
        heading: padded(`Theme ${letter(section)}`, LENGTH.heading),
        point: padded("It shows", LENGTH.point),
        passages: labels.filter((_, index) => index % sections === section),
      })),
      disagreements: [],
      missing: [],
    };
  },

  writer(prompt) {
    const body = prose(materialsIn(prompt), numberAfter("Write (?:about|at most)", prompt));
    if (!prompt.includes('under "## " headings')) return body.join("\n\n");
    return report([...body.slice(0, 1), ...underHeadings(body.slice(1))]);
  },

  verifier: (prompt) => ({
    checks: claimsIn(prompt).map(({ number, text, lines }) => {
      const proof = lines.slice(0, 1 + (number % 2)).map((line: { number: number }) => line.number);
      if (draw(text) >= FAILED_CLAIMS) return { claim: number, lines: proof, ok: true };
      const fix = text.replace(" say ", " suggest ");
      return { claim: number, lines: [], ok: false, why: "The source is less certain than the claim makes it.", fix };
    }),
  }),
};

/** Where their replies differ for one fact. */
const FOR_A_FACT: Record<string, Answer> = {
  planner: (_, web) => {
    const searches = count(FACT.searches).map((more) => ({ words: `${queryOf(web, 0)} ${letter(more)}` }));
    return { kind: "fact", language: "en", questions: [{ question: questionOf(web, 0, FACT.question), searches }] };
  },
  researcher(prompt, _, turn) {
    const passages = passagesIn(prompt).sort((a, b) => b.text.length - a.text.length);
    const opens = passages.slice(0, FACT.opens).map(({ label }) => ({ name: "open", input: { target: label } }));
    const keep = passages.slice(0, FACT.kept).map(numberOf);
    const input = { keep, finding: padded("They establish it", LENGTH.finding), missing: [] };
    return { toolCalls: turn > 0 ? [{ name: "finish", input }] : opens };
  },
  writer: (prompt) => report(prose(materialsIn(prompt), FACT.words)),
};

const underHeadings = (paragraphs: string[]): string[] =>
  paragraphs.map((paragraph, index) =>
    index % 3 === 0 ? `## ${padded(`Theme ${letter(index)}`, LENGTH.heading)}\n\n${paragraph}` : paragraph,
  );
const materialsIn = (prompt: string) =>
  passagesIn(prompt).map(({ label, text }) => ({ text, citation: ` [${label}]` }));
const numberOf = ({ label }: { label: string }): number => Number(label.slice(1));

/** The peers, by words that only their prompt holds. */
const PEERS: Record<string, Answer> = {
  // GPT Researcher.
  agent_role_prompt: () => ({ server: "📰 News Agent", agent_role_prompt: padded("You are", PEER_LENGTH.role) }),
  "search queries to research": (prompt, web) =>
    count(numberAfter("Write", prompt)).map((number) => queryOf(web, number + 1, PEER_LENGTH.query)),
  // Its prompt gives every source's address as "None", so a model can write no links.
  "in a detailed report": (_, web) => {
    const sites = citedSites(web, count(QUESTIONS));
    const name = (index: number) => `Source ${letter(index)}`;
    const materials = sites.map(({ text }, index) => ({ text, citation: ` (${name(index)}, n.d.)` }));
    const references = sites.map((_, index) => padded(`${name(index)}. (n.d.).`, PEER_LENGTH.reference));
    return report([...prose(materials, REPORT_WORDS, { perParagraph: true }), "## References", ...references]);
  },

  // One agent. Its searches stand for the shell commands of its trials, and are as long.
  "You are one agent": (_, web, turn) => {
    const sites = citedSites(web, count(QUESTIONS));
    const search = (number: number) => ({ name: "search", input: { query: queryOf(web, number, PEER_LENGTH.search) } });
    const urls = sites.map(({ url }) => url);
    const opening = { urls, note: padded("", Math.max(0, PEER_LENGTH.opening - JSON.stringify(urls).length)) };
    const references = sites.map((_, index) => padded(`[${index + 1}]`, PEER_LENGTH.reference));
    if (turn === 0) return { toolCalls: count(QUESTIONS).map(search) };
    if (turn === 1) return { toolCalls: [{ name: "open", input: opening }] };
    return report([...prose(numbered(sites), REPORT_WORDS), "## Sources", ...references]);
  },

  // The conventional design.
  "Break the topic into": (_, web) => ({
    questions: count(QUESTIONS).map((number) => questionOf(web, number, PEER_LENGTH.question)),
  }),
  "Take notes": (prompt, web) => {
    const question = count(QUESTIONS).filter((number) =>
      prompt.includes(questionOf(web, number, PEER_LENGTH.question)),
    );
    return prose(numbered(citedSites(web, question)), PEER_WORDS.notes).join("\n\n");
  },
  "Find the themes": (_, web) => prose(numbered(citedSites(web, count(QUESTIONS))), PEER_WORDS.synthesis).join("\n\n"),
  "Write a report": (_, web) => report(prose(numbered(citedSites(web, count(QUESTIONS))), REPORT_WORDS)),
};

function citedSites(web: Web, questions: number[]): Site[] {
  const keywords = questions.flatMap((number) => web.keywordsOf(number).slice(0, SOURCES_PER_QUESTION));
  return web.sites.filter(({ keyword }) => keywords.includes(keyword));
}

const numbered = (sites: Site[]) => sites.map(({ text }, index) => ({ text, citation: ` [${index + 1}]` }));
const report = (paragraphs: string[]): string => [`# ${padded("A report", LENGTH.title)}`, ...paragraphs].join("\n\n");

export function replyTo({ text, turn }: Prompt, web: Web): Reply {
  const agent = /^Agent: research\/(\S+)/.exec(text)?.[1] ?? "";
  const own = (text.includes(ASKS_FOR_FACT) ? FOR_A_FACT[agent] : undefined) ?? CONDUCTOR[agent];
  const answer = own ?? Object.entries(PEERS).find(([words]) => text.includes(words))?.[1];
  if (!answer) throw new Error(`The simulated model has no reply to: ${text.slice(0, 200)}`);
  const reply = answer(text, web, turn);
  if (typeof reply === "string") return { content: reply, toolCalls: [] };
  return "toolCalls" in reply
    ? ({ content: "", ...reply } as Reply)
    : { content: JSON.stringify(reply), toolCalls: [] };
}

/** Whether this is the call that writes the report, or a part of it. */
export const isWriting = (prompt: string): boolean => /^Agent: research\/writer|Write a report/.test(prompt);
