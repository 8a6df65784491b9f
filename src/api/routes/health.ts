import { OpenAPIHono, z } from "@hono/zod-openapi";
import { VERSION } from "../../package.ts";
import { json } from "../schemas.ts";

export function healthRoutes(): OpenAPIHono {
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
  return routes;
}
