import { clearLine, cursorTo } from "node:readline";
import type { RunEvent, Usage } from "../engine/types.ts";
import { describeUsage } from "../engine/usage.ts";
import type { RunView } from "../service/view.ts";
import { clipped, note } from "./output.ts";

export interface Progress {
  show(event: RunEvent): void;
  stop(): void;
}

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

/** Prints events as lines. With `live`, a status line under them shows the active steps, the spend and the time. */
export function startProgress(run: RunView, live: boolean): Progress {
  const active = new Map<string, string>();
  const sources = new Set<unknown>();
  const since = Date.now();
  let usage = run.usage;
  let frame = 0;

  function erase(): void {
    if (!live) return;
    cursorTo(process.stderr, 0);
    clearLine(process.stderr, 0);
  }

  function draw(): void {
    const steps = [...new Set(active.values())].join(", ") || "starting";
    const seconds = Math.round((Date.now() - since) / 1000);
    const status = `${FRAMES[frame++ % FRAMES.length]} ${steps} · ${describeUsage(usage)} · ${seconds} s`;
    erase();
    process.stderr.write(clipped(status, (process.stderr.columns || 80) - 1));
  }

  function show({ type, message, data }: RunEvent): void {
    // Several questions often lead to one source.
    if (type === "source" && sources.has(data.url)) return;
    if (type === "source") sources.add(data.url);
    const node = String(data.node);
    const isNewStep = type === "node.started" && ![...active.values()].includes(node);
    if (type === "usage") usage = data.usage as Usage;
    if (type === "run.running") active.clear();
    if (type === "node.started") active.set(String(data.key), node);
    if (type === "node.finished") active.delete(String(data.key));
    erase();
    if (isNewStep && !live)
      note(usage.model_calls > 0 || usage.host ? `> ${node} (${describeUsage(usage)})` : `> ${node}`, "dim");
    if (message) note(type === "warning" ? `Warning: ${message}` : message, type === "warning" ? "yellow" : undefined);
  }

  const timer = live ? setInterval(draw, 100) : undefined;
  return {
    show,
    stop() {
      clearInterval(timer);
      erase();
    },
  };
}
