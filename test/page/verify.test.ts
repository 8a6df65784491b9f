import { expect, it } from "vitest";
import { runCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { describeWith } from "../support/programs.ts";
import { audit, click, openPage, see } from "./browser.ts";
import { serve } from "./tides.ts";

const FILES = {
  "r.md": `# The array

The array sent 60 GWh in 2023 [1]. It lies off Caithness [1]. Seals like it [2].

| Part | Cost |
|---|---|
| Cable | $9 million [1] |

[1] a.md

[2] gone.md`,
  "a.md": "# MeyGen\n\nThe array sent 50 GWh in 2023. It lies off Caithness.",
};

describeWith(["chromium"], "a checked report in the page", () => {
  it("marks the failing sentences, and shows each beside its source", async () => {
    const { server, env } = await serve();
    const { id } = (await runCli(["verify", "r.md", "--json"], env, { cwd: tempFolder(FILES) })).json();
    const page = await openPage(server.url);
    await page.getByRole("link", { name: /r\.md/ }).click();
    await see(page, "Claims: 1 supported, 2 unsupported, 1 unchecked.");
    expect(page.url()).toContain(id);
    expect(await page.locator(".claim.failed").allInnerTexts()).toEqual([
      expect.stringContaining("The source gives 50 GWh, not 60 GWh"),
      expect.stringContaining("does not give the figure $9 million"),
    ]);
    await audit(page, "check");

    await click(page, "The array sent 60 GWh in 2023.");
    const evidence = page.getByRole("region", { name: "Evidence" });
    expect(await evidence.innerText()).toContain("The array sent 50 GWh in 2023.");
    await audit(page, "check-evidence");
    await click(page, "Why it is not supported");
    await evidence.getByText("dead link").waitFor();
  });
});
