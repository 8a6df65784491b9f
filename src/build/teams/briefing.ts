import { asData } from "../../agents/guard.ts";
import { paragraphs } from "../../text.ts";
import type { Body } from "../documents.ts";
import { section } from "../render.ts";
import { repositoryOverview, repositorySources } from "../tools/overview.ts";
import type { ReturnedDraft, TeamContext } from "./types.ts";

const SOURCE_CHARACTERS = 30_000;

/** The documents that the team's manifest names, and the conductor's instruction: how most tasks begin. */
export function briefing({ team, rendered, instruction }: TeamContext): string {
  const inputs = [...team.takes, ...team.uses].map((kind) => {
    if (team.informedBy?.includes(kind)) return "";
    // The idea and the brief are the user's word. The rest may quote pages and files.
    const text = rendered[kind];
    return text && section(`The ${kind}`, kind === "idea" || kind === "brief" ? text : asData(kind, text));
  });
  return paragraphs(...inputs, section("From the conductor", instruction));
}

/** The drafts that gates sent back, each with why. */
export function describeDrafts<TeamBody extends Body>(
  drafts: ReturnedDraft<TeamBody>[],
  render: (body: TeamBody) => string,
): string {
  return paragraphs(
    ...drafts.flatMap(({ body, feedback }, index) => [section(`Draft ${index + 1}`, render(body)), feedback]),
  );
}

/** The words of the request, by which code finds the parts of the repository that bear on it. */
export function requestWords({ documents: { idea, brief } }: Pick<TeamContext, "documents">): string {
  const criteria = brief?.criteria.map(({ text }) => text) ?? [];
  return paragraphs(idea?.text, ...(idea?.changes ?? []), brief?.title, brief?.problem, ...criteria);
}

/** A step, because its length depends on the model's window, which a resume can change. */
export async function overview(context: TeamContext, wanted: string[] = []): Promise<string> {
  const about = requestWords(context);
  const show = () =>
    wanted.length > 0
      ? repositorySources(context, { wanted, about, characters: SOURCE_CHARACTERS })
      : repositoryOverview(context, about);
  return section("The repository", await context.run.step("overview", show, { input: about }));
}
