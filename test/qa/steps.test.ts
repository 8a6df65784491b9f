import { text as bodyOf } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { actTool } from "../../src/build/checks/act.ts";
import { confirm, recheck } from "../../src/build/checks/confirm.ts";
import { whyUnreached } from "../../src/build/checks/crawl.ts";
import { TesterSession } from "../../src/build/checks/session.ts";
import { TesterLog } from "../../src/build/checks/tester-log.ts";
import { surveyApp } from "../../src/build/teams/qa/survey.ts";
import { examineConfiguration } from "../../src/build/teams/security/configuration.ts";
import { reconnoitre } from "../../src/build/teams/security/recon.ts";
import { openBrowser } from "../../src/workspace/browser/browser.ts";
import { inRun } from "../support/engine.ts";
import { startServer } from "../support/http.ts";
import { describeWith } from "../support/programs.ts";

const get = (path) => ({ do: "request", method: "GET", path });
const open = (path) => ({ do: "open", path });
const fill = (name, text) => ({ do: "use", how: "fill", target: { role: "textbox", name }, text });
const html = (reply, body, status = 200, headers = {}) =>
  reply
    .writeHead(status, { "content-type": "text/html", ...headers })
    .end(`<!doctype html><html lang="en"><title>Shop</title><main>${body}</main>`);

