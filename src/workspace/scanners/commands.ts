import { z } from "zod";
import { wordList } from "../../text.ts";

export const SCANNERS = ["nmap", "ffuf", "sqlmap", "wapiti"] as const;
export type Scanner = (typeof SCANNERS)[number];

// Models read the descriptions. No field can hold a host or a flag.
const path = z
  .string()
  .max(2000)
  .regex(/^\/(?!\/)[\x21-\x5b\x5d-\x7e]*$/, "must be a URL-encoded path of the app, such as /items?sort=name");

export const Scan = z.discriminatedUnion("tool", [
  z
    .object({ tool: z.literal("nmap") })
    .describe("What the app's port reveals: server, headers, CORS, an exposed .git."),
  z
    .object({
      tool: z.literal("ffuf"),
      path: path.describe("With FUZZ where each word goes, such as /api/FUZZ.").includes("FUZZ"),
      words: z
        .array(z.string().regex(/^[\w.~%/-]{1,100}$/))
        .min(1)
        .max(200)
        .optional()
        .describe("Default: common administrative and debugging paths."),
    })
    .describe("Finds unlinked paths, or walks through ids."),
  z
    .object({
      tool: z.literal("sqlmap"),
      path: path.describe("With a value for each parameter, best one that finds data. Mark a path segment with *."),
      body: z.string().min(1).max(4000).optional().describe("A form or JSON, sent with POST."),
    })
    .describe("Detects SQL injection. It extracts and changes nothing."),
  z
    .object({ tool: z.literal("wapiti"), path: path.describe("With a value for each query parameter.") })
    .describe("Tries reflected XSS, SQL and command injection, path traversal, header injection and open redirects."),
]);
export type Scan = z.infer<typeof Scan>;

export const SCAN_SECONDS = 90;

const NMAP_SCRIPTS = ["http-title", "http-server-header", "http-headers", "http-cors", "http-git"];
const COMMON_PATHS = wordList(`
  admin administrator api api/admin api/users api/v1 api-docs backup config console dashboard debug dev
  docs export files graphql health internal logs manage metrics openapi.json private status swagger test upload uploads
  users`);
// Never ssrf, xxe, nikto or wapp, which call outside sites. Payloads that run commands, or that name an outside host,
// go only to an app that Conductor started, which has no network.
const WAPITI_MODULES = { disposable: "xss,sql,exec,file,crlf,redirect", live: "sql" };
// Whatever the modules, wapiti tries to download this file when it is absent.
const WITH_EMPTY_DATABASE = 'mkdir -p ~/.wapiti/config && echo {} > ~/.wapiti/config/apps.json && exec "$@"';

/** The scanner's command line, aimed at the gateway's port. */
export function commandFor(scan: Scan, port: number, disposable: boolean): string[] {
  const origin = `http://127.0.0.1:${port}`;
  switch (scan.tool) {
    case "nmap": {
      // The + makes nmap run a script even on a port that it does not know as HTTP.
      const scripts = NMAP_SCRIPTS.map((name) => `+${name}`).join(",");
      return ["nmap", "--unprivileged", "-sT", "-Pn", "-n", "-p", String(port), "--script", scripts, "127.0.0.1"];
    }
    case "ffuf": {
      const fromWords = 'url=$1; shift; printf "%s\\n" "$@" | ffuf -u "$url" -w - -t 4 -ac -mc all -fc 404';
      return ["sh", "-c", fromWords, "sh", origin + scan.path, ...(scan.words ?? COMMON_PATHS)];
    }
    case "sqlmap":
      return [
        "sqlmap",
        `--url=${origin}${scan.path}`,
        ...(scan.body ? [`--data=${scan.body}`] : []),
        // No stacked queries, which can write, and no timing or OR payloads, which can stall or widen a statement.
        ...wordList("--technique=BEU --risk=1 --level=2"),
        ...wordList("--threads=1 --retries=0 --timeout=10"),
        ...wordList("--batch --skip-waf --ignore-redirects --disable-coloring --ignore-stdin"),
      ];
    case "wapiti": {
      const modules = disposable ? WAPITI_MODULES.disposable : WAPITI_MODULES.live;
      const options = wordList(`
        --scope url --timeout 5 --no-bugreport --module ${modules} --endpoint ${origin}/
        --format txt --output report.txt`);
      return ["sh", "-c", WITH_EMPTY_DATABASE, "sh", "wapiti", "--url", origin + scan.path, ...options];
    }
  }
}

/** The parameters that sqlmap proved injectable, such as `q (GET)`. */
export function injectableParameters(output: string): string[] {
  return [...output.matchAll(/^Parameter: (.{1,200})$/gm)].map(([, parameter = ""]) => parameter.trim());
}

/** The requests in which wapiti saw its markup come back unescaped. */
export function reflectedMarkup(output: string): { parameter: string; path: string; markup: string }[] {
  const alerts = output.matchAll(
    /^(?:XSS vulnerability|Reflected Cross Site Scripting) in .* parameter (\S+)\n(?:.*\n){1,3}? +GET (\/\S*)/gm,
  );
  return [...alerts].flatMap(([, parameter = "", sent = ""]) => {
    // Its random marker would make the same flaw a new finding in each round.
    const path = sent.replace(/(?<=%2[278F])w[a-z\d]{9}(?=%2[279F])/, "probe");
    const markup = new URLSearchParams(path.slice(path.indexOf("?"))).get(parameter) ?? "";
    return markup.includes("<") ? [{ parameter, path, markup }] : [];
  });
}
