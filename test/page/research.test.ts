import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { runCli } from "../support/cli.ts";
import { makePdf } from "../support/documents.ts";
import { describeWith } from "../support/programs.ts";
import { agentOf, passagesIn, planOf, researchScript } from "../support/research-model.ts";
import { startServe } from "../support/serve.ts";
import { audit, click, openPage, see, tabTo } from "./browser.ts";
import { PAPERS, serve, TOPIC, tidesScript } from "./tides.ts";

describeWith(["chromium"], "research in the page", () => {
  it("is started, followed through a restart, read and followed up with the keyboard alone", async () => {
    const script = tidesScript();
    const gate = { held: true, refused: false };
    const { server, env, args } = await serve((request) => {
      if (agentOf(request) === "planner" && !gate.refused) {
        gate.refused = true;
        return { status: 503, headers: { "retry-after": "0" } };
      }
      return gate.held && request.prompt.includes("Your question: How does a turbine")
        ? { hang: true }
        : script(request);
    });
    const page = await openPage(server.url);
    await tabTo(page, page.getByLabel("Topic"));
    await page.keyboard.type(TOPIC);
    await page.reload();
    await tabTo(page, page.getByRole("button", { name: "Start research" }));
    await audit(page, "home-empty");
    await page.keyboard.press("Enter");

    await page.getByRole("img", { name: /Researcher: working/ }).waitFor();
    await see(page, "Independent cost review");
    await audit(page, "progress");

    server.child.kill("SIGTERM");
    await server.finished;
    await see(page, "The server is not answering");
    gate.held = false;
    const asked = page.waitForRequest(/events\?after=/);
    await startServe([...args, "--port", new URL(server.url).port], env);
    expect((await asked).url()).not.toMatch(/after=0$/);

    await see(page, "The tide is strong enough");
    expect(await page.locator("#disagreements").innerText()).toMatch(/142 pounds, says.*198 pounds, says/s);
    expect(await page.locator(".dispute .doubt").allInnerTexts()).toEqual([" (unchecked)", " (unchecked)"]);
    await see(page, "No paper says how turbines affect diving birds");
    expect(await page.locator(".opening").innerText()).toMatch(/a megawatt hour\.\s*2\s*\(unchecked\)/);
    await audit(page, "report");

    const marker = page.getByRole("button", { name: /^Evidence from/ }).first();
    await tabTo(page, marker);
    await page.keyboard.press("Enter");
    await page.reload();
    const evidence = page.getByRole("region", { name: "Evidence" });
    expect(await evidence.locator("mark").first().innerText()).toContain("60% of the harbour's power");
    expect(await evidence.innerText()).toContain("Supported");
    await audit(page, "evidence");
    await page.keyboard.press("Escape");
    expect(await marker.evaluate((element) => element === document.activeElement)).toBe(true);

    await tabTo(page, page.getByRole("link", { name: "Timeline" }));
    await page.keyboard.press("Enter");
    await see(page, /Retry: /);
    await see(page, /Resumed/);
    await audit(page, "timeline");
    await tabTo(page, page.getByRole("button", { name: /^model planner/ }).first());
    await page.keyboard.press("Enter");
    await see(page, `Topic: ${TOPIC}`);
    expect(await page.getByRole("dialog").innerText()).toMatch(/\$0\.\d+.*Reply.*How strong is the tidal/is);
    await audit(page, "step");

    await page.goBack();
    const first = new URL(page.url()).pathname;
    await tabTo(page, page.getByLabel("Ask a follow-up"));
    await page.keyboard.type("What about the tidal current in winter?");
    await page.keyboard.press("Control+Enter");
    await page.getByRole("heading", { level: 1, name: /in winter/ }).waitFor();
    expect(page.url()).not.toContain(first);
  });

  it("waits for a review of the plan, and can be cancelled, resumed, found and deleted", async () => {
    const writer = ({ prompt }) =>
      [
        "| Paper | Says |",
        "|---|---|",
        ...passagesIn(prompt).map(
          ({ label, text }) => `| Paper | ${text.split("\n").at(-1).split(". ")[1]} [${label}] |`,
        ),
      ].join("\n");
    const { server } = await serve(tidesScript({ writer }));
    await server.call("POST", "/runs", { topic: "How do seals behave near a turbine?", model: "none" });
    const page = await openPage(server.url);
    await page.getByLabel("Topic").fill(TOPIC);
    await page.getByText("Sources and budget").click();
    await page.getByLabel("Let me review the questions").check();
    await page.getByLabel("Dollars").fill("0.75");
    await click(page, "Start research");
    await see(page, "These questions will be researched");
    await see(page, "of $0.75");
    await audit(page, "plan");

    await click(page, "Cancel");
    await click(page, "Resume");
    await page.getByLabel("Dollars").fill("2");
    await audit(page, "resume");
    await click(page, "Carry on");
    await see(page, "These questions will be researched");
    await see(page, "of $2.00");

    await click(page, "Conductor", "link");
    await see(page, "Review the questions →");
    expect(await page.locator(".runs .topic").allInnerTexts()).toEqual([TOPIC, expect.stringContaining("seals")]);
    await page.getByText("Sources and budget").click();
    await audit(page, "home");
    await page.getByLabel("Search runs").fill("volcano");
    await see(page, "No run mentions “volcano”");

    await page.getByRole("link", { name: TOPIC }).click();
    await click(page, "Research these questions");
    await page.getByRole("cell", { name: /142 pounds.*Evidence from source/ }).waitFor();
    await audit(page, "tables");
    await click(page, "Delete");
    await click(page, "Delete for good");
    await page.getByLabel("Topic").waitFor();
    expect((await server.call("GET", "/runs")).body).toHaveLength(1);
  });

  it("shows hostile text in a title, a source and a report as text", async () => {
    const attack = '<img src=x onerror="window.hacked=1">';
    const topic = `Tidal turbines ${attack} </title><script>window.hacked=1</script>`;
    const files = { "a.txt": `Tidal turbines are wired with \`${attack}\` in [a link](javascript:window.hacked=1).` };
    const planner = () => planOf([`Tidal turbines \`${attack}\``]);
    const { server } = await serve(researchScript({ planner }), files);
    const { run_id: id } = (await server.call("POST", "/runs", { topic, depth: "quick", review_plan: true })).body;
    const page = await openPage(`${server.url}/runs/${id}`);
    const injected = () => page.locator("main :is(img, script, a[href^=javascript])").count();

    await see(page, "These questions will be researched");
    expect(await page.locator(".question").innerText()).toContain(attack);
    expect(await injected()).toBe(0);
    await click(page, "Research these questions");
    await page.getByRole("button", { name: /^Evidence from/ }).click();
    expect(await page.getByRole("heading", { level: 1 }).innerText()).toBe(topic);
    expect(await page.locator(".claim").innerText()).toContain(attack);
    expect(await page.locator(".evidence blockquote").innerText()).toContain("[a link](javascript:");
    expect([await injected(), await page.evaluate("window.hacked")]).toEqual([0, undefined]);

    const policy = (await fetch(page.url())).headers.get("content-security-policy");
    expect(policy).toContain("default-src 'none'; script-src 'self';");
    expect(policy).not.toContain("unsafe");
  });

  it("signs in, says how to add a model, reads a dropped file and exports, all with the key", async () => {
    const { server, env } = await serve(undefined, { "other.md": "Nothing about the sea." });
    const { key } = (await runCli(["keys", "create", "reader", "--json"], env)).json();
    const page = await openPage(server.url);
    await page.getByLabel("API key").fill("not-a-key");
    await click(page, "Sign in");
    await see(page, "unknown or revoked");
    await audit(page, "sign-in");
    await page.getByLabel("API key").fill(key);
    await click(page, "Sign in");

    await see(page, "conductor setup");
    await page.getByLabel("Topic").fill("How close do seals come to a turbine?");
    const dataTransfer = await page.evaluateHandle((text) => {
      const dragged = new DataTransfer();
      dragged.items.add(new File([text], "seals.md"));
      return dragged;
    }, PAPERS["seals.md"]);
    await page.getByLabel("Topic").dispatchEvent("drop", { dataTransfer });
    await page
      .getByLabel("Add or drop files")
      .setInputFiles({ name: "wrong.md", mimeType: "", buffer: Buffer.from("?") });
    await click(page, "Remove wrong.md");
    await page.getByLabel("Add or drop files").setInputFiles("test/fixtures/documents/dues.doc");
    await audit(page, "no-model");
    await page.getByRole("radio", { name: "Build" }).check();
    await see(page, "Your key may not start builds");
    await page.getByRole("radio", { name: "Research" }).check();
    await click(page, "Start research");
    await see(page, "Seals kept at least 30 metres");

    const download = page.waitForEvent("download");
    await click(page, "Markdown");
    const report = readFileSync(await (await download).path(), "utf8");
    expect(report).toContain("Seals kept at least 30 metres");
    expect(report).toContain("3 found, 3 read");
    await click(page, "Progress", "link");
    await page.getByRole("img", { name: /Publisher: done/ }).waitFor();

    await page.goto(`${server.url}/runs/unknown`);
    await see(page, "There is no such run");
    await click(page, "Switch between light and dark");
    await page.reload();
    await click(page, "Sign out");
    await page.getByLabel("API key").waitFor();
    expect(await page.evaluate("getComputedStyle(document.documentElement).colorScheme")).toBe("dark");
  });

  it("shows the page of a cited PDF, small beside the text and then at full size", async () => {
    const pdf = makePdf([[["A cover."]], [["The harbour dues were 4,750 euros in March."]]]);
    const { server } = await serve(undefined, { "dues.pdf": pdf });
    const id = (await server.call("POST", "/runs", { topic: "What were the harbour dues?" })).body.run_id;
    await server.until(id, "complete");
    const page = await openPage(`${server.url}/runs/${id}`);
    await page
      .getByRole("button", { name: /^Evidence from/ })
      .first()
      .click();
    const picture = page.getByRole("img", { name: /page 2, with the cited words marked/ });
    await expect.poll(() => picture.evaluate((image: HTMLImageElement) => image.naturalWidth)).toBe(1224);
    await audit(page, "cited-page");
    await picture.click();
    await page.getByRole("dialog").getByRole("img").waitFor();
    await page.keyboard.press("Escape");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    expect(await page.getByRole("region", { name: "Evidence" }).isVisible()).toBe(true);
  });
});
