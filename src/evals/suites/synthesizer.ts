import type { Outline } from "../../research/state.ts";
import { synthesizer } from "../../research/synthesizer.ts";
import type { EvalCase } from "../data.ts";
import { contextFor, findingOf } from "../research.ts";
import { share } from "../statistics.ts";
import { trial } from "../trial.ts";
import { type Mark, SHIPPED, type Suite } from "../types.ts";

type Output = Pick<EvalCase<"evidence">, "topic" | "contradictions"> & { outline: Outline };
type Name = "themes with two findings" | "contradictions noticed" | "invented disagreements";

/** Enough for three themes. */
const WORDS = 800;

export const synthesizerSuite: Suite<Output, Name> = {
  cases: "evidence",
  scores: {
    "themes with two findings": { needs: ["model"] },
    "contradictions noticed": { needs: ["model"] },
    "invented disagreements": { needs: ["model"], count: true, better: "lower" },
  },

  run: (run, { cases, context }) =>
    Promise.all(
      (context.runner ? cases.evidence : []).map(({ id, topic, findings, contradictions }) =>
        trial(run, { arm: SHIPPED, id }, async (run) => {
          const own = contextFor(context, topic, { synthesizer: true });
          const state = {
            plan: { kind: "survey" as const, language: "en", questions: [] },
            findings: findings.map(({ id, title, text }) =>
              findingOf(topic, {
                passages: [{ id, sourceId: id, text }],
                sources: [{ id, title, url: `upload:${id}`, kind: "local", reason: "" }],
              }),
            ),
          };
          const input = { ...own.input, words: own.input.words ?? WORDS };
          return { topic, contradictions, ...(await synthesizer(run, state, { ...own, input })) };
        }),
      ),
    ),

  score: (_run, trials) =>
    trials.flatMap(({ arm, id, output: { topic, contradictions, outline } }): Mark<Name>[] => {
      const themes = outline.briefs.filter(({ role }) => role === "theme");
      const thin = themes.filter(({ passageIds }) => passageIds.length < 2);
      const missed = contradictions.filter((pair) => !outline.disagreements.some((it) => opposes(it, pair)));
      const invented = outline.disagreements.filter((it) => !contradictions.some((pair) => opposes(it, pair)));
      const mark = (score: Name, items: unknown[]) => ({ arm, id, score, note: [topic, ...items].join("\n") });
      const headings = thin.map(({ heading }) => heading);
      const pairs = missed.map((pair) => pair.join(" against "));
      const subjects = invented.map(({ about }) => about);
      // An outline with no theme at all is a failure, not an empty case.
      const wellFounded = share(themes.length - thin.length, Math.max(1, themes.length));
      const noticed = share(contradictions.length - missed.length, contradictions.length);
      return [
        { ...mark("themes with two findings", headings), ...wellFounded },
        { ...mark("contradictions noticed", pairs), ...noticed },
        { ...mark("invented disagreements", subjects), value: invented.length },
      ];
    }),
};

function opposes({ sides }: Outline["disagreements"][number], [one, other]: [string, string]): boolean {
  const standsApart = (id: string, rival: string) =>
    sides.some(({ passageIds }) => passageIds.includes(id) && !passageIds.includes(rival));
  return standsApart(one, other) && standsApart(other, one);
}
