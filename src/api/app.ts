import { OpenAPIHono } from "@hono/zod-openapi";
import { VERSION } from "../package.ts";
import { describeIssues } from "../service/validation.ts";
import type { Service } from "../service.ts";
import { authenticate, sameOriginUnlessKeyed } from "./access.ts";
import { limitBody } from "./body.ts";
import { createMetrics } from "./metrics.ts";
import type { Owner } from "./owner.ts";
import { noRoute, problem, problemFor } from "./problems.ts";
import { type OpenApiDocument, referencePage } from "./reference.ts";
import { openAiErrors } from "./responses/errors.ts";
import { responseRoutes } from "./responses/routes.ts";
import { addCitedPageRoute } from "./routes/cited-page.ts";
import { healthRoutes } from "./routes/health.ts";
import { addOfferRoute } from "./routes/offer.ts";
import { addOperatorRoutes } from "./routes/operator.ts";
import { pageRoutes } from "./routes/page.ts";
import { addRecordRoutes } from "./routes/records.ts";
import { addRunRoutes } from "./routes/runs.ts";
import { addStructureRoutes } from "./routes/structure.ts";
import type { ServerScope } from "./scope.ts";

export function createApp(service: Service, scope: ServerScope, owner: Owner): OpenAPIHono {
  const app = new OpenAPIHono();
  const metrics = createMetrics(service);
  app.use(metrics.observe);
  app.use("/v1/*", openAiErrors);
  app.use(sameOriginUnlessKeyed(service, scope));

  // Open to all. Nothing here may show or change a run.
  const health = healthRoutes(service);
  app.route("/api/v1", health);
  app.on("GET", ["/health", "/ready"], (context) => health.fetch(context.req.raw));
  const document = openApiDocumentOf(app);
  app.on("GET", ["/openapi.json", "/api/v1/openapi.json"], (context) => context.json(document()));
  app.on("GET", ["/docs", "/api/v1/docs"], (context) => context.html(referencePage(document())));
  app.route("/", pageRoutes());

  // Every route from here on has a caller, and gets their view of the service from `serviceOf`.
  app.use(authenticate(service, scope, owner));
  app.post("*", limitBody);
  const api = new OpenAPIHono({
    defaultHook: (result) => (result.success ? undefined : problem(422, describeIssues(result.error))),
  });
  addRunRoutes(api, scope);
  addRecordRoutes(api);
  addCitedPageRoute(api, scope);
  addStructureRoutes(api);
  addOfferRoute(api, scope);
  app.route("/api/v1", api);
  app.route("/v1/responses", responseRoutes(scope, service.log));
  addOperatorRoutes(app, service, metrics);

  app.openAPIRegistry.registerComponent("securitySchemes", "key", { type: "http", scheme: "bearer" });
  app.notFound(({ req }) => noRoute(app, req.method, req.path));
  app.onError((error) => problemFor(error, service.log));
  return app;
}

/** It is made on first use, when every route has been added, and kept. */
function openApiDocumentOf(app: OpenAPIHono): () => OpenApiDocument {
  const config = { openapi: "3.1.0", info: { title: "Conductor API", version: VERSION }, security: [{ key: [] }] };
  let document: OpenApiDocument | undefined;
  return () => (document ??= app.getOpenAPI31Document(config));
}
