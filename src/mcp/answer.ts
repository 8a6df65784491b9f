import { z } from "zod";
import type { Question } from "../engine/types.ts";
import { ConflictError, UsageError } from "../errors.ts";
import { commandHint } from "../package.ts";
import { describeQuestion } from "../service/question.ts";
import type { Form, FormOutcome } from "./person.ts";
import { type McpSession, runId } from "./session.ts";

/** The calling model may pass on answers to these. They approve nothing: the brief that they lead to is still shown. */
const RELAYED_KINDS = ["interview"];

const WHAT_NEXT: Partial<Record<FormOutcome, string>> = {
  declined: "The person gave no answer, so the run still waits. Ask what they want before you call answer again.",
  open: "The form is still open. Call answer again to wait for it.",
};

export function addAnswerTool(session: McpSession): void {
  const { server, service } = session;
  server.registerTool(
    "answer",
    {
      description:
        "Gets a waiting run its answer. For an interview question, pass the person's words as text. Any other " +
        "question is an approval: leave text out, and the person is shown a form.",
      inputSchema: z.strictObject({ run_id: runId, text: z.string().optional().describe("Only for an interview.") }),
    },
    async ({ run_id: id, text }, context) => {
      const run = await service.get(id);
      const { question } = run;
      if (!question && text === undefined) return session.describe(run);
      if (!question) throw new ConflictError(`Run ${id} is ${run.status}, and is not waiting for an answer.`);

      const give = async (answer: string, choice?: string) =>
        session.keepWorking(await service.answer(id, answer, { questionId: question.id, choice }));
      if (text !== undefined && !RELAYED_KINDS.includes(question.kind)) {
        throw new UsageError(`Only the person can answer the ${question.kind} question. Call answer without text.`);
      }
      if (text !== undefined) return give(text).then(async () => session.describe(await service.get(id)));

      const outcome = await session.askPerson(context, {
        key: `${id}/${question.id}`,
        message: await describeQuestion(service, id, question),
        fields: fieldsOf(question),
        async accept(reply) {
          const [choice, words = ""] = [reply.choice, reply.words].map((part) =>
            typeof part === "string" ? part.trim() : "",
          );
          if (choice || words) await give(words, choice || undefined);
          return Boolean(choice || words);
        },
      });
      if (typeof outcome === "object") return outcome;
      const next = outcome === "no forms" ? answerElsewhere(id) : WHAT_NEXT[outcome];
      return session.describe(await service.get(id), next ? { next } : {});
    },
  );
}

/** No field has a default, so a form that is accepted untouched approves nothing. */
function fieldsOf({ kind, options = [], recommended }: Question): Form["fields"] {
  const enumNames = options.map(({ value, label }) => (value === recommended ? `${label} (recommended)` : label));
  const values = options.map(({ value }) => value);
  return {
    ...(options.length > 0 && { choice: { type: "string", title: "Your choice", enum: values, enumNames } }),
    ...(kind !== "budget" && { words: { type: "string", title: "Your own words, or what to change" } }),
  };
}

function answerElsewhere(id: string): string {
  return (
    `This client cannot show a form. Ask the person to answer in their own terminal, with ${commandHint(`answer ${id}`)}, ` +
    `or on the page of ${commandHint("serve")}. Do not run either for them. Then call status.`
  );
}
