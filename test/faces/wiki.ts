import { startServer } from "../support/http.ts";

const PAGE = `<title>Rotors</title><article><h1>Rotors</h1><p>${"Tidal turbines make power when currents turn their rotors. ".repeat(8)}</p></article>`;

/** One page, and a search that finds it, in its own format and in SearXNG's: {url, searches}. */
export async function startWiki() {
  const searches = [];
  const { url } = await startServer(({ url: path }, response) => {
    if (path === "/rotors") return response.writeHead(200, { "content-type": "text/html" }).end(PAGE);
    if (!path.startsWith("/search")) return response.writeHead(404).end();
    searches.push(path);
    const searxng = { results: [{ url: `${url}/rotors`, title: "Rotors", content: "Tidal turbines" }] };
    const found = path.includes("format=json") ? searxng : [{ path: "/rotors", title: "Rotors" }];
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(found));
  });
  return { url, searches };
}
