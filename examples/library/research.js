// Researches a folder of documents, prints progress, and approves the plan.
// node examples/library/research.js "How are runs resumed?" docs
import { openConductor } from "conductor-agents";

const [topic, folder] = process.argv.slice(2);
const conductor = await openConductor();
try {
  const run = await conductor.research({ topic, docs: [folder], depth: "quick", reviewPlan: true });
  for await (const event of run.events()) {
    if (event.message) console.error(event.message);
    if (event.type === "run.waiting") await run.answer("approve");
  }
  const { final_report } = await run.result();
  console.log(final_report);
} finally {
  await conductor.close();
}
