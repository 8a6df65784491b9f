# The model's side of `conductor demo`. A model wrote these replies in advance, with two mistakes left in for the
# gates to catch. Nothing here is a result: tests, checks and verdicts come from running the code.
#
# Each agent has a list of scenes. It plays the first whose `when` pattern is in its task, or that has none. A scene
# has one list of tool calls for each turn; `finish: X` alone is short for a single turn that only finishes. An item of
# a list with the value EACH_MATCH is repeated for each text that `when` captured. `team/*` serves the rest of a team.

conductor/orchestrator:
  - when: "design, version"
    finish: { team: engineering, reason: The brief is approved and the design is chosen., instruction: "" }
  - finish: { team: design, reason: "Search changes what people see, so it needs a design first.", instruction: "" }

ideation/orchestrator:
  - finish:
      reason: Search is new to the app, and its look is a real choice.
      discovery:
        facts: src/page.js renders every dish on one page. A dish has a name and ingredients. There is no client script.
        interviewer: true
        sceptic: true
ideation/interviewer:
  - finish:
      questions:
        - question: Should a search look at ingredients as well as names?
          recommended: Yes. People often start from what is in the cupboard.
ideation/sceptic:
  - finish:
      concerns: [A search with no match would look like an empty box. Say that nothing matched.]
ideation/brief-writer:
  - finish:
      title: Search the dishes
      problem: A cook has to read the whole list to find a dish that uses what they have.
      scenarios:
        [
          A cook with spare carrots finds the soup and the cake.,
          A cook searches for squid and is told that nothing matches.,
        ]
      nonGoals: [Ranking, Spelling correction]
      criteria:
        - { id: AC1, text: "A search lists only the dishes whose name or ingredients hold the words, in any case." }
        - { id: AC2, text: 'A search with no match says "No dish matches", and repeats the words.' }
      assumptions: ["The search is in the address, as ?q=, so that it can be bookmarked."]
      hasInterface: true
      size: medium
      openQuestions: []

design/scout:
  - finish: { look: "One narrow column on cream, with a white card for each dish and system type.", starter: "" }
design/orchestrator:
  - finish:
      directions:
        - { name: Search first, idea: A labelled field and a button stand above the list. }
        - { name: Folded away, idea: The field stays behind a disclosure until it is needed. }
        - { name: Ingredient links, idea: "Common ingredients are links, so that nothing has to be typed." }
      recommended: 1
      why: It is visible at once, and finds any word.
      helpers: [copywriter, visual-reviewer, brief-reviewer]
