const TITLES: Record<string, string> = {
  plan: "Review the questions",
  recipe: "Approve the commands",
  interview: "Answer a few questions",
  brief: "Review the brief",
  research: "Approve the web searches",
  design: "Pick a direction",
  inconclusive: "Decide on open checks",
  budget: "Decide on the budget",
  dependencies: "Decide on changed dependencies",
  findings: "Pick the findings to mend",
  host: "Go on in your coding agent",
};

/** What a question asks of the person, in a few words. */
export const questionTitle = ({ kind }: { kind: string }): string => TITLES[kind] ?? "Answer a question";
