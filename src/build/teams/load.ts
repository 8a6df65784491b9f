import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { loadPrompts, readPrompts } from "../../agents/prompts.ts";
import {
  type Located,
  parseYaml,
  readText,
  userTeamsFolder,
  visibleEntries,
  yamlList,
} from "../../agents/team-files.ts";
import { UsageError } from "../../errors.ts";
import { packagePath } from "../../package.ts";
import type { Settings } from "../../settings.ts";
import { dependsOn } from "../document-versions.ts";
import { addedTeamCode } from "./added/index.ts";
import { BUILT_IN_TEAMS } from "./built-in.ts";
import { amendsFeature, GATES, givesVerdict, type Team, type TeamFiles } from "./types.ts";

const MANIFEST = "team.yaml";
/** These hold the prompts of `conductor eval` and `conductor review`, which take no part in a build. */
const NOT_TEAMS = ["evals", "review"];

const Name = z.string().regex(/^[a-z][a-z0-9-]{0,39}$/, "Use lower-case letters, digits and hyphens");
const Manifest = z.strictObject({
  description: z.string().trim().min(1),
  takes: yamlList(Name),
  uses: yamlList(Name),
  gives: Name,
  gates: yamlList(z.enum(GATES)),
  informs: yamlList(Name),
});
type Manifest = z.infer<typeof Manifest>;

/** The conductor's own prompts, and the teams that it chooses among. */
export interface Roster {
  conductor: TeamFiles;
  teams: Team[];
}

/** A roster as a run keeps it. Plain JSON. */
export interface RosterFiles {
  conductor: TeamFiles;
  teams: TeamFiles[];
}

type Loaded = { team: TeamFiles; manifest: Located<Manifest> };

export const loadRoster = (settings: Settings): Roster => withCode(readRoster(settings));

export function withCode({ conductor, teams }: RosterFiles): Roster {
  return { conductor, teams: teams.map(teamWithCode) };
}

function teamWithCode(team: TeamFiles): Team {
  const own = Object.hasOwn(BUILT_IN_TEAMS, team.name) ? BUILT_IN_TEAMS[team.name] : undefined;
  return { ...team, code: own ?? addedTeamCode(team) };
}

/** The teams that ship with Conductor, with the user's files laid over them. A broken file throws `UsageError`. */
export function readRoster(settings: Settings): RosterFiles {
  const loaded = new Map(subfolders(packagePath("teams")).map((folder) => [basename(folder), readTeam(folder)]));
  for (const folder of subfolders(userTeamsFolder(settings))) {
    const builtIn = loaded.get(basename(folder));
    loaded.set(basename(folder), builtIn ? override(builtIn, folder, settings) : readAddedTeam(folder));
  }
  const conductor = loaded.get("conductor")?.team;
  if (!conductor) throw new Error("Conductor's own teams folder is incomplete. Install it again.");
  loaded.delete("conductor");
  for (const team of loaded.values()) checkGates(team);
  connect([...loaded.values()]);
  return { conductor, teams: [...loaded.values()].map(({ team }) => team) };
}

export function teamNamed({ teams }: Pick<Roster, "teams">, name: string): Team {
  const team = teams.find((candidate) => candidate.name === name);
  if (team) return team;
  throw new UsageError(`There is no team "${name}". Choose from ${teams.map((known) => known.name).join(", ")}.`);
}

const readManifest = (file: string): Located<Manifest> => parseYaml(file, readText(file), Manifest);

function readTeam(folder: string): Loaded {
  const manifest = readManifest(join(folder, MANIFEST));
  const { informs: _, ...fields } = manifest.value;
  return { manifest, team: { name: basename(folder), ...fields, specialists: readPrompts(folder) } };
}

