// A team's specialists as agents: the build's own rules, its `note` tool and its events.
import { promptNamed } from "../agents/prompts.ts";
import { type Agent, type AgentOutcome, defineTool, type Tool } from "../agents/types.ts";
import { paragraphs } from "../text.ts";
import { Note } from "./documents.ts";
import { isHeadStart } from "./head-start.ts";
import { addToLedger } from "./ledger.ts";
import { givesVerdict, type TeamContext, TeamStop } from "./teams/types.ts";

export interface SpecialistRequest<Result>
  extends Pick<Agent<Result>, "task" | "images" | "tools" | "result" | "check" | "maxTurns"> {
  /** A file of the team, without `.md`. */
  specialist: string;
  /** Unique within `context.run`. Default: the specialist. */
  key?: string;
  canWrite?: boolean;
  /** Told as each turn begins, on a replay too. */
  onTurn?(turn: number): void;
}

export async function runSpecialist<Result>(
  context: TeamContext,
  { specialist, key = specialist, canWrite, onTurn, ...request }: SpecialistRequest<Result>,
): Promise<AgentOutcome<Result>> {
  const { run, team, runner, workspace, rules } = context;
  const prompt = promptNamed(team.specialists, specialist);
  const who = { team: team.name, specialist };

  // A head start is not announced, and leaves the real start to read whatever the user has written since.
  const isEarly = isHeadStart(runner);
  const readMessages = context.inbox?.reader(run, isEarly ? `${key}/early` : key);
  async function news(turn: number): Promise<string> {
    onTurn?.(turn);
    const written = (await readMessages?.(turn)) ?? "";
    // No message may sway a verdict.
    return givesVerdict(team) ? "" : written;
  }

  const task = paragraphs(request.task, await news(1));
  if (!isEarly) await run.step(`${key}/start`, (step) => step.emit("agent.started", `${prompt.agent} is working`, who));
  const outcome = await runner.run(run, {
    ...request,
    key,
    task,
    news,
    prompt: { ...prompt, text: paragraphs(prompt.text, rules) },
    tools: [...(request.tools ?? []), noteTool(prompt.agent)],
    worktree: canWrite ? workspace : undefined,
  });
  const ending = `${prompt.agent} ${outcome.ok ? "is done" : `stopped: ${outcome.reason}`}`;
  await run.step(`${key}/end`, (step) => step.emit("agent.finished", ending, { ...who, ok: outcome.ok }), {
    input: ending,
  });
  return outcome;
}

/** The same, for a specialist that the team cannot do without: a failure throws `TeamStop`. */
export async function requireSpecialist<Result>(
  context: TeamContext,
  request: SpecialistRequest<Result>,
): Promise<Result> {
  const outcome = await runSpecialist(context, request);
  if (outcome.ok) return outcome.value;
  throw new TeamStop(`${context.team.name}/${request.specialist} stopped: ${outcome.reason}`);
}

function noteTool(by: string): Tool {
  return defineTool({
    name: "note",
    description: "Keeps a problem that is outside your task, for the user to see.",
    input: Note,
    async execute(note, step) {
      await addToLedger(step, "note", "notes", { ...note, by }, `${by} noted: ${note.title}`);
      return "Noted.";
    },
  });
}
