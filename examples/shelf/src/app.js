import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { userOfSession } from "./accounts.js";
import { HttpError, page, readForm, redirect, sessionToken } from "./http.js";
import { bookRoutes } from "./routes/books.js";
import { sessionRoutes } from "./routes/sessions.js";
import { errorPage } from "./views/layout.js";

const SECURITY_HEADERS = {
  "content-security-policy": "default-src 'self'; frame-ancestors 'none'; form-action 'self'; base-uri 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

function asset(name, type) {
  const file = new URL(`../public/${name}`, import.meta.url);
  const handle = async () => ({ status: 200, headers: { "content-type": type }, body: await readFile(file) });
  return { method: "GET", path: `/${name}`, open: true, handle };
}

// A route needs a signed-in user unless it is `open`. `:id` in its path matches a number.
const routes = [
  ...sessionRoutes,
  ...bookRoutes,
  asset("style.css", "text/css; charset=utf-8"),
  asset("icon.svg", "image/svg+xml"),
].map((route) => ({ ...route, pattern: new RegExp(`^${route.path.replace(":id", "(\\d{1,9})")}$`) }));

async function respond(db, request, user) {
  const url = new URL(`http://localhost${request.url}`);
  const method = request.method === "HEAD" ? "GET" : request.method;
  const route = routes.find((route) => route.method === method && route.pattern.test(url.pathname));
  if (!route) throw new HttpError(404, "There is no such page.");
  if (!route.open && !user) return redirect("/login");

  const { origin, host } = request.headers;
  if (method === "POST" && origin && origin.replace(/^https?:\/\//, "") !== host) {
    throw new HttpError(403, "That form came from another site.");
  }
  const id = Number(route.pattern.exec(url.pathname)[1]);
  const form = method === "POST" ? await readForm(request) : undefined;
  return route.handle({ db, request, user, id, form, query: url.searchParams });
}

export function createApp(db) {
  return createServer(async (request, response) => {
    let user = null;
    let reply;
    try {
      user = await userOfSession(db, sessionToken(request));
      reply = await respond(db, request, user);
    } catch (error) {
      if (!(error instanceof HttpError)) console.error(error);
      const { status, message } = error instanceof HttpError ? error : new HttpError(500, "Something went wrong.");
      reply = page(errorPage({ user, message }), status);
    }
    response.writeHead(reply.status, { ...SECURITY_HEADERS, ...reply.headers }).end(reply.body);
  });
}