function readAddedTeam(folder: string): Loaded {
  if (!Name.safeParse(basename(folder)).success || basename(folder) === "finish") {
    throw new UsageError(`${folder}: Name a team with lower-case letters, digits and hyphens, and not "finish".`);
  }
  for (const file of [MANIFEST, "orchestrator.md"]) {
    if (!existsSync(join(folder, file))) throw new UsageError(`${join(folder, file)} is missing. A new team needs it.`);
  }
  return readTeam(folder);
}

/** A user can replace prompts and add approval. What a built-in team takes, gives and must pass belongs to its code. */
function override({ team, manifest }: Loaded, folder: string, settings: Settings): Loaded {
  const own = existsSync(join(folder, MANIFEST)) ? readManifest(join(folder, MANIFEST)) : manifest;
  for (const key of ["takes", "uses", "gives", "informs"] as const) {
    if (String(own.value[key]) !== String(manifest.value[key])) {
      throw own.fault(key, `${key} is fixed for a built-in team. Only its description and prompts can be replaced.`);
    }
  }
  const { description, gates } = own.value;
  if (
    team.gates.some((gate) => !gates.includes(gate)) ||
    gates.some((gate) => gate !== "approval" && !team.gates.includes(gate))
  ) {
    throw own.fault("gates", "gates is fixed for a built-in team, except that approval can be added.");
  }
  return { manifest, team: { ...team, description, gates, specialists: loadPrompts(team.name, settings) } };
}

/** Checks that a team can meet the gates that it names. */
function checkGates({ team, manifest }: Loaded): void {
  if (team.takes.length === 0) throw manifest.fault("takes", "Name at least one document, such as brief.");
  if (team.gates.includes("render") && !teamWithCode(team).code.document.page) {
    throw manifest.fault("gates", "The render gate checks a page, and this team's document has none.");
  }
  if (givesVerdict(team) && team.gates.includes("tests")) {
    throw manifest.fault("gates", "A team cannot both change a commit (tests) and judge it (verdict).");
  }
  if (!givesVerdict(team) && !amendsFeature(team)) return;
  const gate = givesVerdict(team) ? "verdict gate judges" : "tests gate changes";
  if (!team.takes.includes("feature")) {
    throw manifest.fault("takes", `A team with the ${gate} a commit, so it must take feature.`);
  }
  const unsure = team.takes.find((kind) => !["idea", "brief", "feature"].includes(kind));
  if (unsure) {
    throw manifest.fault("takes", `This team works in every build, and some have no ${unsure}. Put that under uses.`);
  }
}

/** Checks that the manifests fit together, and turns each `informs` into the other team's `uses`. */
function connect(loaded: Loaded[]): void {
  const kinds = new Set(["idea"]);
  for (const { team, manifest } of loaded) {
    if (kinds.has(team.gives)) throw manifest.fault("gives", `There is already a document called ${team.gives}.`);
    kinds.add(team.gives);
  }

  for (const { team, manifest } of loaded) {
    for (const key of ["takes", "uses"] as const) {
      const unknown = manifest.value[key].find((kind) => !kinds.has(kind));
      if (unknown) throw manifest.fault(key, `No team gives ${unknown}. Choose from ${[...kinds].join(", ")}.`);
    }
    for (const name of manifest.value.informs) {
      const reader = loaded.find((other) => other.team.name === name)?.team;
      if (!reader) throw manifest.fault("informs", `There is no team ${name}.`);
      reader.uses = [...reader.uses, team.gives];
      reader.informedBy = [...(reader.informedBy ?? []), team.gives];
    }
  }
  const teams = loaded.map(({ team }) => teamWithCode(team));
  const circular = loaded.findLast(({ team }) => dependsOn(teams, team.gives, team.gives));
  if (circular) throw circular.manifest.fault("gives", `${circular.team.gives} would be made from itself.`);
}

function subfolders(folder: string): string[] {
  const paths = existsSync(folder) ? visibleEntries(folder).map((name) => join(folder, name)) : [];
  return paths.filter(
    (path) => !NOT_TEAMS.includes(basename(path)) && statSync(path, { throwIfNoEntry: false })?.isDirectory(),
  );
}
