import { z } from "zod";
import { OWN_WORDS } from "../../../agents/answers.ts";
import { numbered, paragraphs } from "../../../text.ts";
import { askOrAssume } from "../../approval.ts";
import { section } from "../../render.ts";
import { runSpecialist } from "../../specialists.ts";
import type { TeamContext } from "../types.ts";
import type { DiscoveryPlan } from "./sizing.ts";

const MOST_QUESTIONS = 3;

const Interview = z.object({ questions: z.array(z.object({ question: z.string(), recommended: z.string() })) });
type Questions = z.infer<typeof Interview>["questions"];
const Challenge = z.object({ concerns: z.array(z.string()).describe("Each with what you would do about it.") });

/** All that the brief writer should know besides the idea: facts, concerns, and the user's answers. */
export async function discover(context: TeamContext, given: string, plan: DiscoveryPlan): Promise<string> {
  const facts = section("Facts about the product", plan.facts);
  const task = paragraphs(given, facts);
  const [interview, challenge] = await Promise.all([
    plan.interviewer ? runSpecialist(context, { specialist: "interviewer", task, result: Interview }) : undefined,
    plan.sceptic ? runSpecialist(context, { specialist: "sceptic", task, result: Challenge }) : undefined,
  ]);
  const concerns = section("The sceptic's concerns", challenge?.ok ? challenge.value.concerns : []);
  const questions = interview?.ok ? interview.value.questions.slice(0, MOST_QUESTIONS) : [];
  return paragraphs(facts, concerns, questions.length > 0 && (await putToUser(context, questions, concerns)));
}

/** The questions with the user's answers. */
async function putToUser(context: TeamContext, questions: Questions, concerns: string): Promise<string> {
  const list = numbered(questions.map(({ question, recommended }) => `${question}\n   Recommended: ${recommended}`));
  const interview = {
    kind: "interview",
    text: paragraphs(concerns, section("Questions", list), "Answer in your own words, or accept the recommendations."),
    options: [{ value: "accept", label: "Accept the recommendations" }],
    recommended: "accept",
    data: { questions },
  };
  const assumption = questions.map(({ question, recommended }) => `${question} ${recommended}`).join(" ");
  // The brief writer reads the words beside the questions, so even a bare "yes" reaches it as it was said.
  const rules = { ownWords: "Answers the questions.", parse: (words: string) => ({ choice: OWN_WORDS, words }) };
  const { words } = await askOrAssume(context, "interview", interview, rules, assumption);
  const answers = paragraphs(words, "Where the user said nothing, the recommended answer stands.");
  return paragraphs(section("Questions put to the user", list), section("The user's answers", answers));
}
