// A scripted host. It plays the scripts that tests give the scripted model, through the task tools.
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { openService } from "../../src/service.ts";
import { loadSettings } from "../../src/settings.ts";

const NOTICE = /\n\[Page \d+ of \d+\. Call the tool `more` for the next\.\]\s*$/;
const STILL_RUNNING = "The call is still running.";

/** A reply with all its pages. */
async function whole(tools, lease, first) {
  const reply = { ...first, images: [...first.images] };
  while (NOTICE.test(reply.text) || reply.text.startsWith(STILL_RUNNING)) {
    const page = await tools.call(lease, "more", {});
    reply.text = (NOTICE.test(reply.text) ? reply.text.replace(NOTICE, "") : "") + page.text;
    reply.images.push(...page.images);
    reply.failed = page.failed;
  }
  return reply;
}

/** What a script would have a model do, as a worker's calls. */
function movesOf(reply) {
  if (typeof reply === "string" || reply.text) return [{ name: "finish", input: { text: reply.text ?? reply } }];
  return reply.toolCalls ?? [{ name: "finish", input: reply.json }];
}

/**
 * One worker: it does the task, and the rest of its batch. `tools` has `open(id)` and `call(lease, tool, input)`.
 * Gives each task's agent, brief, images and replies.
 */
export async function doTask(tools, id, script, lastSystem = "") {
  const opened = await tools.open(id).catch((error) => {
    if (!error.message.endsWith("Stop here.")) throw error;
  });
  if (!opened) return [];
  const { lease } = opened;
  const { text: brief, images } = await whole(tools, lease, { text: opened.brief, images: opened.images ?? [] });
  const system = brief.includes("those of your last task") ? lastSystem : brief.slice(brief.indexOf("Agent: "));
  const names = opened.tools.map(({ name }) => name).filter((name) => name !== "more");
  const done = { agent: /^Agent: (\S+)/.exec(system)[1], brief, images, replies: [] };
  for (let turn = 0; ; turn++) {
    const toolResults = done.replies.map(({ text }) => text);
    const text = [brief, ...toolResults].join("\n");
    const request = { system, prompt: brief, text, last: toolResults.at(-1) ?? brief, toolResults, turn, images };
    for (const { name, input } of movesOf(await script({ ...request, tools: names, schema: opened.result_schema }))) {
      const reply = await whole(tools, lease, await tools.call(lease, name, input));
      done.replies.push(reply);
      const next = /Open your next task now: (\S+)$/.exec(reply.text.trim())?.[1];
      if (next) return [done, ...(await doTask(tools, next, script, system))];
      if (/Your work is done\.$|^The task was withdrawn/.test(reply.text.trim())) return [done];
    }
  }
}

/** The service with a worker, in this process, and a host for its runs. */
export async function openHost(env, workflows = []) {
  const service = await openService({ workflows, settings: () => loadSettings({ PATH: process.env.PATH, ...env }) });
  onTestFinished(service.close);
  await service.startWorker({ concurrency: 4 });
  /** What each worker did. */
  const workers = [];

  const toolsOf = (worker) => ({ open: (id) => service.tasks.open(id, worker), call: service.tasks.call });
  const list = (id) => service.tasks.list(id, { waitSeconds: 1, keepWorking: async () => {} });

  /** Gives every task to a fresh worker, until the run waits or ends, or a task of the agent `until` is ready. */
  async function work(id, script, { until = "", named = true } = {}) {
    for (;;) {
      const { ready } = await list(id);
      const run = await service.get(id);
      const task = ready.find(({ agent }) => agent === until);
      if (task || !["pending", "running"].includes(run.status)) return { run, task };
      const names = ready.map((_, index) => (named ? `worker-${workers.length + index}` : undefined));
      workers.push(...(await Promise.all(ready.map((each, index) => doTask(toolsOf(names[index]), each.id, script)))));
      await sleep(10);
    }
  }

  return { service, tasks: service.tasks, workers, list, work };
}

/** A worker's tools, from a function that calls an MCP tool and gives its `content` and `isError`. */
export function overMcp(callTool) {
  const imagesIn = (content) => content.filter(({ type }) => type === "image");
  const textsIn = (content) => content.flatMap(({ text }) => text ?? []);
  return {
    async open(id) {
      const { content, isError } = await callTool("task_open", { id });
      const [offer, ...brief] = textsIn(content).join("\n").split("\n");
      if (isError) throw new Error(offer);
      return { ...JSON.parse(offer), brief: brief.join("\n"), images: imagesIn(content) };
    },
    async call(lease, tool, input) {
      const { content, isError } = await (tool === "finish"
        ? callTool("task_finish", { lease, result: input })
        : callTool("task_call", { lease, tool, input }));
      return { text: textsIn(content).join("\n"), images: imagesIn(content), failed: isError };
    },
  };
}
