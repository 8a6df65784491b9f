// Forms that the client shows to the person. The calling model can neither see nor fill one.
import { setTimeout as sleep } from "node:timers/promises";
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ElicitRequestFormParams,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";

export interface Form {
  /** Names what is asked, so that a reply is never taken for that of another question. */
  key: string;
  message: string;
  fields: ElicitRequestFormParams["requestedSchema"]["properties"];
  /** Acts on the person's reply, which may come after the tool call has returned. False if it holds no answer. */
  accept(reply: Record<string, unknown>): Promise<boolean> | boolean;
}

export type FormOutcome = "answered" | "declined" | "open" | "no forms";

/** An `InputRequiredResult` is for the tool to return. The client then repeats the call, with the reply. */
export type AskPerson = (context: ServerContext, form: Form) => Promise<FormOutcome | InputRequiredResult>;

/** Clients give up on a call after a minute. */
const CALL_PATIENCE_MS = 25_000;
const FORM_PATIENCE_MS = 24 * 3_600_000;

export function personAsker({ server }: McpServer): AskPerson {
  const open = new Map<string, Promise<FormOutcome>>();

  /** Before protocol 2026-07-28 a form is a request of the server's. It stays open after the call returns. */
  function push(form: Form): Promise<FormOutcome> {
    const replied =
      open.get(form.key) ??
      server
        .elicitInput(paramsOf(form), { timeout: FORM_PATIENCE_MS })
        .then((reply) => outcomeOf(form, reply))
        .finally(() => open.delete(form.key));
    open.set(form.key, replied);
    return Promise.race([replied, sleep(CALL_PATIENCE_MS, "open" as const, { ref: false })]);
  }

  return async ({ mcpReq: { envelope, inputResponses } }, form) => {
    const perRequest = (envelope as Record<string, ReturnType<typeof server.getClientCapabilities>> | undefined)?.[
      CLIENT_CAPABILITIES_META_KEY
    ];
    const { elicitation } = perRequest ?? server.getClientCapabilities() ?? {};
    if (!elicitation || (elicitation.url && !elicitation.form)) return "no forms";
    if (!perRequest) return push(form);
    const reply = inputResponse(inputResponses, form.key);
    if (reply.kind === "elicit") return outcomeOf(form, reply);
    return inputRequired({ inputRequests: { [form.key]: inputRequired.elicit(paramsOf(form)) } });
  };
}

function paramsOf({ message, fields }: Form): ElicitRequestFormParams {
  return { message, requestedSchema: { type: "object", properties: fields } };
}

async function outcomeOf(
  form: Form,
  reply: { action: string; content?: Record<string, unknown> },
): Promise<FormOutcome> {
  return reply.action === "accept" && (await form.accept(reply.content ?? {})) ? "answered" : "declined";
}
