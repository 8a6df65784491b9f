// What the user writes while teams work. The conductor reads each message once, as soon as any agent is between turns.
import { z } from "zod";
import { promptNamed } from "../agents/prompts.ts";
import { Interruption } from "../engine/interruptions.ts";
import type { Message, Run } from "../engine/types.ts";
import { paragraphs } from "../text.ts";
import { describeSituation, type RoutingContext } from "./decide.ts";
import { section } from "./render.ts";
import type { BuildState } from "./state.ts";
import type { Inbox } from "./teams/types.ts";

const Reading = z.object({
  changesRequest: z.boolean(),
  changesRecipe: z.boolean().optional(),
  reopens: z.string().optional().describe("The name of a choice that the user wants to make again."),
  reply: z.string(),
});
export type ReadMessage = Message & z.infer<typeof Reading>;

/** A message has overtaken the team's turn, so the rest of it would be wasted. */
export class Overtaken extends Interruption {}

/** The messages after the event `after`, each with what the conductor made of it. */
export async function readMessages(
  run: Run,
  key: string,
  after: number,
  state: BuildState,
  context: RoutingContext,
): Promise<ReadMessage[]> {
  const read: ReadMessage[] = [];
  for (const message of await run.reading().messages(key, after)) {
    const earlier = read.map(({ text }) => text);
    read.push(
      await run.root.step(`message-${message.number}`, (step) => interpret(step, message, earlier, state, context)),
    );
  }
  return read;
}

async function interpret(
  run: Run,
  message: Message,
  earlier: string[],
  state: BuildState,
  { runner, roster: { conductor, teams } }: RoutingContext,
): Promise<ReadMessage> {
  const choices = teams.filter(({ code }) => code.userChoice);
  const outcome = await runner.run(run, {
    key: "reading",
    prompt: promptNamed(conductor.specialists, "listener"),
    task: paragraphs(
      describeSituation(state, teams),
      section(
        "Choices that the user can make again",
        choices.map(({ gives, code }) => `${gives}: ${code.userChoice}`),
      ),
      section("Sent just before, and already answered", earlier),
      section("The user's message", message.text),
    ),
    result: Reading,
  });
  // A message that could not be read is safer taken as a change than dropped.
  const reading = outcome.ok ? outcome.value : { changesRequest: true, reply: "Revising the brief." };
  run.emit("conductor.reply", reading.reply, { changesRequest: reading.changesRequest, message: message.number });
  return { ...message, ...reading, reopens: choices.find(({ gives }) => gives === reading.reopens)?.gives };
}

/** For one team's turn. */
export function openInbox(state: BuildState, context: RoutingContext): Inbox {
  let hasAnswers = false;
  return {
    keepTurn() {
      hasAnswers = true;
    },
    reader(run, key) {
      let after = state.heard;
      return async (turn) => {
        const messages = await readMessages(run, `${key}/messages-${turn}`, after, state, context);
        after = messages.at(-1)?.number ?? after;
        if (!hasAnswers && messages.some(({ changesRequest, reopens }) => changesRequest || reopens))
          throw new Overtaken();
        const texts = [...(turn === 1 ? state.remarks : []), ...messages.map(({ text }) => text)];
        return section("The user has written during this build", texts);
      };
    },
  };
}
