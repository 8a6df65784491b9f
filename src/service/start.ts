import { createRun, type NewRun, type Placement } from "../engine/lifecycle.ts";
import { isStoreAway } from "../engine/store/errors.ts";
import { hashOf } from "../engine/store/hash.ts";
import { messageOf, UsageError } from "../errors.ts";
import { holdWithinCap, requirePermission, requirePricedModel, requireRoomInQueue } from "./admission.ts";
import { dispatch, type ServiceContext } from "./context.ts";
import type { PreparedRun } from "./requests.ts";
import { declarationOf } from "./workflows.ts";

export interface StartOptions extends Placement {
  /** Another machine will do the work, so this one's keys and programs say nothing about whether it can. */
  elsewhere?: boolean;
  /** The caller's own data. It is shown with the run, and lists can be filtered by it. */
  metadata?: Record<string, unknown>;
  /** Told whenever the run ends or waits. */
  webhookUrl?: string;
  /** A repeat of the same key and request gives the first one's run. */
  idempotency?: { key: string; request: unknown };
}

const MAX_METADATA_BYTES = 16_384;

/** Stores the run and queues it, unless an earlier request with the same idempotency key has. Returns its id. */
export async function startRun(
  context: ServiceContext,
  prepare: () => Promise<PreparedRun> | PreparedRun,
  options: StartOptions,
): Promise<string> {
  const idempotency = options.idempotency && {
    hash: hashOf([context.caller.key?.id, options.idempotency.key]),
    requestHash: hashOf(options.idempotency.request),
  };
  const earlier = await earlierRun(context, idempotency);
  if (earlier) return earlier;
  try {
    return await queueRun(context, await prepare(), options, idempotency);
  } catch (error) {
    // The run may be stored although the store's answer was lost.
    if (isStoreAway(error)) context.dispatcher.wake();
    // A request with the same key may have stored its run since the first look.
    return (await earlierRun(context, idempotency)) ?? Promise.reject(error);
  }
}

/** A run that this machine could never do is refused now, not left pending. */
async function queueRun(
  context: ServiceContext,
  prepared: PreparedRun,
  options: StartOptions,
  idempotency: NewRun["idempotency"],
): Promise<string> {
  const { key } = context.caller;
  const { here, metadata, webhookUrl } = options;
  const workflow = await context.workflowFor(prepared.kind);
  if (!workflow) throw new UsageError(`There is no workflow named ${prepared.kind}.`);
  requirePermission(key, declarationOf(prepared.kind)?.permission);
  if (prepared.title.includes("\0")) throw new UsageError("The text contains a NUL character.");
  if (Buffer.byteLength(JSON.stringify(metadata ?? {})) > MAX_METADATA_BYTES) {
    throw new UsageError(`metadata is larger than ${MAX_METADATA_BYTES} bytes as JSON.`);
  }
  const elsewhere = options.elsewhere || (context.clustered && !here);
  const refusal = elsewhere ? undefined : await workflow.refusal?.(prepared.input, context.settings());
  if (refusal) throw new UsageError(refusal);
  await requirePricedModel(context, prepared.input);
  await requireRoomInQueue(context);
  const id = await createRun(context.store, {
    ...prepared,
    workflow,
    here,
    metadata,
    idempotency,
    keyId: key?.id,
    webhookUrl: webhookUrl === undefined ? undefined : await checkedWebhook(context, webhookUrl),
    admit: (transaction) => holdWithinCap(transaction, key, prepared.caps.cost_usd),
  });
  dispatch(context, id, options);
  return id;
}

async function earlierRun({ store }: ServiceContext, idempotency: NewRun["idempotency"]): Promise<string | undefined> {
  if (!idempotency) return undefined;
  const run = await store.db
    .selectFrom("runs")
    .select(["id", "request_hash"])
    .where("idempotency_hash", "=", idempotency.hash)
    .executeTakeFirst();
  if (run && run.request_hash !== idempotency.requestHash) {
    throw new UsageError("That Idempotency-Key was already used for a different request.");
  }
  return run?.id;
}

async function checkedWebhook({ caller, settings }: ServiceContext, address: string): Promise<string> {
  if (!caller.key && !/^whsec_[A-Za-z0-9+/]{32,}={0,2}$/.test(settings().CONDUCTOR_WEBHOOK_SECRET ?? "")) {
    throw new UsageError(
      "Webhooks are signed, so they need an API key, or CONDUCTOR_WEBHOOK_SECRET on the server: whsec_, then 24 or more bytes in base64.",
    );
  }
  const { checkedUrl } = await import("../sources/web/fetch/guard.ts");
  try {
    return checkedUrl(address, settings()).href;
  } catch (error) {
    throw new UsageError(`webhook_url: ${messageOf(error)}`);
  }
}
