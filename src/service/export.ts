import { extname } from "node:path";
import { parseAttachment } from "../engine/attachments.ts";
import type { Attachment } from "../engine/types.ts";
import { ConflictError, UsageError } from "../errors.ts";
import { REPORT_ATTACHMENT, type Report } from "../report/types.ts";
import type { Settings } from "../settings.ts";
import type { RunService } from "./runs.ts";

export const EXPORT_FORMATS = ["md", "json", "html", "docx", "pdf"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

const MEDIA_TYPES: Record<ExportFormat, string> = {
  md: "text/markdown",
  json: "application/json",
  html: "text/html",
  docx: "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
  pdf: "application/pdf",
};

const OTHER_ENDINGS: Record<string, ExportFormat> = { "": "md", txt: "md", markdown: "md", htm: "html" };

export function formatOfFile(file: string): ExportFormat {
  const ending = extname(file).slice(1).toLowerCase();
  const format = EXPORT_FORMATS.find((known) => known === ending) ?? OTHER_ENDINGS[ending];
  if (!format) throw new UsageError(`Cannot write a .${ending} file. Use one of: ${EXPORT_FORMATS.join(", ")}.`);
  return format;
}

export async function assertExportable(format: ExportFormat, settings: Settings): Promise<void> {
  const refusal =
    format === "pdf" && (await (await import("../workspace/browser/engines.ts")).browserRefusal(settings));
  if (refusal) throw new UsageError(`A PDF is printed by a browser. ${refusal}`);
}

/** A run's report or summary as a file. */
export async function exportRun(service: RunService, id: string, format: ExportFormat): Promise<Attachment> {
  const content = Buffer.from(await render(service, id, format));
  return { name: `report-${id}.${format}`, mediaType: MEDIA_TYPES[format], content };
}

async function render(service: RunService, id: string, format: ExportFormat): Promise<string | Uint8Array> {
  const run = await service.get(id);
  if (run.final_report === null) throw new ConflictError(`Run ${id} has no report yet: it is ${run.status}.`);
  if (format === "md") return run.final_report;
  if (format === "json") return `${JSON.stringify(run, null, 2)}\n`;
  const hasReport = (await service.attachments(id)).some(({ name }) => name === REPORT_ATTACHMENT);
  if (!hasReport) throw new ConflictError(`The summary of this ${run.kind} run comes as md or json.`);

  await assertExportable(format, service.settings());
  const report: Report = parseAttachment(await service.attachment(id, REPORT_ATTACHMENT));
  if (format === "html") return (await import("../report/html.ts")).renderHtml(report);
  if (format === "docx") return (await import("../report/docx.ts")).renderDocx(report);
  return (await import("../report/pdf.ts")).renderPdf(report, service.settings());
}
