// The API reference as one page with no script and no outside asset, drawn from the OpenAPI document.
import type { OpenAPIHono } from "@hono/zod-openapi";
import { html } from "hono/html";

export type OpenApiDocument = ReturnType<OpenAPIHono["getOpenAPI31Document"]>;
type Markup = ReturnType<typeof html>;

interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  items?: Schema;
  anyOf?: Schema[];
  required?: string[];
  properties?: Record<string, Schema>;
}

interface Payload {
  description?: string;
  content?: Record<string, { schema: Schema }>;
}

interface Operation {
  summary: string;
  parameters?: { name: string; in: string; required?: boolean; schema: Schema }[];
  requestBody?: Payload;
  responses: Record<string, Payload>;
}

export function referencePage({ info, paths = {}, components }: OpenApiDocument): Markup {
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods as Record<string, Operation>).map(([method, details]) => operation(method, path, details)),
  );
  const schemas = Object.entries((components?.schemas ?? {}) as Record<string, Schema>);
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${info.title}</title>
<style>
  :root { color-scheme: light dark }
  body { font: 16px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
  section { border-top: 1px solid #8886; padding: .5rem 0 1rem }
  h2 { font: 600 1.05rem ui-monospace, monospace; overflow-wrap: anywhere }
  h3 { font-size: .9rem; margin: 1rem 0 .25rem }
  ul { margin: 0 }
</style>
<main>
  <h1>${info.title} ${info.version}</h1>
  <p>For client generators: <a href="/openapi.json">openapi.json</a>.</p>
  ${operations}
  ${schemas.map(([name, schema]) => html`<section id="${name}"><h2>${name}</h2>${fields(schema)}</section>`)}
</main>
</html>`;
}

function operation(
  method: string,
  path: string,
  { summary, parameters = [], requestBody, responses }: Operation,
): Markup {
  return html`<section>
    <h2>${method.toUpperCase()} ${path}</h2>
    <p>${summary}.</p>
    <ul>${parameters.map(({ name, in: place, required, schema }) => field(`${name} (${place})`, schema, required))}</ul>
    ${requestBody && html`<h3>Body</h3>${payload(requestBody)}`}
    ${Object.entries(responses).map(([status, reply]) => html`<h3>${status}: ${reply.description}</h3>${payload(reply)}`)}
  </section>`;
}

function payload({ content = {} }: Payload): Markup[] {
  return Object.values(content).map(({ schema }) => fields(schema));
}

function fields(schema: Schema): Markup {
  const name = schema.$ref?.split("/").at(-1);
  if (name) return html`<a href="#${name}">${name}</a>`;
  if (schema.items) return fields(schema.items);
  if (schema.anyOf?.[0]?.properties) {
    return html`${schema.anyOf.map((one, index) => html`${index ? "or" : ""}${fields(one)}`)}`;
  }
  const entries = Object.entries(schema.properties ?? {});
  return html`<ul>${entries.map(([key, value]) => field(key, value, schema.required?.includes(key)))}</ul>`;
}

function field(name: string, schema: Schema, required = false): Markup {
  return html`<li><code>${name}</code> <i>${typeName(schema)}${required ? "" : ", optional"}</i>
    ${schema.description} ${fields(schema)}</li>`;
}

function typeName({ enum: values, anyOf, type = "any" }: Schema): string {
  return (values ?? anyOf?.map(typeName) ?? [type].flat()).join(" | ");
}
