// Your own durable workflow. It drafts release notes, and exits while it waits for your approval.
// node examples/library/own-workflow.js start CHANGES.txt
// node examples/library/own-workflow.js answer RUN_ID approve
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { openConductor, openModels } from "conductor-agents";

/** @type {import("conductor-agents").Workflow<{file: string}, string>} */
const releaseNotes = {
  kind: "release-notes",
  version: 1,
  async run(run, { file }, settings) {
    const models = await openModels(settings);
    const changes = await run.step("read", () => readFile(file, "utf8"));
    let prompt = `Write release notes for these changes:\n\n${changes}`;
    for (let round = 1; ; round++) {
      const draft = await models.text(run, `draft-${round}`, { prompt });
      if (!draft.ok) throw new Error(draft.detail);
      const answer = await run.ask(`review-${round}`, { kind: "review", text: draft.value });
      if (answer === "approve") return draft.value;
      prompt += `\n\nYour draft:\n${draft.value}\n\nChange it: ${answer}`;
    }
  },
};

const [command, subject, answer] = process.argv.slice(2);
const conductor = await openConductor({ workflows: [releaseNotes] });
try {
  const run =
    command === "start"
      ? await conductor.start(releaseNotes, { file: resolve(subject) }, { budget: { cost_usd: 0.25 } })
      : await conductor.open(subject);
  if (command === "answer") await run.answer(answer);

  const { question } = await run.settled();
  console.log(question ? `Run ${run.id} asks:\n${question.text}` : (await run.result()).output);
} finally {
  await conductor.close();
}
