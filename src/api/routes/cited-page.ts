// The page of a PDF that a report cites. A request names a passage, never a file, and only of a run that is the caller's.
import { fileURLToPath } from "node:url";
import { type OpenAPIHono, z } from "@hono/zod-openapi";
import { parseAttachment } from "../../engine/attachments.ts";
import { ConflictError, messageOf, NotFoundError } from "../../errors.ts";
import { REPORT_ATTACHMENT, type Report } from "../../report/types.ts";
import { UPLOADS_PREFIX } from "../../research/input.ts";
import type { RunService } from "../../service/runs.ts";
import type { CitedPassage } from "../../sources/read/job.ts";
import { languagesOf } from "../../sources/read/ocr/languages.ts";
import { processPacer } from "../../sources/web/pacing.ts";
import { serviceOf } from "../access.ts";
import { problems, runParams } from "../schemas.ts";
import { isDocsOnly, realPathWithin, type ServerScope } from "../scope.ts";

const FETCH_MS = 60_000;

const quotedSchema = z
  .string()
  .regex(/^(\d{1,6}-\d{1,6}(,\d{1,6}-\d{1,6})*)?$/, "must be ranges, such as 0-42,90-118")
  .describe("The stretches of the passage's text to mark, such as 0-42,90-118. Default: all of it.")
  .optional();

export function addCitedPageRoute(api: OpenAPIHono, scope: ServerScope): void {
  api.openapi(
    {
      method: "get",
      path: "/runs/{id}/passages/{passage}/page",
      summary: "Get the page of a PDF that a passage of the report is on, with its words marked",
      request: { params: runParams.extend({ passage: z.string() }), query: z.object({ quoted: quotedSchema }) },
      responses: { 200: { description: "The page", content: { "image/png": { schema: {} } } }, ...problems },
    },
    async (context) => {
      const service = serviceOf(context);
      const { id, passage: passageId } = context.req.valid("param");
      const report: Report = parseAttachment(await service.attachment(id, REPORT_ATTACHMENT));
      const passage = report.passages.find((candidate) => candidate.id === passageId);
      const url = report.sources.find((source) => source.id === passage?.sourceId)?.url;
      if (!url || !passage?.page) throw new NotFoundError("The report has no such passage on a page.");

      const ranges = (context.req.valid("query").quoted || `0-${passage.text.length}`).split(",");
      const quoted = ranges.map((range) => range.split("-").map(Number)) as CitedPassage["quoted"];
      const { signal } = context.req.raw;
      const { pictureOfPage } = await import("../../sources/read/document.ts");
      try {
        const bytes = await bytesOf(url, { id, service, scope, signal });
        const options = { signal, languages: languagesOf(service.settings()) };
        const picture = await pictureOfPage(bytes, { page: passage.page, text: passage.text, quoted }, options);
        return new Response(Buffer.from(picture), {
          headers: { "content-type": "image/png", "x-content-type-options": "nosniff", "cache-control": "no-store" },
        });
      } catch (error) {
        // The system's own errors quote the server's paths.
        const cause = (error as NodeJS.ErrnoException).syscall ? "its file cannot be opened" : messageOf(error);
        throw new ConflictError(`The page cannot be shown: ${cause}.`);
      }
    },
  );
}

/** A run keeps only its uploads. Anything else is opened again, as far as this server may. */
async function bytesOf(
  url: string,
  { id, service, scope, signal }: { id: string; service: RunService; scope: ServerScope; signal: AbortSignal },
): Promise<Uint8Array> {
  if (url.startsWith("upload:")) {
    return (await service.attachment(id, UPLOADS_PREFIX + decodeURIComponent(url.slice("upload:".length)))).content;
  }
  if (url.startsWith("file:")) {
    const path = await realPathWithin(scope.docs, fileURLToPath(url));
    if (!path) throw new Error("its file is not in a folder that the server was started with (--docs)");
    return (await import("../../sources/read/file.ts")).readFileBytes(path);
  }
  if (isDocsOnly(scope) || scope.search === "none") throw new Error("this server does not use the web");
  const { pageFetcher } = await import("../../sources/web/fetch/pages.ts");
  const inTime = AbortSignal.any([signal, AbortSignal.timeout(FETCH_MS)]);
  return (await pageFetcher(service.settings(), processPacer)(url, inTime)).bytes;
}
