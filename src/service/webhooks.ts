// Sends the webhooks that runs queue in the transaction which ends them or makes them wait.
import { type Selectable, sql } from "kysely";
import { changeRun } from "../engine/store/changes.ts";
import type { Store } from "../engine/store/store.ts";
import type { DeliveriesTable } from "../engine/store/tables.ts";
import { messageOf } from "../errors.ts";
import type { Settings } from "../settings.ts";
import type { ServiceContext } from "./context.ts";

type Delivery = Selectable<DeliveriesTable>;
type Failure = { reason: string; final?: boolean };

const RETRY_AFTER_SECONDS = [1, 5, 30, 300, 1_800, 7_200, 18_000, 36_000, 36_000];
const TIMEOUT_MS = 15_000;
/** If the sender dies, another takes the delivery after this long. */
const CLAIM_MS = TIMEOUT_MS + 5_000;
const AT_ONCE = 50;

/** Returns a chore that starts the deliveries that are due, and says how many milliseconds remain until the next. */
export function webhookSender(context: ServiceContext): () => Promise<number> {
  const { store, log } = context;
  let sending = 0;

  async function start(delivery: Delivery): Promise<void> {
    sending++;
    await attempt(context, delivery).catch((error) => log("error", messageOf(error), { run_id: delivery.run_id }));
    sending--;
  }

  return async () => {
    const next = await store.db
      .selectFrom("deliveries")
      .selectAll()
      .select(sql<number>`due_at - ${store.now}`.as("waitMs"))
      .orderBy("due_at")
      .limit(AT_ONCE)
      .execute();
    for (const delivery of next) if (delivery.waitMs <= 0 && sending < AT_ONCE) void start(delivery);
    return sending > 0 ? 0 : (next[0]?.waitMs ?? Number.POSITIVE_INFINITY);
  };
}

async function attempt({ store, settings, log }: ServiceContext, delivery: Delivery): Promise<void> {
  const { run_id, event_number, attempts } = delivery;
  const put = (ms: number) =>
    store.db
      .updateTable("deliveries")
      .set({ attempts: attempts + 1, due_at: sql`${store.now} + ${ms}` })
      .where((row) => row.and({ run_id, event_number }));
  const claimed = await put(CLAIM_MS).where("attempts", "=", attempts).returning("run_id").executeTakeFirst();
  if (!claimed) return;

  const failure = await post(store, delivery, settings());
  const retryAfter = failure && !failure.final ? RETRY_AFTER_SECONDS[attempts] : undefined;
  log("detail", failure ? "webhook.failed" : "webhook.sent", { run_id, error: failure?.reason, retry_in: retryAfter });
  if (retryAfter !== undefined) return void (await put(retryAfter * 1000).execute());
  await changeRun(store, run_id, {
    when: (runs) => runs("id", "=", run_id),
    events: failure ? [{ type: "webhook.failed", message: `The webhook was given up: ${failure.reason}.` }] : [],
    also: (db) =>
      db
        .deleteFrom("deliveries")
        .where((row) => row.and({ run_id, event_number }))
        .execute(),
  });
}

async function post(
  store: Store,
  { run_id, event_number }: Delivery,
  settings: Settings,
): Promise<Failure | undefined> {
  const [{ Webhook }, { guardedFetch }, { FetchFailure }] = await Promise.all([
    import("standardwebhooks"),
    import("../sources/web/fetch/guard.ts"),
    import("../sources/web/fetch/http.ts"),
  ]);
  const found = await store.db
    .selectFrom("runs")
    .innerJoin("events", (join) => join.onRef("events.run_id", "=", "runs.id").on("number", "=", event_number))
    .leftJoin("api_keys", "api_keys.id", "runs.key_id")
    .select(["type", "at", "webhook_url", "metadata", "webhook_secret", "revoked_at"])
    .where("runs.id", "=", run_id)
    .executeTakeFirst();
  if (!found?.webhook_url || found.revoked_at) return { reason: "its key was revoked", final: true };
  const secret = found.webhook_secret ?? settings.CONDUCTOR_WEBHOOK_SECRET;
  if (!secret) return { reason: "CONDUCTOR_WEBHOOK_SECRET is not set on the worker" };

  const data = { run_id, status: found.type.replace("run.", ""), metadata: JSON.parse(found.metadata ?? "{}") };
  const body = JSON.stringify({ type: found.type, timestamp: new Date(found.at), data });
  const [id, now] = [`msg_${run_id}_${event_number}`, new Date()];
  try {
    const headers = {
      "content-type": "application/json",
      "webhook-id": id,
      "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
      "webhook-signature": new Webhook(secret).sign(id, now, body),
    };
    const request = { method: "POST", headers, body, timeoutMs: TIMEOUT_MS, maxBytes: 1_000_000 } as const;
    const { status } = await guardedFetch(found.webhook_url, settings, request);
    return status >= 200 && status < 300 ? undefined : { reason: `it answered ${status}`, final: status === 410 };
  } catch (error) {
    return { reason: messageOf(error), final: error instanceof FetchFailure && error.kind === "refused" };
  }
}
