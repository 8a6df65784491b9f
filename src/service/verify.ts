import { basename } from "node:path";
import { chooseModel } from "../models/choice.ts";
import type { VerifyInput } from "../research/verify/file/input.ts";
import type { Settings } from "../settings.ts";
import { resolveDocPaths } from "../sources/local/paths.ts";
import { requireConsent } from "./consent.ts";
import { type Limits, type PreparedRun, withCaps } from "./requests.ts";

export interface VerifyFileRequest extends Limits {
  /** A report in Markdown, HTML, DOCX or PDF. */
  file: string;
  /** Files and folders, beside the report's own folder, that its references may lead to. */
  docs?: string[];
}

export async function prepareVerify(request: VerifyFileRequest, settings: Settings): Promise<PreparedRun> {
  const { readReport, VERIFY_BUDGET } = await import("../research/verify/file/input.ts");
  const { report, folder, statements } = await readReport(request.file);
  const roots = [folder, ...resolveDocPaths(request.docs ?? [])];
  const model = chooseModel(settings, request.model);
  // The report is local text, even if all that it cites is on the web.
  requireConsent(model, settings);
  return {
    kind: "verify",
    title: basename(request.file),
    input: { model, report, roots } satisfies VerifyInput,
    caps: withCaps(VERIFY_BUDGET, request.budget),
    attachments: [statements],
  };
}
