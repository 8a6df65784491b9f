import { type Command, InvalidArgumentError } from "commander";
import type { Limits } from "../service/requests.ts";

/** The flags of every command that starts or continues a run. */
export interface RunFlags {
  model?: string;
  maxCost?: number;
  maxTokens?: number;
  maxTime?: number;
  maxTasks?: number;
  maxCalls?: number;
  detach?: boolean;
  json?: boolean;
  output?: string;
}

export function withRunOptions(command: Command): Command {
  command.option("--model <name>", "google:ID, anthropic:ID, openai:ID, ollama:ID, compatible:ID, host or none");
  return withCapOptions(command)
    .option("--max-tasks <count>", "with --model host: cap on tasks", wholeNumber(1, 1e6))
    .option("--max-calls <count>", "with --model host: cap on tool calls", wholeNumber(1, 1e6))
    .option("--detach", "work in the background, and print the run's id")
    .option("--json", "print the run as JSON");
}

export function withCapOptions(command: Command): Command {
  return command
    .option("--max-cost <dollars>", "cap on money", dollars)
    .option("--max-tokens <count>", "cap on tokens, such as 150000 or 150k", tokenCount)
    .option("--max-time <time>", "cap on working time: seconds, or such as 10m or 2h", seconds);
}

export function limitsOf(flags: RunFlags): Limits {
  const { model, maxCost, maxTokens, maxTime, maxTasks, maxCalls } = flags;
  return {
    model,
    budget: { cost_usd: maxCost, tokens: maxTokens, seconds: maxTime, tasks: maxTasks, tool_calls: maxCalls },
  };
}

/** For a flag that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export function seconds(text: string): number {
  return quantity(text, { "": 1, s: 1, m: 60, h: 3600, d: 86_400 }, "90, 10m or 2h");
}

export function dollars(text: string): number {
  return quantity(text.replace(/^\$/, ""), { "": 1 }, "0.50");
}

function tokenCount(text: string): number {
  return Math.round(quantity(text.replace(/[,_](?=\d{3})/g, ""), { "": 1, k: 1e3, m: 1e6 }, "150000 or 150k"));
}

function quantity(text: string, units: Record<string, number>, example: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?|\.\d+)([a-z]?)$/.exec(text.toLowerCase()) ?? [];
  const factor = units[unit];
  if (amount === undefined || factor === undefined) {
    throw new InvalidArgumentError(`Give an amount such as ${example}.`);
  }
  return Number(amount) * factor;
}
