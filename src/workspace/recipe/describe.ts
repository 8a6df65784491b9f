import type { Recipe } from "./schema.ts";

/** Everything in a recipe, as Markdown for the user to approve. */
export function describeRecipe(recipe: Recipe): string {
  const { setup, test, start, env, databases, migrate, seed } = recipe;
  const rows: [string, (string | undefined)[]][] = [
    ["Set-up", setup],
    [`Tests (${test.format})`, [test.command]],
    ["Test reports", [test.reports]],
    ["Start", [start?.command]],
    ["Throwaway databases", databases],
    ["Migrate", [migrate]],
    ["Seed", [seed?.command]],
    ["Accounts", seed?.accounts.map(({ username }) => username) ?? []],
    ["Sign in at", [seed?.signIn?.path]],
    ["Variables", Object.entries(env).map(([name, value]) => `${name}=${value}`)],
    ["Also reruns set-up", recipe.dependencyFiles],
    ["Also pinned", recipe.testConfigFiles],
  ];
  const lines = rows.map(([label, values]) => [
    label,
    values.flatMap((value) => (value ? code(value) : [])).join(", "),
  ]);
  return lines.flatMap(([label, text]) => (text ? `- ${label}: ${text}` : [])).join("\n");
}

/** Inline code that nothing inside can end or hide. */
function code(text: string): string {
  const visible = text.replace(/[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
  const fence = "`".repeat(Math.max(0, ...(visible.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return fence.length > 1 ? `${fence} ${visible} ${fence}` : `\`${visible}\``;
}
