import { shapeOf } from "./routes.ts";

const MOST_READ = 20;
const MOST_KEPT = 3;

/**
 * Picks the records of a route that are worth a visit. A feature may show on only some of them, such as those that
 * are overdue, and then their markup has elements that the others lack.
 */
export class RecordPicker {
  readonly #routes = new Map<string, { read: Set<string>; kept: number; elements: Set<string> }>();

  isFirst(path: string): boolean {
    return !this.#routes.has(shapeOf(path));
  }

  isWorthReading(path: string): boolean {
    const route = this.#routes.get(shapeOf(path));
    return !route || (!route.read.has(withoutQuery(path)) && route.read.size < MOST_READ && route.kept < MOST_KEPT);
  }

  /** Notes that a record was read, and tells whether to visit it. */
  showsMore(path: string, html: string): boolean {
    const route = this.#routes.get(shapeOf(path)) ?? { read: new Set(), kept: 0, elements: new Set() };
    this.#routes.set(shapeOf(path), route);
    route.read.add(withoutQuery(path));
    const known = route.elements.size;
    for (const [tag, name] of html.matchAll(/<([a-z][\w-]{0,40})[^<>]{0,2000}>/gi)) {
      route.elements.add(`${name}.${/\sclass="([^"]*)"/.exec(tag)?.[1]?.replace(/\d+/g, "") ?? ""}`);
    }
    if (route.kept > 0 && route.elements.size === known) return false;
    route.kept++;
    return true;
  }
}

const withoutQuery = (path: string) => path.split("?", 1)[0] ?? "";
