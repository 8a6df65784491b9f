const PARAMETER = /^[:*]|^[{[<].*[}\]>]$/;
const REST = /^\*|^\[+\.\.\./;
const RECORD_ID = /^\d+$|^[\da-f-]{16,}$|^\{\{\w+\}\}$/i;

/** `GET /notes/:id?tab=1` becomes `/notes/:id`. */
export function routePath(route: string): string {
  return route.slice(Math.max(0, route.indexOf("/"))).split(/[?#\s]/, 1)[0] ?? "";
}

const segments = (route: string) => routePath(route).split("/").filter(Boolean);

const hasParameters = (route: string): boolean => segments(route).some((part) => PARAMETER.test(part));

/** Whether a path belongs to a route, whose parameters may be written `:id`, `{id}`, `[id]`, `<id>` or `*`. */
export function matchesRoute(route: string, path: string): boolean {
  const wanted = segments(route);
  const given = segments(path);
  const fits = REST.test(wanted.at(-1) ?? "") ? given.length >= wanted.length - 1 : given.length === wanted.length;
  return fits && wanted.every((part, index) => PARAMETER.test(part) || part === given[index]);
}

export const matchesAny = (routes: string[], path: string): boolean =>
  routes.some((route) => matchesRoute(route, path));

/** With no changed routes, the whole app is judged. */
export const isJudged = (routes: string[], path: string): boolean => routes.length === 0 || matchesAny(routes, path);

/** The routes that can be opened as they are written. */
export const fixedPaths = (routes: string[]): string[] =>
  routes.filter((route) => !hasParameters(route)).map(routePath);

/** The paths that a text spells out, such as `/catalog/books/`. */
export function pathsNamedIn(text: string): string[] {
  const found = text.matchAll(/(?<=^|[\s`"'(])\/\w[\w\-./:{}<>]*/gm);
  return [...new Set(Array.from(found, ([path]) => path.replace(/[.:]+$/, "")))];
}

/** The path with its ids blanked, so that two records count as one page. */
export function shapeOf(path: string): string {
  const parts = segments(path).map((part) => (RECORD_ID.test(part) ? ":id" : part));
  return `/${parts.join("/")}`;
}

export function describeUnreached(routes: string[], reached: string[]): string {
  const missed = unreachedRoutes(routes, reached);
  return missed.length > 0 ? `Not reached: ${missed.join(", ")}.` : "";
}

export function unreachedRoutes(routes: string[], reached: string[]): string[] {
  return routes.filter((route) => !reached.some((path) => matchesRoute(route, path)));
}
