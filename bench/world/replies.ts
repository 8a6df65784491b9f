// What the simulated model answers. Each reply is as long as a capable model's was to the same kind of prompt,
// except that every report has the same number of words. docs/performance.md gives the samples.
import { claimsIn, passagesIn } from "../../test/support/research-model.ts";
import { draw, padded, prose } from "./prose.ts";
import type { Site, Web } from "./web.ts";

export interface Prompt {
  text: string;
  schemaName?: string;
}

export interface Setting {
  web: Web;
  /** Whether a researcher finds the first question still open, which costs Conductor another round. */
  secondRound: boolean;
}

export const REPORT_WORDS = 1200;
const QUESTIONS = 4;
const SOURCES_PER_QUESTION = 3;
const FAILED_CLAIMS = 13 / 628;
/** In characters. */
const LENGTH = { question: 63, query: 51, finding: 125, title: 47, answer: 124, heading: 30, gap: 41 };
const PEER_LENGTH = { role: 440, query: 113, reference: 105, question: 160 };
const PEER_WORDS = { notes: 300, synthesis: 355 };

type Reply = (prompt: string, setting: Setting) => string | object;

const numberAfter = (lead: string, prompt: string): number => Number(new RegExp(`${lead} (\\d+)`).exec(prompt)?.[1]);
const letter = (index: number): string => String.fromCharCode(65 + index);
const count = (length: number): number[] => [...Array(length).keys()];

/** The topic finds the first question's pages, so that every system draws on the same twenty. */
export const topicOf = (web: Web): string => `What is known about ${web.keywordsOf(0).join(", ")}?`;
const queryOf = (web: Web, number: number, length = LENGTH.query): string =>
  padded(web.keywordsOf(number).join(" "), length);
const questionOf = (web: Web, number: number, length = LENGTH.question): string =>
  `${padded(`What happened with ${web.keywordsOf(number).join(", ")}`, length)}?`;
const proposal = (web: Web, number: number) => ({ question: questionOf(web, number), queries: [queryOf(web, number)] });

const CONDUCTOR: Record<string, Reply> = {
  plan: (prompt, { web }) => ({
    kind: "survey",
    language: "en",
    questions: count(numberAfter("Write at most", prompt)).map((number) =>
      number === 0 && prompt.includes("the topic as it stands") ? { question: "", queries: [] } : proposal(web, number),
    ),
  }),

  finding(prompt, { web, secondRound }) {
    // The longest first, since Conductor asks for no more words than its evidence can fill.
    const passages = passagesIn(prompt).sort((a, b) => b.text.length - a.text.length);
    const sources = [...new Set(passages.map(sourceOf))].slice(0, SOURCES_PER_QUESTION);
    const firsts = sources.map((source) => passages.find((passage) => sourceOf(passage) === source));
    const kept = new Set([...firsts, ...passages.filter((passage) => sources.includes(sourceOf(passage)))]);
    const isOpen = secondRound && prompt.includes(`Your question: ${topicOf(web)}`);
    return {
      keep: [...kept].slice(0, numberAfter("Keep at most", prompt)).map((passage) => passage?.label),
      finding: padded("They establish it", LENGTH.finding),
      answered: !isOpen,
      next: isOpen ? [proposal(web, QUESTIONS)] : [],
    };
  },

  outline(prompt) {
    const labels = passagesIn(prompt).map(({ label }) => Number(label.slice(1)));
    const sections = numberAfter("Plan", prompt);
    return {
      title: padded("A report", LENGTH.title),
      answer: { point: padded("It is so", LENGTH.answer), passages: labels.slice(0, 4) },
      sections: count(sections).map((section) => ({
        heading: padded(`Theme ${letter(section)}`, LENGTH.heading),
        passages: labels.filter((_, index) => index % sections === section),
      })),
      disagreements: [],
      gaps: ["Who", "When", "Where"].map((word) => `${padded(word, LENGTH.gap)}?`),
    };
  },

  research_verifier: (prompt) => ({
    checks: claimsIn(prompt).map(({ number, text, lines }) => {
      const proof = lines.slice(0, 1 + (number % 2)).map((line: { number: number }) => line.number);
      if (draw(text) >= FAILED_CLAIMS) return { claim: number, lines: proof, ok: true };
      const fix = text.replace(" say ", " suggest ");
      return { claim: number, lines: [], ok: false, why: "The source is less certain than the claim makes it.", fix };
    }),
  }),
};

const sourceOf = ({ origin }: { origin: string }): string => origin.slice(0, 30);

/** Writers of prose, and the peers, by words that only their prompt holds. */
const BY_WORDING: Record<string, Reply> = {
  "You write research reports": (prompt) => {
    const materials = passagesIn(prompt).map(({ label, text }) => ({ text, citation: ` [${label}]` }));
    return prose(materials, numberAfter("Write (?:about|at most)", prompt)).join("\n\n");
  },

  // GPT Researcher.
  agent_role_prompt: () => ({ server: "📰 News Agent", agent_role_prompt: padded("You are", PEER_LENGTH.role) }),
  "search queries to research": (prompt, { web }) =>
    count(numberAfter("Write", prompt)).map((number) => queryOf(web, number + 1, PEER_LENGTH.query)),
  // Its prompt gives every source's address as "None", so a model can write no links.
  "in a detailed report": (_, { web }) => {
    const sites = citedSites(web, count(QUESTIONS));
    const name = (index: number) => `Source ${letter(index)}`;
    const materials = sites.map(({ text }, index) => ({ text, citation: ` (${name(index)}, n.d.)` }));
    const references = sites.map((_, index) => padded(`${name(index)}. (n.d.).`, PEER_LENGTH.reference));
    return report([...prose(materials, REPORT_WORDS, { perParagraph: true }), "## References", ...references]);
  },

  // The conventional design.
  "Break the topic into": (_, { web }) => ({
    questions: count(QUESTIONS).map((number) => questionOf(web, number, PEER_LENGTH.question)),
  }),
  "Take notes": (prompt, { web }) => {
    const question = count(QUESTIONS).filter((number) =>
      prompt.includes(questionOf(web, number, PEER_LENGTH.question)),
    );
    return prose(numbered(citedSites(web, question)), PEER_WORDS.notes).join("\n\n");
  },
  "Find the themes": (_, { web }) =>
    prose(numbered(citedSites(web, count(QUESTIONS))), PEER_WORDS.synthesis).join("\n\n"),
  "Write a report": (_, { web }) => report(prose(numbered(citedSites(web, count(QUESTIONS))), REPORT_WORDS)),
};

function citedSites(web: Web, questions: number[]): Site[] {
  const keywords = questions.flatMap((number) => web.keywordsOf(number).slice(0, SOURCES_PER_QUESTION));
  return web.sites.filter(({ keyword }) => keywords.includes(keyword));
}

const numbered = (sites: Site[]) => sites.map(({ text }, index) => ({ text, citation: ` [${index + 1}]` }));
const report = (paragraphs: string[]): string => [`# ${padded("A report", LENGTH.title)}`, ...paragraphs].join("\n\n");

export function replyTo({ text, schemaName = "" }: Prompt, setting: Setting): string {
  const reply = CONDUCTOR[schemaName] ?? Object.entries(BY_WORDING).find(([words]) => text.includes(words))?.[1];
  if (!reply) throw new Error(`The simulated model has no reply to: ${text.slice(0, 200)}`);
  const content = reply(text, setting);
  return typeof content === "string" ? content : JSON.stringify(content);
}

/** Whether this is the call that writes the report, or a part of it. */
export const isWriting = (prompt: string): boolean => /You write research reports|Write a report/.test(prompt);
