import { paragraphs } from "../../text.ts";
import { serversOf, suitesOf } from "./parts.ts";
import type { Recipe, RecipePart } from "./schema.ts";

type Row = [label: string, values: (string | undefined)[]];

/** Everything in a recipe, as Markdown for the user to approve. */
export function describeRecipe(recipe: Recipe): string {
  const { setup, env, databases, migrate, seed, sample } = recipe;
  const rows: Row[] = [
    ["Set-up", setup],
    ...suitesOf(recipe).flatMap((part): Row[] => [
      [`Tests${whose(part)} (${part.test.format})`, [part.test.command]],
      ["Test reports", [part.test.reports]],
      ["The first build adds", [part.test.toAdd]],
    ]),
    ...recipe.checks.flatMap(({ name, folder, command, failsBecause }): Row[] => [
      [`Check ${code(name)}${where(folder)}`, [command]],
      ["It already fails", [failsBecause]],
    ]),
    ...serversOf(recipe).flatMap((part): Row[] => [
      [`Start${whose(part)}`, [part.start.command]],
      ["It serves", part.start.paths ?? []],
    ]),
    ["Throwaway databases", databases],
    ["Migrate", [migrate]],
    ["Seed", [seed?.command]],
    ["Accounts", seed?.accounts.map(({ username }) => username) ?? []],
    ["Sign in at", [seed?.signIn?.path]],
    ["No sign-in", [recipe.noSignIn]],
    ["Shows data", [sample?.path, sample?.text]],
    ["Fetched from other sites", recipe.assets],
    ["Variables", Object.entries(env).map(([name, value]) => `${name}=${value}`)],
    ...recipe.leftOut.map(({ files, reason }): Row => [`Leaves out ${code(files)}`, [reason]]),
    ...recipe.knownFailures.map(({ test, cause }): Row => [`Already fails, ${code(test)}`, [cause]]),
    ["Also reruns set-up", recipe.dependencyFiles],
    ["Also pinned", recipe.testConfigFiles],
  ];
  const lines = rows.flatMap(([label, values]) => {
    const text = values.flatMap((value) => (value ? code(value) : [])).join(", ");
    return text ? `- ${label}: ${text}` : [];
  });
  const files = Object.entries(recipe.files).map(([name, text]) => {
    const indented = text
      .trimEnd()
      .split("\n")
      .map((line) => `    ${visible(line.replaceAll("\t", "  "))}`);
    return paragraphs(`Conductor keeps the file ${code(name)}:`, indented.join("\n"));
  });
  return paragraphs(lines.join("\n"), ...files);
}

const where = (folder: string): string => (folder === "." ? "" : ` in ${code(folder)}`);
const whose = ({ name, folder }: RecipePart): string => (name && ` of ${name}`) + where(folder);

const visible = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

/** Inline code that nothing inside can end or hide. */
function code(text: string): string {
  const fence = "`".repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return fence.length > 1 ? `${fence} ${visible(text)} ${fence}` : `\`${visible(text)}\``;
}
