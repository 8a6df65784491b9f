import type { MiddlewareHandler } from "hono";
import { routePath } from "hono/route";
import { Gauge, Histogram, Registry } from "prom-client";
import type { Service } from "../service.ts";

export interface Metrics {
  /** Times and logs each request. */
  observe: MiddlewareHandler;
  render(): Promise<Response>;
}

export function createMetrics(service: Service): Metrics {
  const requests = new Histogram({
    name: "conductor_http_request_seconds",
    help: "Time until this server began its reply.",
    labelNames: ["method", "route", "status"],
    registers: [],
  });

  const observe: MiddlewareHandler = async (context, next) => {
    const stopTimer = requests.startTimer();
    await next();
    const { method, path } = context.req;
    const { status, headers } = context.res;
    const ms = Math.round(stopTimer({ method, route: routePath(context), status }) * 1000);
    const run_id = /\/runs\/([0-9a-f]{16})\b/.exec(headers.get("location") ?? path)?.[1];
    service.log("detail", "request", { method, path, status, ms, run_id, key_id: context.get("key")?.id });
  };

  async function render(): Promise<Response> {
    const registry = await storeMetrics(service);
    registry.registerMetric(requests);
    return new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } });
  }

  return { observe, render };
}

/** Read from the store at each scrape, so every server reports the whole cluster. */
async function storeMetrics(service: Service): Promise<Registry> {
  const [load, workers, keys] = await Promise.all([service.load(), service.countWorkers(), service.keys.list()]);
  const registry = new Registry();
  const gauge = (name: string, help: string, ...labelNames: string[]) =>
    new Gauge({ name: `conductor_${name}`, help, labelNames, registers: [registry] });

  const runs = gauge("runs", "Stored runs.", "status");
  for (const [status, count] of Object.entries(load.runs)) runs.set({ status }, count);
  gauge("oldest_pending_run_seconds", "Age of the oldest pending run.").set(load.oldestPendingSeconds);
  gauge("workers", "Live workers.").set(workers);
  gauge("webhooks_pending", "Webhooks not yet delivered.").set(load.webhooksPending);

  const spent = gauge("key_spent_usd", "What the key has spent this month.", "key_id", "name");
  const held = gauge("key_held_usd", "The most that the key's unfinished runs can add.", "key_id", "name");
  const cap = gauge("key_cap_usd", "The key's monthly cap.", "key_id", "name");
  for (const key of keys) {
    const labels = { key_id: key.id, name: key.name };
    spent.set(labels, key.spent);
    held.set(labels, key.held);
    cap.set(labels, key.monthly_cap_usd);
  }
  return registry;
}
