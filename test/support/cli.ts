import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { packagePath } from "../../src/package.ts";

interface CliOptions {
  cwd?: string;
  input?: string;
}

/** No test may talk to the machine's container engine, or fall back on the default web search. */
const NOTHING_OUTSIDE = { CONDUCTOR_CONTAINER_ENGINE: "none", CONDUCTOR_SEARCH: "none" };

/** Starts the real command. It inherits no keys or settings: `env` gives them, with at least CONDUCTOR_HOME. */
export function startCli(args: string[], env: NodeJS.ProcessEnv, { cwd, input = "" }: CliOptions = {}) {
  const child = spawn(process.execPath, [packagePath("bin/conductor.js"), ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: process.env.HOME, ...NOTHING_OUTSIDE, ...env },
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stdin.on("error", () => {}).end(input);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const finished = once(child, "close").then(([code]) => ({ code, ...output, json: () => JSON.parse(output.stdout) }));
  return { child, output, finished };
}

/** Runs the real command to its end: {code, stdout, stderr, json()}. */
export function runCli(args: string[], env: NodeJS.ProcessEnv, options: CliOptions = {}) {
  return startCli(args, env, options).finished;
}
