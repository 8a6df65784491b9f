import { extname } from "node:path";
import type { Attachment } from "../engine/types.ts";
import { ConflictError, UsageError } from "../errors.ts";
import type { Service } from "../service.ts";

export const EXPORT_FORMATS = ["md", "json"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export function formatOfFile(file: string): ExportFormat {
  const ending = extname(file).slice(1).toLowerCase();
  const format = ["", "txt", "markdown"].includes(ending) ? "md" : EXPORT_FORMATS.find((known) => known === ending);
  if (!format) throw new UsageError(`Cannot write a .${ending} file. Use one of: ${EXPORT_FORMATS.join(", ")}.`);
  return format;
}

/** A run's report or summary as a file. */
export async function exportRun(service: Service, id: string, format: ExportFormat): Promise<Attachment> {
  const run = await service.get(id);
  if (run.final_report === null) throw new ConflictError(`Run ${id} has no report yet: it is ${run.status}.`);
  const name = `report-${id}.${format}`;
  return format === "json"
    ? { name, mediaType: "application/json", content: Buffer.from(`${JSON.stringify(run, null, 2)}\n`) }
    : { name, mediaType: "text/markdown; charset=utf-8", content: Buffer.from(run.final_report) };
}
