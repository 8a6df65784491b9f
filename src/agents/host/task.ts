import { randomBytes } from "node:crypto";
import pLimit from "p-limit";
import { promptly } from "../../engine/deadline.ts";
import { awakeNow } from "../../engine/suspension.ts";
import type { HostUsage, Run } from "../../engine/types.ts";
import { ConflictError, messageOf } from "../../errors.ts";
import { HOST } from "../../models/choice.ts";
import type { ModelRequest } from "../../models/request.ts";
import type { Completion } from "../../models/send.ts";
import { LAST_TURN } from "../loop.ts";
import { tooShort, wordsAsked } from "./length.ts";
import { briefOf, MORE, paginate, replyIn, sameInstructions, toolsOf } from "./pages.ts";
import { CALL_PATIENCE_MS, type CallReply, type OpenedTask, type TaskPage } from "./types.ts";

export const LEASE_ENDED = "That lease has ended, so nothing was done. Stop working on the task.";
const STILL_RUNNING = "The call is still running. Call the tool `more` to wait for its result.";

/** The loop's request for the agent's next move, inside the step that will journal it. */
interface Turn {
  step: Run;
  request: ModelRequest;
  resolve(reply: Completion): void;
  reject(reason: unknown): void;
}

interface Lease {
  id: string;
  /** Pages that `more` has yet to give, of the brief or of the last result. */
  unread: CallReply[];
  isReadingBrief: boolean;
  /** The call whose result the worker has not been given. */
  running?: Promise<CallReply[]>;
}

const said = (text: string, failed = false): CallReply => ({ text, images: [], failed });

/** One agent, as a host works on it. Each call of the worker's becomes one turn of the agent's loop. */
export class Task {
  readonly id: string;
  /** A second id, told only to a worker that has just followed the same instructions. */
  readonly followOnId: string;
  /** The system prompt, once a worker has been given it. */
  instructions?: string;
  /** Set while the loop waits for the worker, and unset while Conductor carries a call out. */
  turn?: Turn;
  lease?: Lease;
  /** When a worker last spoke, or last had reason to. */
  activeAt = awakeNow();
  hasEnded = false;
  private wasToldTooShort = false;
  private answerCall?: (pages: CallReply[]) => void;
  private readonly inOrder = pLimit(1);

  constructor(
    private readonly runId: string,
    readonly agent: string,
    readonly mayShareWorker: boolean,
  ) {
    this.id = `${runId}-${randomBytes(3).toString("hex")}`;
    this.followOnId = `${runId}-${randomBytes(3).toString("hex")}`;
  }

  /** Gives the worker what the loop has to say, and waits for its next call. */
  nextMove(step: Run, request: ModelRequest): Promise<Completion> {
    const { parts, failed } = replyIn(request);
    this.answer(() => paginate(parts).map((page) => ({ ...page, failed })));
    return new Promise((resolve, reject) => {
      this.turn = { step, request, resolve, reject };
    });
  }

  /** `lastWords` answer the call that is running, if one is. */
  end(lastWords: string, failed: boolean): void {
    this.hasEnded = true;
    this.answer(() => [said(lastWords, failed)]);
  }

  /** Throws `reason` in the loop, if that is waiting for the worker. */
  interrupt(reason: unknown): void {
    this.turn?.reject(reason);
    this.turn = undefined;
  }

  /** Ends any earlier lease. At the cap on tasks, it ends the task instead. */
  open(usage: Partial<HostUsage>, hasInstructions: boolean): OpenedTask {
    if (!this.turn) throw new ConflictError("Another worker's call is still running in that task. Leave it to them.");
    try {
      this.turn.step.countHostUsage(usage);
    } catch (stop) {
      this.interrupt(stop);
      throw new ConflictError(`${messageOf(stop)} Stop here.`);
    }
    const { request } = this.turn;
    const offer = toolsOf(request);
    const brief = briefOf(request, hasInstructions ? sameInstructions(this) : undefined);
    const [first, ...unread] = paginate(brief, offer) as [TaskPage, ...TaskPage[]];
    this.instructions = request.system;
    this.lease = { id: `${this.runId}-${randomBytes(6).toString("hex")}`, unread, isReadingBrief: unread.length > 0 };
    this.activeAt = awakeNow();
    return { lease: this.lease.id, brief: first.text, ...offer, images: first.images };
  }

