// A run in the terminal: work on it, show its progress, relay its questions, print its result.
import { constants } from "node:os";
import { messageOf, UsageError } from "../errors.ts";
import { HOST } from "../models/choice.ts";
import { commandHint } from "../package.ts";
import { ensureWorker } from "../service/background.ts";
import { describeQuestion } from "../service/question.ts";
import { workUntilSettled } from "../service/settle.ts";
import type { RunView } from "../service/view.ts";
import type { Service } from "../service.ts";
import { withConsent } from "./consent.ts";
import { openMessageLine } from "./messages.ts";
import type { RunFlags } from "./options.ts";
import { hasTerminal, note, print, printJson } from "./output.ts";
import { startProgress } from "./progress.ts";
import { promptFor } from "./question.ts";
import { checkOutputFile, exitCodeOf, printResult } from "./result.ts";
import { stopSignal } from "./session.ts";

/** `queue` starts, answers or resumes a run. It is then worked on here, or with `--detach` in the background. */
export async function runInTerminal(
  service: Service,
  flags: RunFlags,
  queue: (placement: { here: boolean }) => Promise<RunView>,
): Promise<void> {
  if (flags.output && flags.detach) {
    throw new UsageError("-o cannot wait for a detached run. Use it with show or watch.");
  }
  if (flags.output) await checkOutputFile(service, flags.output);
  const run = await withConsent(() => queue({ here: !flags.detach }));
  if (flags.detach) return detach(service, run.id, flags);
  if (await workInTerminal(service, run)) await finish(service, run.id, flags);
}

/** Works on a run until it ends or waits. False when a signal stopped it first. */
export async function workInTerminal(service: Service, { id, model }: RunView): Promise<boolean> {
  const stopped = stopSignal();
  note(`Run ${id}, with ${model ?? "no model"}`, "bold");
  if (model === HOST) note(`Your coding agent does the work. Have it start with: ${commandHint(`task list ${id}`)}`);
  const signal = await Promise.race([workAndAsk(service, id), stopped]);
  // Ctrl-C means stop. Other signals mean that this process must go, and the run goes back to the queue.
  if (signal === "SIGINT") await service.cancel(id).catch((error) => note(messageOf(error)));
  if (signal) {
    note(`\nStopped. Go on with: ${commandHint(`resume ${id}`)}`);
    process.exitCode = 128 + constants.signals[signal];
  }
  return !signal;
}

/** Shows a run that some other process works on. */
export async function watchInTerminal(service: Service, id: string, flags: RunFlags): Promise<void> {
  if (flags.output) await checkOutputFile(service, flags.output);
  const run = await service.get(id);
  if (run.status === "pending") await noteIfNoWorker(service);
  await showProgress(service, run, 0);
  await finish(service, id, flags);
}

async function noteIfNoWorker(service: Service): Promise<void> {
  if (!(await service.hasWorker())) note(`No worker seems to be alive. Start one with: ${commandHint("worker")}`);
}

async function detach(service: Service, id: string, flags: RunFlags): Promise<void> {
  await ensureWorker(service);
  if (service.cluster) await noteIfNoWorker(service);
  if (flags.json) printJson(await service.get(id));
  else print(id);
  note(`Follow it with: ${commandHint(`watch ${id}`)}`);
}

async function finish(service: Service, id: string, flags: RunFlags): Promise<void> {
  const run = await service.get(id);
  await printResult(service, run, flags);
  process.exitCode = exitCodeOf(run);
}

/** Alternates between the run's work and the person's answers, until it ends or nobody is there to answer. */
async function workAndAsk(service: Service, id: string): Promise<undefined> {
  for (;;) {
    const [before, after] = [await service.get(id), await service.lastEvent(id)];
    await Promise.all([showProgress(service, before, after), workUntilSettled(service, id)]);
    const { question } = await service.get(id);
    if (!question || !hasTerminal()) return;
    note(`\n${await describeQuestion(service, id, question)}\n`);
    const answer = await promptFor(question);
    if (answer === undefined) return;
    await service.answer(id, answer, { here: true, questionId: question.id });
  }
}

async function showProgress(service: Service, run: RunView, after: number): Promise<void> {
  const tell = (text: string) => service.tell(run.id, text).catch((error) => show(() => note(messageOf(error))));
  const typed = run.view.has_conductor && hasTerminal() ? openMessageLine(tell) : undefined;
  const show = (print: () => void): void => (typed ? typed.above(print) : print());
  // A status line would overwrite what the person is typing to the conductor.
  const progress = startProgress(run, !typed && Boolean(process.stderr.isTTY));
  try {
    for await (const event of service.watch(run.id, { after, untilWaiting: true })) show(() => progress.show(event));
    if (typed && (await service.get(run.id)).question) await typed.finishTyping();
  } finally {
    progress.stop();
    typed?.close();
  }
}
