// One whole rework loop with the configured model. A script plays Design and Engineering's first pass, and delivers
// the app with ten planted faults. The model, told nothing of them, does everything from the first check onwards.
// Argument: a new folder for the repository.
import { cpSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { packagePath } from "../src/package.ts";
import { openService } from "../src/service.ts";
import { loadSettings } from "../src/settings.ts";
import { saveRecipe } from "../src/workspace/recipe/saved.ts";
import { FAULTS } from "../test/fixtures/faulty-app/faults.ts";
import { BRIEF, commitAll, MOCKUP, RECIPE, ROUTES, writeFeature } from "../test/fixtures/faulty-app/repository.ts";
import { agentOf, finish, scriptAgents } from "../test/support/agents.ts";
import { buildScript, write } from "../test/support/scripted-build.ts";
import { serveScriptedModel } from "../test/support/scripted-model.ts";

const folder = process.argv[2];
if (!folder) throw new Error("Give a new folder for the repository.");
const [repo, faulty] = [join(folder, "jot"), join(folder, "faulty")];
cpSync(packagePath("test/fixtures/faulty-app/base"), repo, { recursive: true });
commitAll(repo, "Keep private notes");
await saveRecipe(realpathSync(repo), RECIPE, loadSettings());
writeFeature(faulty, Object.keys(FAULTS));

function writeAll(...subfolders: string[]) {
  const files = subfolders.flatMap((name) => readdirSync(join(faulty, name)).map((file) => join(faulty, name, file)));
  return files.map((file) => write(relative(faulty, file), readFileSync(file, "utf8")));
}

const title = "Search, open, pin and export notes";
const firstPass = scriptAgents({
  ...buildScript({ web: true }),
  "design/orchestrator": finish({
    directions: ["List", "Grid", "Table"].map((name) => ({ name, idea: `The notes as a ${name}.` })),
    ...{ recommended: 1, why: "It matches the app.", helpers: [] },
  }),
  "design/builder": finish({ html: MOCKUP, summary: "A search box above the list, with pinned notes first." }),
  "engineering/orchestrator": finish({
    ...{ path: "light", reason: "It is small.", briefing: title, commitSubject: title, summary: title, decisions: [] },
    ...{ surface: "web", routes: ROUTES, howToTry: "Sign in and open /notes." },
  }),
  "engineering/test-author": finish({ report: "Done." }, ...writeAll("test")),
  "engineering/engineer": finish({ report: "Done." }, ...writeAll("lib", "public")),
});

let checksBegan = (): void => {};
const script = await serveScriptedModel((request) => {
  if (!/^(qa|security)\//.test(agentOf(request) ?? "")) return firstPass(request);
  checksBegan();
  return { hang: true };
});

const scripted = await openService({ settings: () => loadSettings({ ...process.env, ...script.env }) });
const { id } = await scripted.build({ idea: title, brief: BRIEF, repo, yes: true });
checksBegan = () => void scripted.cancel(id);
await scripted.work(id);
await scripted.close();
script.close();

const service = await openService();
await service.resume(id, { model: loadSettings().CONDUCTOR_MODEL });
void service.work(id);
for await (const { message } of service.watch(id, { untilWaiting: true })) if (message) console.error(message);
const run = await service.get(id);
console.log(`${run.final_report ?? run.error_message ?? run.question?.text}\n\nThe planted faults:`);
for (const [name, { answer }] of Object.entries(FAULTS)) console.log(`- ${name}: ${answer}`);
await service.close();
