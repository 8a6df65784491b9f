import { parentPort } from "node:worker_threads";
import { messageOf } from "../../errors.ts";
import { UnreadableError } from "./errors.ts";
import { current, type Job, type ReaderReply } from "./job.ts";
import { parse } from "./parse.ts";

async function work(job: Job): Promise<ReaderReply> {
  const { task, bytes, contentType } = job;
  current.languages = job.languages;
  try {
    if (task === "docx-html") return { value: await (await import("./office/docx-html.ts")).convertDocx(bytes) };
    if (task === "pdf-page") return { value: await (await import("./pdf/marked.ts")).markedPage(bytes, job) };
    return { value: await parse(task, bytes, contentType) };
  } catch (error) {
    if (error instanceof UnreadableError) return { reason: error.reason, message: error.message };
    return { reason: "broken", message: `broken file: ${messageOf(error).slice(0, 200)}` };
  }
}

parentPort?.on("message", async (job: Job) => parentPort?.postMessage(await work(job)));
