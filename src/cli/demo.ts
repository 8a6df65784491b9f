import { join } from "node:path";
import { answerTo, checksNotRun, IDEA, openDemo } from "../demo/demo.ts";
import { commandHint } from "../package.ts";
import { describeQuestion } from "../service/question.ts";
import { workUntilSettled } from "../service/settle.ts";
import type { RunView } from "../service/view.ts";
import type { Service } from "../service.ts";
import { loadSettings } from "../settings.ts";
import type { DemoFlags } from "./commands/demo.ts";
import { note, print, printJson } from "./output.ts";
import { EXIT_CODES } from "./result.ts";
import { withService } from "./session.ts";

const LABEL =
  "This is a demo. The model's replies are recorded: they were written in advance, and no model is called.\n" +
  "The engine, git, the sandbox, the tests and the checks are real.";

/** Printing each agent's start and end would scroll the important lines away. */
const QUIET_EVENTS = ["agent.finished", "estimate"];

export async function showDemo({ dir, json }: DemoFlags): Promise<void> {
  const { repo, settings } = await openDemo(loadSettings(), dir);
  note(`${LABEL}\n\nThe idea: ${IDEA}\nThe app: ${repo}\n`, "bold");
  await withService(
    async (service) => {
      const { id } = await service.build({ idea: IDEA, repo }, { here: true });
      const notRun = await play(service, id);
      const run = await service.get(id);
      if (json) printJson({ ...run, recorded_replies: true, checks_not_run: notRun, repo });
      else print(`\n${run.final_report ?? ""}`);
      sumUp(run, notRun, settings.CONDUCTOR_HOME);
      process.exitCode = EXIT_CODES[run.status];
    },
    { settings: () => settings },
  );
}

type NotRun = ReturnType<typeof checksNotRun>;

/** Works on the build to its end, and returns the checks that it had to go without. */
async function play(service: Service, id: string): Promise<NotRun> {
  const notRun: NotRun = [];
  for (;;) {
    await Promise.all([narrate(service, id, await service.lastEvent(id)), workUntilSettled(service, id)]);
    const { question } = await service.get(id);
    if (!question) return notRun;
    const answer = answerTo(question);
    notRun.push(...checksNotRun(question));
    note(`\n${await describeQuestion(service, id, question)}\n`);
    note(`The demo answers for you: ${answer}\n`, "bold");
    await service.answer(id, answer, { here: true, questionId: question.id });
  }
}

async function narrate(service: Service, id: string, after: number): Promise<void> {
  for await (const { type, message } of service.watch(id, { after, untilWaiting: true })) {
    if (!message || QUIET_EVENTS.includes(type)) continue;
    if (type === "turn") note(`\n${message}`, "bold");
    else if (type === "warning") note(`Warning: ${message}`, "yellow");
    else note(`  ${message}`, type.startsWith("agent.") ? "dim" : undefined);
  }
}

function sumUp({ status, error_message }: RunView, notRun: NotRun, home: string): void {
  note(`\nThe demo's build is ${status}. ${error_message ?? ""}`.trimEnd(), "bold");
  for (const { name, detail } of notRun) note(`Not run on this machine: ${name}. ${detail}`, "yellow");
  note(`The model's replies were recorded, in ${join("examples", "demo", "replies.yaml")}.`);
  note(`See every step in a browser: CONDUCTOR_HOME=${JSON.stringify(home)} ${commandHint("serve")}`);
}
