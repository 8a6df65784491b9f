// Each command as a whole process, from its start to its exit.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { EXPORT_FORMATS } from "../../src/service/export.ts";
import { IDEA } from "../../test/support/scripted-build.ts";
import { scratchFolder } from "../shared.ts";
import { QUERY, upTo } from "./inputs.ts";
import type { Row, Scene } from "./scene.ts";
import { newRepository } from "./teams.ts";

const KEY = { name: "bench", permissions: [], requests_per_minute: 600, monthly_cap_usd: 100 };

const RESEARCH: Record<string, Row> = {
  "research, no model, no index": async ({ fresh, docs }) =>
    (await fresh()).run("research", QUERY, "--docs", docs(), "--model", "none"),
  "research, no model, indexed": async ({ main, docs }) => {
    await main.run("search", QUERY, "--docs", docs());
    return main.run("research", QUERY, "--docs", docs(), "--model", "none");
  },
  "research, instant model": ({ research }) => research(),
  "research --detach": ({ main, docs }) => main.run("research", QUERY, "--docs", docs(), "--detach"),
  verify: ({ main, files }) => main.run("verify", join(files(), "report.md"), "--model", "none"),
  "search --docs": ({ main, docs }) => main.run("search", QUERY, "--docs", docs()),
  "read .html": ({ main, files }) => main.run("read", join(files(), "page.html")),
  "read .csv": ({ main, files }) => main.run("read", join(files(), "table.csv")),
  "read .docx": async (scene) => scene.main.run("read", await exported(scene, "docx")),
  "read .pdf": async (scene) => scene.main.run("read", await exported(scene, "pdf")),
};

const RUNS: Record<string, Row> = {
  runs: ({ main }) => main.run("runs"),
  show: async ({ main, report }) => main.run("show", await report()),
  "show ID FILE": async ({ main, report }) => main.run("show", await report(), "report.json"),
  ...Object.fromEntries(EXPORT_FORMATS.map((format) => [`show -o .${format}`, (scene) => save(scene, format)])),
  status: async ({ main, report }) => main.run("status", await report()),
  watch: async ({ main, report }) => main.run("watch", await report()),
  "answer, and finish": async ({ main, waitingRun }) => main.run("answer", await waitingRun(), "approve"),
  cancel: async ({ main, copyOfReport }) => main.run("cancel", await copyOfReport("pending")),
  "resume, and replay": async ({ main, copyOfReport }) => main.run("resume", await copyOfReport("cancelled")),
  delete: async ({ main, copyOfReport }) => main.run("delete", await copyOfReport("complete")),
  "prune --dry-run": ({ main }) => main.run("prune", "--older-than", "30d", "--dry-run"),
  prune: async ({ fresh, sizes }) => {
    const { addOldRuns, run } = await fresh();
    await addOldRuns(sizes.storedRuns);
    return run("prune", "--older-than", "30d");
  },
};

const BUILDS: Record<string, Row> = {
  build: ({ build }) => build(),
  recipe: ({ builds, sizes }) => builds.run("recipe", "--repo", newRepository(sizes), "--yes"),
  review: async ({ builds, branch }) => builds.run("review", "HEAD~..HEAD", "--repo", await branch(), "--yes"),
  "team ideation": ({ builds, repo }) => builds.run("team", "ideation", IDEA, "--repo", repo(), "--yes"),
  "team qa": async ({ builds, built }) => builds.run("team", "qa", "--from", await built(), "--yes"),
  "answer, to a working build": async ({ builds, workingBuild }) => builds.run("answer", await workingBuild(), "Hello"),
  "issues ID": async ({ builds, built }) => builds.run("issues", await built(), "--allow"),
  "issues --repo": ({ builds, repo }) => builds.run("issues", "--repo", repo()),
};

const HOST: Record<string, Row> = {
  "task list": async (scene) => scene.hosted.run("task", "list", (await scene.hostedRun()).id),
  "task open": async (scene) => scene.hosted.run("task", "open", (await scene.hostedRun()).task),
  "task call": async (scene) => {
    const search = JSON.stringify({ words: QUERY });
    return scene.hosted.run("task", "call", await leaseOf(scene), "search", search);
  },
  "task finish": async (scene) => {
    const result = JSON.stringify({ keep: [1], finding: "It was approved.", missing: [] });
    return scene.hosted.run("task", "finish", await leaseOf(scene), result);
  },
};

