import { OpenAPIHono, z } from "@hono/zod-openapi";
import { HTTPException } from "hono/http-exception";
import { VERSION } from "../../package.ts";
import type { Service } from "../../service.ts";
import { problemFor } from "../problems.ts";
import { json, problems } from "../schemas.ts";

export function healthRoutes(service: Service): OpenAPIHono {
  const routes = new OpenAPIHono();
  routes.openapi(
    {
      method: "get",
      path: "/health",
      summary: "Check that the server is up",
      security: [],
      responses: { 200: json(z.object({ status: z.literal("ok"), version: z.string() }), "It is") },
    },
    (context) => context.json({ status: "ok" as const, version: VERSION }, 200),
  );
  routes.openapi(
    {
      method: "get",
      path: "/ready",
      summary: "Check that the server can write to its database, and in a cluster reach Redis",
      security: [],
      responses: { 200: json(z.object({ status: z.literal("ready") }), "It can"), ...problems },
    },
    async (context) => {
      const obstacles = await service.obstacles();
      if (obstacles.length > 0) throw new HTTPException(503, { message: obstacles.join(" ") });
      return context.json({ status: "ready" as const }, 200);
    },
  );
  routes.onError((error) => problemFor(error, service.log));
  return routes;
}
