import { OpenAPIHono, z } from "@hono/zod-openapi";
import { bodyLimit } from "hono/body-limit";
import { VERSION } from "../package.ts";
import { describeIssues } from "../service/requests.ts";
import type { Service } from "../service.ts";
import { sameOriginOnly } from "./guard.ts";
import { problem, problemFor } from "./problems.ts";
import { referencePage } from "./reference.ts";
import { addRecordRoutes } from "./routes/records.ts";
import { addRunRoutes } from "./routes/runs.ts";
import { json } from "./schemas.ts";
import type { Scope } from "./scope.ts";

const MAX_BODY_MB = 100;
const health = { status: "ok", version: VERSION } as const;

export function createApp(service: Service, scope: Scope): OpenAPIHono {
  const api = new OpenAPIHono({
    defaultHook: (result) => (result.success ? undefined : problem(422, describeIssues(result.error))),
  });
  addRunRoutes(api, service, scope);
  addRecordRoutes(api, service);
  api.openapi(
    {
      method: "get",
      path: "/health",
      summary: "Check that the server is up",
      responses: { 200: json(z.object({ status: z.literal("ok"), version: z.string() }), "It is") },
    },
    (context) => context.json(health, 200),
  );

  const app = new OpenAPIHono();
  const document = () =>
    app.getOpenAPI31Document({ openapi: "3.1.0", info: { title: "Conductor API", version: VERSION } });
  const tooLarge = () => problem(413, `The request is larger than ${MAX_BODY_MB} MB.`);
  app.use(sameOriginOnly);
  app.post("*", bodyLimit({ maxSize: MAX_BODY_MB * 2 ** 20, onError: tooLarge }));
  app.route("/api/v1", api);
  app.get("/health", (context) => context.json(health));
  app.on("GET", ["/openapi.json", "/api/v1/openapi.json"], (context) => context.json(document()));
  app.on("GET", ["/docs", "/api/v1/docs"], (context) => context.html(referencePage(document())));
  app.notFound(({ req }) => problem(404, `There is no route ${req.method} ${req.path}. See /docs.`));
  app.onError(problemFor);
  return app;
}