const EVALUATION: Record<string, Row> = {
  "eval run": (scene) => evaluate(scene),
  "eval score": async (scene) => {
    await evaluated(scene);
    const ids = (await scene.main.service.list({ kind: "eval", limit: 1, offset: 0 })).map(({ id }) => id);
    return scene.main.run("eval", "score", ...ids, "--judge", "none", "--data", scene.dataSet());
  },
  "eval show": async (scene) => scene.main.run("eval", "show", await evaluated(scene)),
  "eval compare": async (scene) => {
    const result = await evaluated(scene);
    return scene.main.run("eval", "compare", result, result);
  },
};

const SERVERS: Record<string, Row> = {
  "serve, until it listens": ({ serve, main }) => untilReady(() => serve(main.env, "--no-worker")),
  "mcp, until it is connected": ({ connect, main }) => untilReady(() => connect(main.env)),
  "worker, until its queue is empty": async ({ fresh, start, sizes, topic }) => {
    const { env, service } = await fresh();
    const runs = await Promise.all(upTo(sizes.queuedRuns).map(() => service.research({ topic })));
    return untilReady(async () => {
      const worker = await start(env, "worker");
      for (const { id } of runs) {
        for await (const _event of service.watch(id));
        if ((await service.get(id)).status !== "complete") throw new Error("A queued run did not complete.");
      }
      return worker;
    });
  },
  "keys create": async (scene) => (await withKeys(scene)).run("keys", "create", "bench"),
  "keys list": async (scene) => (await withKeys(scene)).run("keys", "list"),
  "keys revoke": async (scene) => {
    const { run, service } = await withKeys(scene);
    return run("keys", "revoke", (await service.keys.create(KEY)).id);
  },
};

export const COMMANDS = { ...RESEARCH, ...RUNS, ...BUILDS, ...HOST, ...EVALUATION, ...SERVERS };

/** These take no input that could be made larger, so they are timed at one size. */
export const SIZELESS_COMMANDS: Record<string, Row> = {
  "--help": ({ main }) => main.run("--help"),
  "search the web": ({ main, topic }) => main.run("search", topic),
  "team, to list them": ({ main }) => main.run("team"),
  "eval prepare": ({ main }) => main.run("eval", "prepare", "shelf", join(scratchFolder(), "shelf")),
  setup: async ({ fresh, teams }) => (await fresh()).run("setup", "--model", teams.choice.model, "--url", teams.url),
  doctor: ({ builds }) => builds.run("doctor"),
  demo: ({ main }) => main.run("demo", "--dir", scratchFolder()),
};

async function leaseOf({ hosted, hostedRun }: Scene): Promise<string> {
  return JSON.parse((await hosted.run("task", "open", (await hostedRun()).task)).stdout).lease;
}

async function save({ main, report, files }: Scene, format: string) {
  return main.run("show", await report(), "-o", join(files(), `saved.${format}`));
}

async function exported(scene: Scene, format: string): Promise<string> {
  const file = join(scene.files(), `saved.${format}`);
  if (!existsSync(file)) await save(scene, format);
  return file;
}

function evaluate({ main, dataSet }: Scene) {
  return main.run("eval", "--data", dataSet(), "-o", join(dataSet(), "result.json"));
}

async function evaluated(scene: Scene): Promise<string> {
  const result = join(scene.dataSet(), "result.json");
  if (!existsSync(result)) await evaluate(scene);
  return result;
}

/** In a store of their own, since a server on it would need one for every request. */
async function withKeys({ fresh, sizes }: Scene) {
  const installation = await fresh();
  await Promise.all(upTo(sizes.keys).map(() => installation.service.keys.create(KEY)));
  return installation;
}

async function untilReady(launch: () => Promise<{ close(): unknown }>) {
  const started = performance.now();
  const launched = await launch();
  const ms = performance.now() - started;
  await launched.close();
  return { ms };
}
