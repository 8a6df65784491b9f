const PARAMETER = /^[:*]|^[{[<].*[}\]>]$/;
const REST = /^\*|^\[+\.\.\./;

/** `GET /notes/:id?tab=1` becomes `/notes/:id`. */
export function routePath(route: string): string {
  return route.slice(Math.max(0, route.indexOf("/"))).split(/[?#\s]/, 1)[0] ?? "";
}

const segments = (route: string) => routePath(route).split("/").filter(Boolean);

export const hasParameters = (route: string): boolean => segments(route).some((part) => PARAMETER.test(part));

/** Whether a path belongs to a route, whose parameters may be written `:id`, `{id}`, `[id]`, `<id>` or `*`. */
export function matchesRoute(route: string, path: string): boolean {
  const wanted = segments(route);
  const given = segments(path);
  const fits = REST.test(wanted.at(-1) ?? "") ? given.length >= wanted.length - 1 : given.length === wanted.length;
  return fits && wanted.every((part, index) => PARAMETER.test(part) || part === given[index]);
}

/** The path with its ids blanked, so that two records count as one page. */
export function shapeOf(path: string): string {
  return `/${segments(path)
    .map((part) => (/^\d+$|^[\da-f-]{16,}$/i.test(part) ? ":id" : part))
    .join("/")}`;
}

/** Why a check that was served these paths proves nothing about the change, if so. */
export function whyUnreached(routes: string[], reached: string[]): string | undefined {
  if (reached.length === 0) return "It reached no page or endpoint of the app.";
  if (routes.length === 0 || unreachedRoutes(routes, reached).length < routes.length) return undefined;
  return `It never reached the changed routes (${routes.join(", ")}). If they need an account, seed one in the recipe.`;
}

export function unreachedRoutes(routes: string[], reached: string[]): string[] {
  return routes.filter((route) => !reached.some((path) => matchesRoute(route, path)));
}
