// A made-up harbour's papers, and a scripted model that writes a full report from them.
import { tempFolder } from "../support/folders.ts";
import { startModelServer } from "../support/model-server.ts";
import { claimsIn, passagesIn, planOf, researchScript } from "../support/research-model.ts";
import { startServe } from "../support/serve.ts";

export const TOPIC = "Should the harbour build a tidal array in the Sound?";

export const PAPERS = {
  "survey.md":
    "# Current survey of the Sound\n\nTwo seabed meters recorded the tidal flow for a full year. The current in the " +
    "Sound passes 2.5 metres a second for eleven hours a day, enough for an array to supply 60% of the harbour's " +
    "power. The flow is strongest in the northern channel and weakens quickly towards the shore.",
  "tender.md":
    "# Supplier's tender\n\nThe tender covers four turbines, their foundations and one cable to the quay. Power from " +
    "the tidal array would cost 142 pounds a megawatt hour over 25 years. The price assumes one service visit a year.",
  "review.md":
    "# Independent cost review\n\nWe repeated the supplier's sums with the service records of similar sites. Power " +
    "from the tidal array would cost 198 pounds a megawatt hour, because turbines there needed three visits a year.",
  "seals.md":
    "# Wildlife monitoring\n\nSeals kept at least 30 metres from the trial turbine in the Sound while its blades " +
    "turned. No collision was recorded in 14 months. Diving birds were not part of the study.",
};

const QUESTIONS = [
  "How strong is the tidal current in the Sound?",
  "What would power from the tidal array cost?",
  "How does a turbine in the Sound affect seals?",
];

const labelOf = (prompt, words) => passagesIn(prompt).find(({ text }) => text.includes(words))?.label;

/** What each kind of writer says, by the words of the passage that it cites. */
const PARTS = {
  opening: {
    "2.5 metres": "The Sound has the current for it: an array could supply 60% of the harbour's power",
    "198 pounds": "The doubt is the price, which may reach 198 pounds a megawatt hour",
  },
  disagreements: {
    "142 pounds": "The supplier's 142 pounds a megawatt hour assumes one service visit a year",
    "198 pounds": "The review reaches 198 pounds because turbines at similar sites needed three visits a year",
  },
  theme: {
    "2.5 metres":
      "The current passes 2.5 metres a second for eleven hours a day, and is strongest in the northern channel",
    "30 metres": "Seals kept at least 30 metres from a trial turbine, and no collision was recorded in 14 months",
  },
};

function writer({ prompt }) {
  const role = prompt.includes("only the opening")
    ? "opening"
    : /For each disagreement/.test(prompt)
      ? "disagreements"
      : "theme";
  const sentences = Object.entries(PARTS[role]).flatMap(([words, sentence]) =>
    labelOf(prompt, words) ? `${sentence} [${labelOf(prompt, words)}].` : [],
  );
  return [
    ...sentences,
    ...(role === "theme" ? ["No paper says how turbines affect diving birds [not found]."] : []),
  ].join(" ");
}

function synthesizer({ prompt }) {
  const labels = (...words) => words.map((each) => labelOf(prompt, each));
  const backed = (point, ...words) => ({ point, passages: labels(...words) });
  const sides = [
    backed("142 pounds, says the supplier", "142 pounds"),
    backed("198 pounds, says the review", "198 pounds"),
  ];
  return {
    json: {
      title: "The tide is strong enough, but the price is unsettled",
      answer: backed("Yes, if the price holds", "2.5 metres", "198 pounds"),
      sections: [
        { heading: "A strong current, and no harm seen to seals", ...backed("Both", "2.5 metres", "30 metres") },
      ],
      disagreements: [{ about: "The cost of a megawatt hour", sides }],
      missing: [],
    },
  };
}

export function tidesScript(overrides = {}) {
  return researchScript({ planner: () => planOf(QUESTIONS), synthesizer, writer, verifier, ...overrides });
}

/** A server for these files. With no script, it has no model. */
export async function serve(script, files = PAPERS, flags = []) {
  const model = script && (await startModelServer(script));
  const env = { CONDUCTOR_HOME: tempFolder(), CONDUCTOR_MODEL_PRICE: "3,15", CONDUCTOR_WRITERS: "team", ...model?.env };
  const args = ["--docs", tempFolder(files), ...flags];
  return { model, env, args, server: await startServe(args, env) };
}

/** Points at the lines that share several words with each claim. */
function verifier({ prompt }) {
  const checks = claimsIn(prompt).map(({ number, text, lines }) => {
    const shared = (line) => line.text.split(" ").filter((word) => word.length > 1 && text.includes(word)).length;
    return { claim: number, ok: true, lines: lines.filter((line) => shared(line) >= 5).map((line) => line.number) };
  });
  return { json: { checks } };
}
