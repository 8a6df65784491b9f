// `conductor verify`: open what a report cites, check each claim, and say what was found.
import { existsSync } from "node:fs";
import { basename } from "node:path";
import pLimit from "p-limit";
import { openRunner } from "../../../agents/open.ts";
import { loadPrompts } from "../../../agents/prompts.ts";
import { jsonAttachment, parseAttachment } from "../../../engine/attachments.ts";
import { BudgetStop } from "../../../engine/interruptions.ts";
import type { Run, Workflow } from "../../../engine/types.ts";
import { uniqueBy } from "../../../lists.ts";
import { modelRefusal } from "../../../models/choice.ts";
import { REPORT_ATTACHMENT } from "../../../report/types.ts";
import type { Settings } from "../../../settings.ts";
import { languagesOf } from "../../../sources/read/ocr/languages.ts";
import { openWeb } from "../../../sources/web/web.ts";
import { checkClaims } from "../check.ts";
import { claimsOf } from "./claims.ts";
import { STATEMENTS_ATTACHMENT, type VerifyInput } from "./input.ts";
import { markedReport } from "./marked-report.ts";
import { withoutFragment } from "./references.ts";
import { resultOf, verdictOn } from "./result.ts";
import { type OpenedSource, openCited } from "./sources.ts";
import type { ReadBlock, Statement } from "./statements.ts";

const SOURCES_AT_ONCE = 16;

export const verifyWorkflow: Workflow<VerifyInput, void> = {
  kind: "verify",
  version: 2,
  carryOn: (input) => input,
  async refusal({ model, roots }, settings) {
    const missing = roots.find((path) => !existsSync(path));
    return missing ? `The report's files are not on this machine: ${missing}` : modelRefusal(model, settings);
  },
  async run(run, input, settings) {
    const { model } = input;
    const blocks = await storedBlocks(run);
    const statements = blocks.flatMap((block) => block.statements).filter(({ isClaim }) => isClaim);
    const sources = await openSources(run, statements, input, settings);
    const runner = model && (await openRunner(model, settings));
    const prompts = loadPrompts("research", settings);

    async function verify(step: Run): Promise<void> {
      const claims = await claimsOf(statements, sources);
      const checkable = claims.filter(({ exhibits }) => exhibits.length > 0);
      const outcomes = await checkClaims(step, "check", checkable, { runner, prompts, against: "documents" });
      const outcomeOf = new Map(checkable.map((claim, index) => [claim, outcomes[index]]));
      const checked = claims.flatMap((claim) => verdictOn(claim, outcomeOf.get(claim)) ?? []);
      step.show(resultOf(checked, sources));
      step.attach(jsonAttachment(REPORT_ATTACHMENT, markedReport(basename(input.report), blocks, checked, sources)));
    }
    const opened = [...sources.values()].map(({ ok }) => ok);
    await run.step("verifier", verify, { kind: "node", input: opened });
  },
};

/** A run of version 1 kept only its claims. */
async function storedBlocks(run: Run): Promise<ReadBlock[]> {
  const stored: (ReadBlock | Statement)[] = parseAttachment(await run.attachment(STATEMENTS_ATTACHMENT));
  return stored.map((one) => ("statements" in one ? one : { type: "item", statements: [{ ...one, isClaim: true }] }));
}

async function openSources(run: Run, statements: Statement[], input: VerifyInput, settings: Settings) {
  const web = openWeb({ providers: [] }, settings);
  const cited = [...new Set(statements.flatMap(({ sources }) => sources))];
  run.progress("sources", `Claims to check: ${statements.length}. Sources to open: ${cited.length}.`);
  const limit = pLimit(SOURCES_AT_ONCE);
  const open = (source: string): Promise<OpenedSource> =>
    limit(() => openCited(run, source, input, web, languagesOf(settings))).catch((error: unknown) => {
      if (error instanceof BudgetStop) return { ok: false, reason: "not opened before the time cap" };
      throw error;
    });
  // Links to several places in one document open it once.
  const documents = new Map(uniqueBy(cited, withoutFragment).map((source) => [withoutFragment(source), open(source)]));
  const opened = await Promise.all(cited.map((source) => documents.get(withoutFragment(source))));
  return new Map(cited.map((source, index) => [source, opened[index] as OpenedSource]));
}
