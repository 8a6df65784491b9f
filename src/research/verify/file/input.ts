import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { jsonAttachment } from "../../../engine/attachments.ts";
import type { Attachment, Budget } from "../../../engine/types.ts";
import { messageOf, UsageError } from "../../../errors.ts";
import type { ModelChoice } from "../../../models/choice.ts";
import { readOutline } from "./outline.ts";
import { readBlocks } from "./statements.ts";

/** Plain JSON, stored with the run. */
export interface VerifyInput {
  model: ModelChoice | null;
  /** The real path of the report. */
  report: string;
  /** Where cited files may lie: the report's folder, then each of `--docs`. */
  roots: string[];
}

export const VERIFY_BUDGET: Budget = { cost_usd: 2, tokens: 500_000, seconds: 900 };

/** The run keeps the report's statements, so that a resume checks the same text whatever happens to the file. */
export const STATEMENTS_ATTACHMENT = "statements.json";

const MOST_MEGABYTES = 20;
const LONGEST_SENTENCE = 10_000;
const MOST_CLAIMS = 5000;

export async function readReport(file: string): Promise<{ report: string; folder: string; statements: Attachment }> {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) throw new Error(stats ? "it is not a file" : "no such file");
    if (stats.size === 0) throw new Error("empty file");
    if (stats.size > MOST_MEGABYTES * 1024 * 1024) throw new Error(`it is larger than ${MOST_MEGABYTES} MB`);
    const blocks = readBlocks(await readOutline(readFileSync(file), resolve(file)));
    const statements = blocks.flatMap((block) => block.statements).filter(({ isClaim }) => isClaim);
    if (statements.length > MOST_CLAIMS) {
      throw new Error(`it has ${statements.length} claims, and the limit is ${MOST_CLAIMS}; split it`);
    }
    const endless = statements.find(({ text }) => text.length > LONGEST_SENTENCE);
    if (endless) throw new Error(`the sentence "${endless.text.slice(0, 40)}…" is over ${LONGEST_SENTENCE} characters`);
    return {
      report: realpathSync.native(file),
      folder: realpathSync.native(dirname(resolve(file))),
      statements: jsonAttachment(STATEMENTS_ATTACHMENT, blocks),
    };
  } catch (error) {
    throw new UsageError(`Cannot read ${file}: ${messageOf(error)}`);
  }
}
