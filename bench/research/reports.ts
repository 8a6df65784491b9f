// Three standard reports from the configured model, one asked in Chinese, to be read by eye.
// Arguments: the folder of public evaluation data, and the folder to write the reports to.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { researchCorpus } from "./shared.ts";

const TOPICS = {
  poverty: "How does education affect poverty, and how is that impact measured?",
  religion: "Does religion cause violence?",
  quantum: "量子计算机会对 RSA 加密和计算机安全产生什么影响？",
};

const folder = process.argv[3];
if (!folder) throw new Error("Give the folder for the reports as the second argument.");
mkdirSync(folder, { recursive: true });

const runs = await researchCorpus("corpus-expertqa-web", Object.values(TOPICS));
for (const [index, name] of Object.keys(TOPICS).entries()) {
  const run = runs[index];
  if (!run) continue;
  writeFileSync(join(folder, `${name}.md`), run.final_report ?? `${run.error_message}\n`);
  const tokens = run.usage.input_tokens + run.usage.output_tokens;
  console.log(`${name}: ${run.status}, ${run.claims.length} claims, ${tokens} tokens. ${run.warnings.join(" ")}`);
}
