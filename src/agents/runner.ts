import type { ModelReply, Models } from "../models/types.ts";
import type { Settings } from "../settings.ts";
import { paragraphs } from "../text.ts";
import { withImages } from "./conversation.ts";
import { DATA_RULE, guardText } from "./guard.ts";
import { converse } from "./loop.ts";
import type { Agent, AgentOutcome, ProseAgent, Runner } from "./types.ts";

/** The built-in runner, which carries agents out by calling a model. */
export function modelRunner(models: Models, settings: Settings): Runner {
  function requestFor({ prompt, task, images, maxOutputTokens, onText }: ProseAgent & Pick<Agent<unknown>, "images">) {
    return {
      // It holds nothing about the run, so that providers can cache it across turns and runs.
      system: guardText(paragraphs(`Agent: ${prompt.agent}`, prompt.text, DATA_RULE), settings),
      prompt: withImages(guardText(task, settings), images),
      tier: prompt.fast ? ("fast" as const) : ("main" as const),
      maxOutputTokens,
      onText,
    };
  }

  return {
    async run(run, agent) {
      if (agent.tools) return converse(run, agent, requestFor(agent), models, settings);
      const name = agent.prompt.agent.replace(/\W/g, "_");
      return outcomeOf(await models.object(run, agent.key, { ...requestFor(agent), schema: agent.result, name }));
    },
    write: async (run, agent) => outcomeOf(await models.text(run, agent.key, requestFor(agent))),
    inputLimit: models.inputLimit,
    estimateTokens: (text) => models.estimateTokens(text),
  };
}

function outcomeOf<Result>(reply: ModelReply<Result>): AgentOutcome<Result> {
  return reply.ok ? reply : { ok: false, cause: reply.reason, reason: reply.detail };
}
