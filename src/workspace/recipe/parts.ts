// A recipe's own `test` and `start` are one more part, which has no name and comes last.
import type { Recipe, RecipePart, TestFormat } from "./schema.ts";

export type TestedPart = RecipePart & Required<Pick<RecipePart, "test">>;
export type Server = RecipePart & Required<Pick<RecipePart, "start">>;

const partsOf = ({ parts, test, start }: Recipe): RecipePart[] => [...parts, { name: "", folder: ".", test, start }];

export const suitesOf = (recipe: Recipe): TestedPart[] =>
  partsOf(recipe).filter((part): part is TestedPart => !!part.test);

/** In the order in which they start. The last is the one that a browser opens. */
export const serversOf = (recipe: Recipe): Server[] => partsOf(recipe).filter((part): part is Server => !!part.start);

export const startsApp = (recipe: Recipe): boolean => serversOf(recipe).length > 0;

export const formatsOf = (recipe: Recipe): TestFormat[] => suitesOf(recipe).map(({ test }) => test.format);

/** The commands whose verdict is a gate: the tests and the project's checks. */
export function gateCommands(recipe: Recipe): string[] {
  return [...suitesOf(recipe).map(({ test }) => test), ...recipe.checks].map(({ command }) => command);
}

export function allCommands(recipe: Recipe): string[] {
  const { setup, migrate, seed } = recipe;
  const servers = serversOf(recipe).map(({ start }) => start.command);
  return [...setup, ...gateCommands(recipe), ...servers, migrate, seed?.command].filter((it) => it !== undefined);
}