design/designer-one:
  - finish:
      html: &chosen |
        <!doctype html><html lang="en"><head><meta name="viewport" content="width=device-width"><title>Recipe box</title>
        <style>body{max-width:36rem;margin:0 auto;padding:1rem;font:1rem/1.5 system-ui;color:#2b2118;background:#fbf6ee}
        ul{padding:0;list-style:none}li{margin:.75rem 0;padding:.75rem 1rem;border-radius:.5rem;background:#fff}
        input,button{padding:.5rem .75rem;font:inherit}</style></head><body><main><h1>Recipe box</h1>
        <form role="search"><label>Dish or ingredient <input name="q" value="carrot"></label> <button>Search</button></form>
        <ul><li><b>Lentil soup</b><br>red lentils, carrot, cumin</li><li><b>Carrot cake</b><br>flour, carrot, walnuts</li></ul>
        </main></body></html>
design/designer-two:
  - finish:
      html: |
        <!doctype html><html lang="en"><head><meta name="viewport" content="width=device-width"><title>Recipe box</title>
        <style>body{max-width:36rem;margin:0 auto;padding:1rem;font:1rem/1.5 system-ui;color:#2b2118;background:#fbf6ee}
        ul{padding:0;list-style:none}li{margin:.75rem 0;padding:.75rem 1rem;border-radius:.5rem;background:#fff}
        </style></head><body><main><h1>Recipe box</h1>
        <details><summary>Find a dish</summary><label>Dish or ingredient <input name="q"></label></details>
        <ul><li><b>Lentil soup</b><br>red lentils, carrot, cumin</li><li><b>Tomato tart</b><br>pastry, tomato, mustard</li></ul>
        </main></body></html>
design/designer-three:
  - finish:
      html: |
        <!doctype html><html lang="en"><head><meta name="viewport" content="width=device-width"><title>Recipe box</title>
        <style>body{max-width:36rem;margin:0 auto;padding:1rem;font:1rem/1.5 system-ui;color:#2b2118;background:#fbf6ee}
        ul{padding:0;list-style:none}li{margin:.75rem 0;padding:.75rem 1rem;border-radius:.5rem;background:#fff}
        a{display:inline-block;padding:.4rem 1rem;border-radius:2rem;color:#fff;background:#7a3e12}</style></head>
        <body><main><h1>Recipe box</h1><nav aria-label="Ingredients"><a href="#">carrot</a> <a href="#">tomato</a></nav>
        <ul><li><b>Lentil soup</b><br>red lentils, carrot, cumin</li><li><b>Carrot cake</b><br>flour, carrot, walnuts</li></ul>
        </main></body></html>
design/copywriter:
  - finish: { copy: "- Label: Dish or ingredient\n- Button: Search\n- No match: No dish matches “squid”." }
design/builder:
  - finish:
      html: *chosen
      summary: A search form under the heading keeps the words. With no match, one line says so in place of the list.
design/*:
  - finish: { problems: [] }

engineering/orchestrator:
  # The orchestrator sizes the job first and hands it over last. One reply holds the fields of both.
  - when: "Already built and committed"
    finish:
      <<: &feature
        summary: The page has a search form. It filters dishes by name and ingredients, in any case, and says when nothing matches.
        surface: web
        routes: ["/"]
        howToTry: Open / and search for CARROT, which lists two dishes. Search for squid, which matches none.
        decisions: ["The server filters, so the page still needs no script."]
      path: light
      reason: The fix is one call to the existing escape function.
      briefing: Escape the search words wherever the page repeats them.
      commitSubject: Escape the search words
  - finish:
      <<: *feature
      path: full
      reason: It takes input from visitors, so it gets every review.
      briefing: Read ?q= in the server, filter in a module of its own, and show the form.
      commitSubject: Search the dishes
engineering/set-up:
  - finish:
      recipe:
        test: { command: npm test, format: node }
        start: { command: npm start }
        noSignIn: The app has no accounts.
        sample: { path: /, text: Lentil soup }
engineering/architect:
  - finish:
      plan: "`search(dishes, query)` in src/search.js filters. `renderPage(dishes, query)` shows the form and the empty state."
engineering/test-author:
  - when: "finding with id ([\\w-]+)"
    turns:
      - - Write:
            file_path: test/escaping.test.js
            content: |
              import assert from "node:assert/strict";
              import { test } from "node:test";
              import { renderPage } from "../src/page.js";

              test("search words are never markup", () => {
                assert.doesNotMatch(renderPage([], '"><img src=x>'), /<img/);
              });
        - finish:
            report: The test repeats the finding's input.
            regressions: [{ finding: EACH_MATCH, test: search words are never markup }]
  - turns:
      - - Write:
            file_path: test/search.test.js
            content: |
              import assert from "node:assert/strict";
              import { test } from "node:test";
              import { DISHES } from "../src/dishes.js";
              import { renderPage } from "../src/page.js";
              import { search } from "../src/search.js";

              const found = (query) => search(DISHES, query).map(({ name }) => name);

              test("a search looks at names and ingredients", () => {
                assert.deepEqual(found("tart"), ["Tomato tart"]);
                assert.deepEqual(found("cumin"), ["Lentil soup"]);
              });

              test("a search ignores case", () => {
                assert.deepEqual(found("CARROT"), ["Lentil soup", "Carrot cake"]);
              });

              test("a search with no match says so", () => {
                assert.match(renderPage([], "squid"), /No dish matches “squid”/);
              });
        - finish: { report: The tests cover AC1 and AC2. }
engineering/engineer:
  - when: "finding with id"
    turns:
      - - Edit: { file_path: src/page.js, old_string: "“${query}”", new_string: "“${escapeHtml(query)}”" }
        - finish: { report: The empty state now escapes the words too. }
  - turns:
      # The first mistake: this search minds case, and the engineer calls it done.
      - - Write:
            file_path: src/search.js
            content: |
              export function search(dishes, query) {
                return dishes.filter(({ name, ingredients }) => `${name} ${ingredients}`.includes(query));
              }
        - Edit:
            file_path: src/page.js
            old_string: "export function renderPage(dishes) {\n"
            # The second mistake, which no test covers: the words go into the page unescaped.
            new_string: |
              export function renderPage(dishes, query = "") {
                const list = dishes.length > 0 ? `<ul>${dishes.map(item).join("")}</ul>` : `<p>No dish matches “${query}”.</p>`;
        - Edit:
            file_path: src/page.js
            old_string: "</h1>\n    <ul>${dishes.map(item).join(\"\")}</ul>"
            new_string: |-
              </h1>
                  <form role="search">
                    <label>Dish or ingredient <input name="q" value="${escapeHtml(query)}"></label>
                    <button>Search</button>
                  </form>
                  ${list}
        - Edit:
            file_path: src/server.js
            old_string: "\"./page.js\";\n"
            new_string: "\"./page.js\";\nimport { search } from \"./search.js\";\n"
        - Edit:
            file_path: src/server.js
            old_string: '  if (url?.pathname === "/") send(200, "text/html", renderPage(DISHES));'
            new_string: |2-
                const query = url?.searchParams.get("q")?.trim() ?? "";
                if (url?.pathname === "/") send(200, "text/html", renderPage(search(DISHES, query), query));
        - finish: { report: Search is built. }
      - - Edit:
            file_path: src/search.js
            old_string: ".includes(query)"
            new_string: ".toLowerCase().includes(query.toLowerCase())"
        - finish: { report: "Search is built, and now ignores case." }
engineering/integrator:
  - finish: { report: The server passes ?q= to the search and to the page. }
engineering/*:
  - finish: { findings: [] }

qa/orchestrator:
  - finish:
      briefings: [{ check: functional, focus: "Search in capitals, and for something that is not there." }]
      measurementsSuffice: [accessibility, viewports, load]
      summary: The checks below were run on the app.
qa/functional:
  - turns:
      - - act:
            steps:
              - { do: open, path: / }
              - { do: use, how: fill, target: { role: textbox, name: Dish or ingredient }, text: CARROT }
              - { do: use, how: click, target: { role: button, name: Search } }
              - { do: expect_page, has: Lentil soup, lacks: Tomato tart, criterion: AC1 }
              - { do: open, path: "/?q=squid" }
              - { do: expect_page, has: No dish matches “squid”, criterion: AC2 }
      - - finish: { summary: "Searched in capitals, and for a missing dish.", findings: [] }
qa/*:
  - turns:
      - - act: { steps: [{ do: open, path: "/?q=squid" }, { do: expect_page, has: Dish or ingredient }] }
      - - finish: { summary: Looked at the form and the empty state., findings: [] }

security/orchestrator:
  - finish:
      briefings: [{ check: pentest, focus: The q parameter comes back in the page. }]
      measurementsSuffice: [configuration, dependencies]
      summary: The checks below were run on the app.
security/pentest:
  - when: "“\\$\\{query\\}”"
    turns:
      - - act:
            steps: &markup
              - { do: request, method: GET, path: "/?q=%3Ca%20href%3D%2Fpay%3EPay%20here%3C%2Fa%3E" }
              - { do: expect_reply, lacks: "<a href=/pay>" }
      - - finish:
            summary: Sent markup as the search words.
            findings:
              - title: Search words are put into the page as HTML
                severity: high
                detail: The empty state repeats ?q= unescaped, so a crafted link can add its own links and forms to the page.
                steps: *markup
  - turns:
      - - act: { steps: *markup }
      - - finish: { summary: Sent markup as the search words., findings: [] }
security/*:
  - finish: { summary: Read the change., findings: [] }
