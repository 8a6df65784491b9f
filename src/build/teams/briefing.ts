import { asData } from "../../agents/guard.ts";
import { paragraphs } from "../../text.ts";
import { renderDocument, section } from "../render.ts";
import { repositoryOverview } from "../tools/index.ts";
import type { TeamContext } from "./types.ts";

/** The documents that the team's manifest names, and the conductor's instruction: how most tasks begin. */
export function briefing({ team, documents, instruction }: TeamContext): string {
  const inputs = [...team.takes, ...team.uses].map((kind) => {
    const body = documents[kind];
    // The idea and the brief are the user's word. The rest may quote pages and files.
    const text = body && renderDocument(body);
    return text && section(`The ${kind}`, kind === "idea" || kind === "brief" ? text : asData(kind, text));
  });
  return paragraphs(...inputs, section("From the conductor", instruction));
}

/** A step, because its length depends on the model's window, which a resume can change. */
export async function overview(context: TeamContext): Promise<string> {
  return section("The repository", await context.run.step("overview", () => repositoryOverview(context)));
}
