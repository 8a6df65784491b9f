import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { loadPrompts, readPrompts } from "../../agents/prompts.ts";
import { type Located, userTeamsFolder, visibleEntries } from "../../agents/team-files.ts";
import { UsageError } from "../../errors.ts";
import { packagePath } from "../../package.ts";
import type { Settings } from "../../settings.ts";
import { dependsOn } from "../shelf.ts";
import { type Manifest, Name, readManifest } from "./manifest.ts";
import type { Team } from "./types.ts";

const MANIFEST = "team.yaml";
/** Holds the prompts of `conductor eval`, which take no part in a build. */
const NOT_A_TEAM = "evals";

/** The conductor, and the teams that it chooses among. Plain JSON. */
export interface Roster {
  conductor: Team;
  teams: Team[];
}

type Loaded = { team: Team; manifest: Located<Manifest> };

/** The teams that ship with Conductor, with the user's files laid over them. A broken file throws `UsageError`. */
export function loadRoster(settings: Settings): Roster {
  const loaded = new Map(subfolders(packagePath("teams")).map((folder) => [basename(folder), readTeam(folder)]));
  for (const folder of subfolders(userTeamsFolder(settings))) {
    const builtIn = loaded.get(basename(folder));
    loaded.set(basename(folder), builtIn ? override(builtIn, folder, settings) : readAddedTeam(folder));
  }
  const conductor = loaded.get("conductor")?.team;
  if (!conductor) throw new Error("Conductor's own teams folder is incomplete. Install it again.");
  loaded.delete("conductor");
  connect([...loaded.values()]);
  return { conductor, teams: [...loaded.values()].map(({ team }) => team) };
}

export function teamNamed({ teams }: Roster, name: string): Team {
  const team = teams.find((candidate) => candidate.name === name);
  if (team) return team;
  throw new UsageError(`There is no team "${name}". Choose from ${teams.map((known) => known.name).join(", ")}.`);
}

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
  const { team, manifest } = readTeam(folder);
  if (team.gates.some((gate) => gate !== "approval" && gate !== "verdict")) {
    throw manifest.fault("gates", "A new team can have the gates approval and verdict.");
  }
  if (team.gates.includes("verdict") && !team.takes.includes("feature")) {
    throw manifest.fault("takes", "A team with the verdict gate judges a commit, so it must take feature.");
  }
  const unsure = team.takes.find((kind) => !["idea", "brief", "feature"].includes(kind));
  if (team.gates.includes("verdict") && unsure) {
    throw manifest.fault("takes", `This team checks every build, and some have no ${unsure}. Put that under uses.`);
  }
  if (team.takes.length === 0) throw manifest.fault("takes", "Name at least one document, such as brief.");
  return { team, manifest };
}

/** A user can replace prompts. What a built-in team takes, gives and must pass belongs to its code. */
function override({ team, manifest }: Loaded, folder: string, settings: Settings): Loaded {
  const own = existsSync(join(folder, MANIFEST)) ? readManifest(join(folder, MANIFEST)) : manifest;
  for (const key of ["takes", "uses", "gives", "gates", "informs"] as const) {
    if (String(own.value[key]) !== String(manifest.value[key])) {
      throw own.fault(key, `${key} is fixed for a built-in team. Only its description and prompts can be replaced.`);
    }
  }
  const description = own.value.description;
  return { manifest, team: { ...team, description, specialists: loadPrompts(team.name, settings) } };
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
    }
  }
  const teams = loaded.map(({ team }) => team);
  const circular = loaded.findLast(({ team }) => dependsOn(teams, team.gives, team.gives));
  if (circular) throw circular.manifest.fault("gives", `${circular.team.gives} would be made from itself.`);
}

function subfolders(folder: string): string[] {
  const paths = existsSync(folder) ? visibleEntries(folder).map((name) => join(folder, name)) : [];
  return paths.filter(
    (path) => basename(path) !== NOT_A_TEAM && statSync(path, { throwIfNoEntry: false })?.isDirectory(),
  );
}