  /** Calls that a worker makes together are carried out in order, and none waits longer than a client will. */
  call(tool: string, input: unknown): Promise<CallReply> {
    const { lease } = this;
    const deadline = Date.now() + CALL_PATIENCE_MS;
    this.activeAt = awakeNow();
    return this.inOrder(async () => {
      if (!lease || lease !== this.lease) throw new ConflictError(LEASE_ENDED);
      const refusal = tool !== MORE.name && this.start(lease, tool, input);
      if (refusal) return said(refusal, true);
      if (lease.running) {
        const pages = await promptly(lease.running, deadline - Date.now());
        if (!pages) return said(STILL_RUNNING);
        Object.assign(lease, { running: undefined, unread: pages });
      }
      const page = lease.unread.shift() ?? said("There is no more.", true);
      lease.isReadingBrief &&= lease.unread.length > 0;
      if (this.hasEnded) this.lease = undefined;
      return page;
    });
  }

  /** Hands the call to the loop, or says why not. */
  private start(lease: Lease, tool: string, input: unknown): string | undefined {
    const { turn } = this;
    if (lease.running) return "Not run: you have not had the last call's result. Call the tool `more` for it.";
    if (!turn) throw new ConflictError(LEASE_ENDED);
    if (lease.isReadingBrief) return "Not run: you have not read the whole brief. Call the tool `more` until it ends.";
    // A worker that sent several calls together has not yet read that its turns are used up.
    if (tool !== "finish" && isLastTurn(turn.request)) return `Not run. ${LAST_TURN}`;
    const reply = asModelReply(turn.request, tool, input);
    if (typeof reply === "string") return reply;
    const objection = this.objectToLength(turn.request, reply.text);
    if (objection) return objection;
    lease.running = new Promise((resolve) => {
      this.answerCall = resolve;
    });
    this.turn = undefined;
    turn.resolve({ model: HOST, finish: "complete", thought: false, ...reply });
    return undefined;
  }

  /** Only once, since the evidence may bear no more. */
  private objectToLength(request: ModelRequest, text: string): string | undefined {
    const asked = wordsAsked(request);
    const objection = asked && !this.wasToldTooShort ? tooShort(text, asked) : undefined;
    if (objection) this.wasToldTooShort = true;
    return objection;
  }

  private answer(pages: () => CallReply[]): void {
    this.activeAt = awakeNow();
    this.answerCall?.(pages());
    this.answerCall = undefined;
  }
}

function isLastTurn({ messages }: ModelRequest): boolean {
  const last = messages.at(-1);
  return last?.role === "user" && last.content === LAST_TURN;
}

/** The call as a model would have made it, or what is wrong with it. The loop judges all that gets past here. */
function asModelReply(
  { tools, format }: ModelRequest,
  name: string,
  input: unknown,
): Pick<Completion, "text" | "parts"> | string {
  if (typeof input === "string" && (tools || format)) return "Not run: this task takes a JSON object, and no prose.";
  if (tools)
    return { text: "", parts: [{ type: "tool-call", id: `call_${randomBytes(8).toString("hex")}`, name, input }] };
  if (name !== "finish") return "This task has no tools. Give your result to `finish`.";
  if (format) return { text: JSON.stringify(input) };
  const text = typeof input === "string" ? input : (input as { text?: unknown } | null)?.text;
  return typeof text === "string" ? { text } : 'Give your reply as {"text": "..."}.';
}
