// `conductor verify`: open what a report cites, check each claim, and say what was found.
import { existsSync } from "node:fs";
import pLimit from "p-limit";
import { loadPrompts, promptNamed } from "../../../agents/prompts.ts";
import { modelRunner } from "../../../agents/runner.ts";
import { parseAttachment } from "../../../engine/attachments.ts";
import { BudgetStop } from "../../../engine/interruptions.ts";
import type { Run, Workflow } from "../../../engine/types.ts";
import { modelRefusal } from "../../../models/choice.ts";
import type { Settings } from "../../../settings.ts";
import { openWeb } from "../../../sources/web/web.ts";
import { checkClaims } from "../check.ts";
import { claimsOf } from "./claims.ts";
import { STATEMENTS_ATTACHMENT, type VerifyInput } from "./input.ts";
import { resultOf } from "./result.ts";
import { type Cited, openCited } from "./sources.ts";
import type { Statement } from "./statements.ts";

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
    const statements: Statement[] = parseAttachment(await run.attachment(STATEMENTS_ATTACHMENT));
    const sources = await openSources(run, statements, input, settings);
    const models = model && (await import("../../../models/models.ts")).openModels(model, settings);
    const prompt = promptNamed(loadPrompts("research", settings), "verifier");
    const judging = models && { runner: modelRunner(models, settings), prompt };

    async function verify(step: Run): Promise<void> {
      const claims = await claimsOf(statements, sources);
      const checkable = claims.filter(({ exhibits }) => exhibits.length > 0);
      const outcomes = await checkClaims(step, "check", checkable, { judging, against: "documents" });
      const outcomeOf = new Map(checkable.map((claim, index) => [claim, outcomes[index]]));
      const checked = claims.map((claim) => ({ claim, outcome: outcomeOf.get(claim) }));
      step.show(resultOf(checked, sources));
    }
    const opened = [...sources.values()].map(({ ok }) => ok);
    await run.step("verifier", verify, { kind: "node", input: opened });
  },
};

async function openSources(run: Run, statements: Statement[], input: VerifyInput, settings: Settings) {
  const web = openWeb({ providers: [] }, settings);
  const cited = [...new Set(statements.flatMap(({ sources }) => sources))];
  run.progress("sources", `Claims to check: ${statements.length}. Sources to open: ${cited.length}.`);
  const opened = await pLimit(SOURCES_AT_ONCE).map(cited, async (source): Promise<[string, Cited]> => {
    try {
      return [source, await openCited(run, source, input, web)];
    } catch (error) {
      if (error instanceof BudgetStop) return [source, { ok: false, reason: "not opened before the time cap" }];
      throw error;
    }
  });
  return new Map(opened);
}
