import { z } from "@hono/zod-openapi";
import type { RunFilter } from "../engine/store/listing.ts";
import { RUN_STATUSES } from "../engine/types.ts";
import { WORKFLOWS } from "../service/workflows.ts";

const instant = z.iso.datetime({ offset: true }).optional();
const label = z.string().regex(/:/, "Write it as name:value");

export const listQuery = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(20),
  offset: z.coerce.number().int().min(0).max(1e9).default(0),
  status: z.enum(RUN_STATUSES).optional(),
  kind: z.enum(Object.keys(WORKFLOWS)).optional(),
  search: z
    .string()
    .max(200)
    .refine((words) => !words.includes("\0"), "It contains a NUL character")
    .meta({ pattern: "^[^\\x00]*$" })
    .optional()
    .describe("Words, or parts of words, that the topic must all hold."),
  metadata: z
    .preprocess((given) => (typeof given === "string" ? [given] : given), z.array(label).max(10))
    .optional()
    .describe("name:value. Repeat it to require several."),
  created_after: instant,
  created_before: instant,
});

export function filterOf({ metadata, created_after, created_before, ...rest }: z.infer<typeof listQuery>): RunFilter {
  return {
    ...rest,
    metadata: metadata?.map((pair) => [pair.slice(0, pair.indexOf(":")), pair.slice(pair.indexOf(":") + 1)]),
    createdAfter: created_after ? Date.parse(created_after) : undefined,
    createdBefore: created_before ? Date.parse(created_before) : undefined,
  };
}
