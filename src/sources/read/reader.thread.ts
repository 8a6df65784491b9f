import { parentPort } from "node:worker_threads";
import { messageOf } from "../../errors.ts";
import { UnreadableError } from "./errors.ts";
import { parse } from "./parse.ts";
import type { Job, Reply } from "./pool.ts";

async function work({ task, bytes, contentType }: Job): Promise<Reply> {
  try {
    if (task === "docx-html") return { value: await (await import("./office/docx-html.ts")).convertDocx(bytes) };
    return { value: await parse(task, bytes, contentType) };
  } catch (error) {
    if (error instanceof UnreadableError) return { reason: error.reason, message: error.message };
    return { reason: "broken", message: `broken file: ${messageOf(error).slice(0, 200)}` };
  }
}

parentPort?.on("message", async (job: Job) => parentPort?.postMessage(await work(job)));
