// The web page's own files. They hold no data, so they need no key.
import { createHash } from "node:crypto";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono, type MiddlewareHandler } from "hono";
import { compress } from "hono/compress";
import { packagePath } from "../../package.ts";

const PAGE_POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' blob:; " +
  "connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
  "require-trusted-types-for 'script'; trusted-types 'none'";

/**
 * A mockup needs inline styles, and a frame that the page filled itself would inherit the page's ban on them. So the
 * page posts the mockup to this document, which has no origin and no network, and shows it with scripts off.
 */
const FRAME_SCRIPT = `onmessage = ({ source, data }) => {
  if (source === parent) document.querySelector("iframe").srcdoc = data;
};`;
const FRAME = `<!doctype html><html lang="en"><title>Mockup</title>
<iframe sandbox title="Mockup" style="position: fixed; inset: 0; width: 100%; height: 100%; border: 0"></iframe>
<script>${FRAME_SCRIPT}</script>`;
const FRAME_POLICY =
  "sandbox allow-scripts; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; " +
  `script-src 'sha256-${createHash("sha256").update(FRAME_SCRIPT).digest("base64")}'; ` +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'self'";

export function pageRoutes(): Hono {
  const root = packagePath("dist/web");
  const routes = new Hono();
  const index = serveStatic({ root, path: "index.html" });
  routes.on("GET", ["/", "/runs/*"], headers(PAGE_POLICY, "no-cache"), index);
  // An asset's name holds a hash of its content.
  routes.get("/assets/*", headers(PAGE_POLICY, "max-age=31536000, immutable"), compress(), serveStatic({ root }));
  routes.get("/mockup-frame", headers(FRAME_POLICY, "no-cache"), (context) => context.html(FRAME));
  return routes;
}

function headers(policy: string, caching: string): MiddlewareHandler {
  return async (context, next) => {
    await next();
    context.header("content-security-policy", policy);
    context.header("x-content-type-options", "nosniff");
    context.header("referrer-policy", "same-origin");
    if (context.res.ok) context.header("cache-control", caching);
  };
}
