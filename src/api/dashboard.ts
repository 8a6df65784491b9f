import { createBullBoard } from "@bull-board/api";
import { BullMQAdapter } from "@bull-board/api/bullMQAdapter";
import { HonoAdapter } from "@bull-board/hono";
import { serveStatic } from "@hono/node-server/serve-static";
import type { Queue } from "bullmq";
import { Hono } from "hono";
import { DASHBOARD_PATH } from "./access.ts";

/** Keeps the page from fetching its fonts from Google. */
const POLICY = "default-src 'self' 'unsafe-inline' data:; frame-ancestors 'none'";

/** Bull Board. It is read-only, because runs are steered through the API and the queue only follows. */
export function createDashboard(queue: Queue): Hono {
  const serverAdapter = new HonoAdapter(serveStatic).setBasePath(DASHBOARD_PATH);
  createBullBoard({
    serverAdapter,
    queues: [new BullMQAdapter(queue, { readOnlyMode: true })],
    options: { uiConfig: { boardTitle: "Conductor" } },
  });
  return new Hono({ strict: false })
    .use(async (context, next) => {
      await next();
      context.header("content-security-policy", POLICY);
    })
    .route(DASHBOARD_PATH, serverAdapter.registerPlugin());
}
