import type { Command } from "commander";
import { loadSettings } from "../../settings.ts";
import { note, print, printJson } from "../output.ts";
import { type BuildFlags, readTextFile, startBuild, withBuildOptions } from "./build.ts";

interface TeamFlags extends BuildFlags {
  target?: string;
  mockup?: string;
}

export function addTeamCommand(program: Command): void {
  const command = program
    .command("team")
    .description("run one team alone, or list the teams")
    .argument("[name]", "such as ideation, design, engineering, qa or security")
    .argument("[input]", "the idea, brief or question, in quotes")
    .option("--target <url>", "check an authorised site, in place of an app that Conductor starts")
    .option("--mockup <file>", "an HTML page for QA to compare the app with");
  withBuildOptions(command).action(async (team: string | undefined, idea: string | undefined, flags: TeamFlags) => {
    if (team === undefined) return listTeams(flags);
    await startBuild({ team, idea, mockup: flags.mockup && (await readTextFile(flags.mockup)) }, flags);
  });
}

async function listTeams({ json }: TeamFlags): Promise<void> {
  const { userTeamsFolder } = await import("../../agents/team-files.ts");
  const { readRoster } = await import("../../build/teams/load.ts");
  const settings = loadSettings();
  const teams = readRoster(settings).teams.map((team) => ({ ...team, specialists: Object.keys(team.specialists) }));
  if (json) return printJson(teams);
  const entries = teams.map(({ name, takes, gives, description, specialists }) =>
    [`${name}: ${takes.join(", ")} -> ${gives}`, description, specialists.join(", ")].filter(Boolean).join("\n  "),
  );
  print(entries.join("\n\n"));
  note(`\nYour own teams and specialists go in ${userTeamsFolder(settings)}`, "dim");
}
