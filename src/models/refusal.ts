import { z } from "zod";
import { parseRetryAfter } from "../engine/retry.ts";

/** An HTTP error from any provider, reduced to what tells one cause from another. */
export interface Refusal {
  status: number;
  message: string;
  /** The error's types, codes and reasons, joined by spaces. */
  codes: string;
  /** Gemini's violated quotas. */
  quotas: { id: string; value: number }[];
  retryAfterMs?: number;
  /** llama.cpp's context size. */
  window?: number;
}

const maybe = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);
const text = maybe(z.string());

const Detail = z.object({
  reason: text,
  error_code: text,
  retryDelay: text,
  violations: maybe(z.array(z.object({ quotaId: text, quotaValue: maybe(z.coerce.number()) }))),
});

const Fields = z.object({
  message: text,
  detail: text,
  type: text,
  status: text,
  code: maybe(z.union([z.string(), z.number()])),
  n_ctx: maybe(z.number()),
  /** OpenRouter's. `raw` is the error of the host that it passed the request to. */
  metadata: maybe(z.object({ raw: z.unknown().optional(), reason: text })),
  details: maybe(z.union([z.array(Detail), Detail.transform((detail) => [detail])])),
});

const Body = z.union([
  z.object({ error: Fields }).transform(({ error }) => error),
  z.object({ error: z.string() }).transform(({ error }): z.infer<typeof Fields> => ({ message: error })),
  Fields,
]);

export function readRefusal(status: number, body: string, headers: Record<string, string> = {}): Refusal {
  const fields = parseBody(body);
  const details = fields.details ?? [];
  const delay = details.find((detail) => detail.retryDelay)?.retryDelay;
  const reasons = details.flatMap((detail) => [detail.reason, detail.error_code]);
  const raw = fields.metadata?.raw;
  const inner = raw ? readRefusal(status, typeof raw === "string" ? raw : JSON.stringify(raw)) : undefined;
  const message = fields.message ?? fields.detail ?? body;
  return {
    // Some gateways answer 200 and put the real status in the body.
    status: status === 200 && typeof fields.code === "number" ? fields.code : status,
    message: (inner ? `${message}: ${inner.message}` : message).slice(0, 4000),
    codes: [fields.type, fields.status, fields.code, ...reasons, fields.metadata?.reason, inner?.codes].join(" "),
    quotas: details
      .flatMap((detail) => detail.violations ?? [])
      .map(({ quotaId = "", quotaValue = Number.NaN }) => ({ id: quotaId, value: quotaValue })),
    retryAfterMs: parseRetryAfter(delay?.replace(/s$/, "") ?? headers["retry-after"]),
    window: fields.n_ctx,
  };
}

function parseBody(body: string): z.infer<typeof Fields> {
  try {
    // Gemini's OpenAI-compatible address wraps its error in a list.
    return Body.parse([JSON.parse(body)].flat()[0]);
  } catch {
    return {};
  }
}