describeWith(["chromium"], "in one browser", () => {
  let browser;
  beforeAll(async () => {
    browser = await openBrowser(process.env);
  });
  afterAll(() => browser.close());

  /** A tester's seat at an app that `handler` serves. */
  async function seatAt(handler, app = {}) {
    const { url } = await startServer(handler);
    const instance = { url, accounts: [], disposable: true, isRunning: () => true, stop() {}, ...app };
    const session = new TesterSession({ browser: async () => browser, startApp: async () => instance });
    onTestFinished(() => session.close());
    return session;
  }
  const act = async (session, ...steps) =>
    (await inRun((run) => actTool(new TesterLog(session)).execute({ steps }, run))).text;
  const outcomes = (text) => text.match(/(?<=: )(met|BROKEN|COULD NOT)/g);

  test("steps keep a new record's id and count rows, whatever was there before", async () => {
    const ids = [7, 41];
    const session = await seatAt((request, reply) => {
      if (request.url === "/new")
        return html(reply, "", 303, { location: `/books/${ids[ids.push(ids.length + 90) - 1]}` });
      html(reply, ids.map((id) => `<a href="/books/${id}">Book</a>`).join(""));
    });
    const books = { role: "link", name: "Book" };
    const text = await act(
      session,
      get("/"),
      { do: "count", name: "sent", text: "/books/" },
      open("/"),
      { do: "count", name: "shown", target: books },
      open("/new"),
      { do: "keep", name: "made", from: "address", after: "/books/" },
      { do: "keep", name: "linked", from: "page", after: "/books/", last: true },
      { do: "expect_page", path: "/books/{{linked}}" },
      { do: "expect_element", target: books, count: 1, since: "shown" },
      { do: "expect_element", target: books, count: -1, since: "shown" },
      get("/"),
      { do: "expect_reply", has: "/books/", count: 1, since: "sent" },
      { do: "expect_reply", has: "/books/{{made}}", count: 2 },
      { do: "expect_element", target: books, count: 0, since: "never" },
    );
    expect(outcomes(text)).toEqual(["met", "met", "BROKEN", "met", "BROKEN", "COULD NOT"]);
    expect(text).toContain('contains "/books/92" 1 times, not 2');
  });

  test("a debug page gives its first lines, masked, as a page and as a reply", async () => {
    const page = `<style>${"td { color: red }".repeat(500)}</style><h1>OperationalError at /books</h1>
      <p>Cannot reach postgres://app:swordfish@db/app</p><h2>Traceback</h2>${"<p>A frame of the stack</p>".repeat(900)}
      <p>DB_PASS opensesame</p>`;
    const session = await seatAt((request, reply) => html(reply, page, request.url === "/bad" ? 400 : 500));
    const sent = [get("/bad"), { do: "expect_reply", has: "DB_PASS" }];
    for (const steps of [[open("/")], [get("/")], sent]) {
      const text = await act(session, ...steps);
      expect(text).toMatch(/OperationalError at \/books[\s\S]*app:\[masked\]@db/);
      expect(text).not.toMatch(/swordfish|opensesame/);
      expect(text.length).toBeLessThan(1500);
    }
  });

  test("steps use the keyboard, forms and kept values, and stop at one that cannot be done", async () => {
    const methods = [];
    const session = await seatAt((request, reply) => {
      methods.push(`${request.method} ${request.url} ${request.headers.cookie ?? ""}`.trim());
      const body = `<i>token=abc;</i><label>Name <input></label><label>Size <select><option>S<option>L</select></label>
        <span onclick="this.textContent='Saved'" style="color:#fff">Save</span>`;
      html(reply, body, 200, { "set-cookie": "seen=1" });
    });
    const name = { role: "textbox", name: "Name" };
    const text = await act(
      session,
      get("/"),
      { do: "keep", name: "token", after: "token=", before: ";" },
      open("/?t={{token}}"),
      fill("Name", "Zoë"),
      { do: "press", key: "Tab" },
      { do: "use", how: "select", target: { role: "combobox" }, text: "L" },
      { do: "expect_element", target: name, value: "Zoë", is: "reached_by_tab" },
      { do: "expect_element", target: { name: "Save" }, style: "color: #ffffff" },
      { do: "expect_element", target: { name: "Save" }, is: "reached_by_tab" },
      { do: "use", how: "click", target: { name: "Save" } },
      { do: "expect_page", has: "Saved", path: "/" },
      { do: "keep", name: "id", after: "id=", before: ";" },
      get("/never"),
    );
    expect(outcomes(text)).toEqual(["met", "met", "BROKEN", "met", "COULD NOT"]);
    expect(text).toContain('Focus: select "Size');
    expect(methods.filter((line) => !line.includes("favicon"))).toEqual(["GET /", "GET /?t=abc seen=1"]);
  });

  test("a form's error page is reached past the browser's validation, and the focus is the new page's", async () => {
    const session = await seatAt(async (request, reply) => {
      if (request.method === "GET") {
        const fields = '<label>Title <input name="title" maxlength="5"></label><input aria-label="Tag" required>';
        return html(reply, `<form method="post">${fields}<button>Save</button></form>`);
      }
      const { length } = new URLSearchParams(await bodyOf(request)).get("title");
      await sleep(300);
      html(
        reply,
        `<p tabindex="-1">${length} is too long</p><script>document.querySelector("p").focus()</script>`,
        422,
      );
    });
    const text = await act(
      session,
      open("/"),
      { do: "skip_validation" },
      fill("Title", "{{repeat 300 ab}}{{7*7}}"),
      { do: "press", key: "Enter" },
      { do: "expect_clean", of: "axe" },
    );
    expect(text).toMatch(/Focus: p "607 is too long".*axe violation: met.*status 422/s);
    expect(await act(session, get("/{{repeat 999999999 a}}"))).toMatch(/COULD NOT.*at most/s);
  });

  test("a reply that met its expectations is shortened, and a page that it outdates is marked", async () => {
    const body = `${"before ".repeat(300)}Saved${" after".repeat(300)}`;
    const session = await seatAt((_, reply) => html(reply, body, 200, { "x-detail": "shown" }));
    const post = { do: "request", method: "POST", path: "/" };
    const met = await act(session, post, { do: "expect_reply", has: "Saved" });
    expect(met).toMatch(/HTTP 200.*before Saved after/s);
    expect([met.length < 600, met.includes("x-detail")]).toEqual([true, false]);
    expect(await act(session, post, { do: "expect_reply", has: "Gone" })).toContain("x-detail: shown");
    expect(await act(session, open("/"), post)).toContain("STALE");
    expect(await act(session, open("/"), get("/"))).not.toContain("STALE");
  });

  test("a scenario of requests alone reports no page", async () => {
    const session = await seatAt((_, reply) => reply.end("Saved"));
    const steps = [
      { do: "sign_in", account: 0 },
      { do: "request", method: "POST", path: "/" },
    ];
    expect(await act(session, ...steps)).toMatch(/Saved$/);
    expect(await act(session, { do: "look" })).toMatch(/done\nNo page is open.$/);
  });

  test("requests keep a __Host- cookie, and drop one that the app ends", async () => {
    const cookies = {
      "/in": "__Host-session=1; Secure; Path=/; HttpOnly",
      "/out": "__Host-session=1; Secure; Path=/; Max-Age=0",
    };
    const session = await seatAt(({ url, headers }, reply) =>
      reply.writeHead(200, cookies[url] && { "set-cookie": cookies[url] }).end(`Cookie ${headers.cookie}`),
    );
    expect(await act(session, get("/in"), get("/"))).toMatch(/Cookie __Host-session=1$/);
    expect(await act(session, get("/out"), get("/"))).toMatch(/Cookie undefined$/);
  });

  test("a not-found page can be checked and mended, but removing a faulty page mends nothing", async () => {
    let isMended = false;
    const session = await seatAt(({ url }, reply) =>
      html(reply, isMended ? "Not found" : "<input>", isMended || url === "/missing" ? 404 : 200),
    );
    const clean = { do: "expect_clean", of: "axe" };
    const appAt = (commit) => ({
      subject: { commit, routes: [] },
      queue: (work) => work(),
      withSession: (work) => work(session),
    });
    const rechecked = await inRun(async (run) => {
      const suspicion = (path) => ({
        title: path,
        severity: "high",
        detail: "",
        replay: { steps: [open(path), clean] },
      });
      const missing = await confirm(run, appAt("first"), "probe", suspicion("/missing"));
      const page = await confirm(run, appAt("first"), "probe", suspicion("/page"));
      isMended = true;
      return [await recheck(run, appAt("next"), missing.finding), await recheck(run, appAt("next"), page.finding)];
    });
    expect(rechecked.map(({ outcome }) => outcome)).toEqual(["absent", "stuck"]);
    expect(outcomes(await act(session, open("/missing"), clean, { do: "expect_page", has: "Not found" }))).toEqual([
      "met",
      "met",
    ]);
  });

  test("the survey finds the one record that shows the feature, and names its form's fields", async () => {
    const form = '<form method="post" action="/loans/4/renew"><input name="days" aria-label="Days"></form>';
    const list = [1, 2, 3, 4, 5].map((id) => `<a href="/loans/${id}">Loan</a>`).join("");
    const session = await seatAt(({ url }, reply) =>
      html(reply, url === "/" ? list : `<h1>${url}</h1>${url === "/loans/4" ? form : ""}`),
    );
    const { pages, toLoad } = await inRun((run) => surveyApp(run, session, { routes: ["/loans/:id"] }, "qa"));
    expect(pages.map(({ path }) => path)).toEqual(["/", "/loans/1", "/loans/4"]);
    expect(pages[2].snapshot).toContain("Form: POST /loans/4/renew (days)");
    expect(toLoad).toEqual(["/", "/loans/1"]);
  });

  test("a request that gets the sign-in form in a page's place has not reached that page", async () => {
    const session = await seatAt((_, reply) => html(reply, '<input type="password" aria-label="Password">'));
    const survey = await inRun((run) => surveyApp(run, session, { routes: ["/orders"] }, "qa"));
    expect(whyUnreached(["/orders"], survey, ["/orders"])).toContain("A login wall kept it from /orders");
  });

  test("a header or cookie flag that the change removed is serious, and one that was never there is advice", async () => {
    const subject = { commit: "bare", routes: [] };
    async function reconOf(flags, headers) {
      const signIn = { path: "/login", usernameField: "name", passwordField: "password" };
      const session = await seatAt(
        ({ method, url }, reply) => {
          if (method === "POST") {
            return reply.writeHead(303, { location: "/", "set-cookie": `session=1${flags}` }).end();
          }
          const form = '<form method="post"><input name="name"><input name="password" type="password"><button></form>';
          html(reply, url === "/login" ? form : "Home", 200, headers);
        },
        { signIn, accounts: [{ username: "ada", password: "seeded" }] },
      );
      return inRun((run) => reconnoitre(run, session, subject));
    }
    const recons = {
      hardened: await reconOf("; HttpOnly; SameSite=Lax", { "content-security-policy": "frame-ancestors 'none'" }),
      bare: await reconOf("", {}),
    };
    async function severitiesSince(base) {
      const plan = { measuredOnly: ["configuration"] };
      const job = { app: { subject: { ...subject, base } }, plan, recon: async (commit) => recons[commit] };
      const { suspicions } = await examineConfiguration(job);
      return Object.fromEntries(suspicions.map(({ replay, severity }) => [replay.subject, severity]));
    }
    const all = (severity) => ({
      "content security policy": severity,
      framing: severity,
      "cookie HttpOnly": severity,
      "cookie SameSite": severity,
      "type sniffing": "low",
    });
    expect(await severitiesSince("hardened")).toEqual(all("high"));
    expect(await severitiesSince("bare")).toEqual(all("medium"));
  });
});
