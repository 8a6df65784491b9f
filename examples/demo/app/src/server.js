import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { DISHES } from "./dishes.js";
import { renderPage } from "./page.js";

const STYLE = readFileSync(new URL("style.css", import.meta.url));

createServer((request, response) => {
  function send(status, type, body) {
    response.writeHead(status, {
      "content-type": `${type}; charset=utf-8`,
      "content-security-policy": "default-src 'self'; frame-ancestors 'none'",
      "x-content-type-options": "nosniff",
    });
    response.end(body);
  }

  const url = URL.parse(request.url, "http://localhost");
  if (url?.pathname === "/") send(200, "text/html", renderPage(DISHES));
  else if (url?.pathname === "/style.css") send(200, "text/css", STYLE);
  else if (url?.pathname === "/favicon.ico") send(204, "image/x-icon");
  else send(404, "text/plain", "There is no such page.");
}).listen(process.env.PORT ?? 3000, "127.0.0.1");
