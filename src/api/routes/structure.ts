// The shape of a run's work, and of a build's change.

import { type OpenAPIHono, z } from "@hono/zod-openapi";
import type { FeatureSummary, TeamDocument } from "../../build/documents.ts";
import type { BuildInput, ReviewInput } from "../../build/input.ts";
import type { BuildStart } from "../../build/start.ts";
import { parseAttachment } from "../../engine/attachments.ts";
import { ConflictError } from "../../errors.ts";
import type { RunService } from "../../service/runs.ts";
import { declarationOf } from "../../service/workflows.ts";
import { serviceOf } from "../access.ts";
import { json, problems, runParams } from "../schemas.ts";

const MAX_PATCH_LENGTH = 2_000_000;

const names = z.array(z.string());
const graphSchema = z.object({
  nodes: names.describe("As node.started events name them, with __start__ and __end__."),
  edges: z.array(z.object({ from: z.string(), to: z.string(), conditional: z.boolean() })),
  teams: z
    .array(
      z.object({
        name: z.string(),
        description: z.string(),
        takes: names,
        uses: names,
        gives: z.string(),
        specialists: names,
      }),
    )
    .describe("The teams that a build began with. Empty until it has begun."),
});
export type RunGraph = z.infer<typeof graphSchema>;

const diffSchema = z.object({
  base: z.string().nullable().describe("Null when the build began in an empty folder."),
  commit: z.string(),
  patch: z.string().describe("A unified diff. Files such as .env are left out."),
  truncated: z.boolean().describe(`The patch was cut at ${MAX_PATCH_LENGTH} characters.`),
});
export type BuildDiff = z.infer<typeof diffSchema>;

export function addStructureRoutes(api: OpenAPIHono): void {
  api.openapi(
    {
      method: "get",
      path: "/runs/{id}/graph",
      summary: "Get the compiled graph of a run's workflow, and a build's teams",
      request: { params: runParams },
      responses: { 200: json(graphSchema, "The graph"), ...problems },
    },
    async (context) => context.json(await graphOf(serviceOf(context), context.req.valid("param").id), 200),
  );

  api.openapi(
    {
      method: "get",
      path: "/runs/{id}/diff",
      summary: "Get a build's change, from where it began to its latest commit, or the change under review",
      request: { params: runParams },
      responses: { 200: json(diffSchema, "The change"), ...problems },
    },
    async (context) => context.json(await diffOf(serviceOf(context), context.req.valid("param").id), 200),
  );
}

async function graphOf(service: RunService, id: string): Promise<RunGraph> {
  const { kind, view } = await service.get(id);
  const graph = await declarationOf(kind)?.graph?.();
  const { describeGraph } = await import("../../engine/graph.ts");
  const roster = view.result === "summary" ? (await startOf(service, id))?.roster?.teams : undefined;
  const teams = (roster ?? []).map(({ name, description, takes, uses, gives, specialists }) => ({
    name,
    description,
    takes,
    uses,
    gives,
    specialists: Object.keys(specialists),
  }));
  return { ...(graph ? await describeGraph(graph) : { nodes: [], edges: [] }), teams };
}

async function diffOf(service: RunService, id: string): Promise<BuildDiff> {
  const [start, built, input] = await Promise.all([
    startOf(service, id),
    latestFeature(service, id),
    service.input(id),
  ]);
  const feature = built ?? (input as Partial<ReviewInput> | null)?.range;
  if (!start || !feature) throw new ConflictError(`Run ${id} has made no commit.`);
  const { repo } = input as BuildInput;
  const { diff } = await import("../../workspace/git/history.ts");
  const patch = await diff(repo, start.base, feature.commit).catch(() => {
    throw new ConflictError(
      `This server cannot read commit ${feature.commit}. Its repository has moved or is elsewhere.`,
    );
  });
  const truncated = patch.length > MAX_PATCH_LENGTH;
  return { base: start.base, commit: feature.commit, patch: patch.slice(0, MAX_PATCH_LENGTH), truncated };
}

async function startOf(service: RunService, id: string): Promise<BuildStart | undefined> {
  const step = (await service.steps(id)).find(({ key }) => key === "start");
  return step && ((await service.step(id, step.id)).result as BuildStart);
}

async function latestFeature(service: RunService, id: string): Promise<FeatureSummary | undefined> {
  const versions = (await service.attachments(id)).filter(({ name }) => /^documents\/feature-\d+\.json$/.test(name));
  if (versions.length === 0) return undefined;
  const file = await service.attachment(id, `documents/feature-${versions.length}.json`);
  return parseAttachment<TeamDocument>(file).body as FeatureSummary;
}
