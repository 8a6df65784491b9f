// What spans every key, and so needs the admin permission: the metrics and the queue dashboard.
import type { OpenAPIHono } from "@hono/zod-openapi";
import type { Hono, MiddlewareHandler } from "hono";
import { NotFoundError } from "../../errors.ts";
import { requirePermission } from "../../service/admission.ts";
import type { Service } from "../../service.ts";
import { DASHBOARD_PATH } from "../access.ts";
import type { Metrics } from "../metrics.ts";

const adminOnly: MiddlewareHandler = (context, next) => {
  requirePermission(context.get("key"), "admin");
  return next();
};

export function addOperatorRoutes(app: OpenAPIHono, { cluster }: Service, metrics: Metrics): void {
  app.on("GET", ["/metrics", "/api/v1/metrics"], adminOnly, metrics.render);

  let dashboard: Promise<Hono> | undefined;
  app.get(`${DASHBOARD_PATH}/*`, adminOnly, async (context) => {
    if (!cluster) throw new NotFoundError("The queue dashboard exists only in cluster mode.");
    dashboard ??= import("../dashboard.ts").then(({ createDashboard }) => createDashboard(cluster.dispatcher.queue));
    return (await dashboard).fetch(context.req.raw);
  });
}
