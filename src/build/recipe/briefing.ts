import { asData } from "../../agents/guard.ts";
import { paragraphs, wordList } from "../../text.ts";
import { recipeRefusal } from "../../workspace/databases.ts";
import { findSubmodules } from "../../workspace/git/submodules.ts";
import { DatabaseKind, type Recipe } from "../../workspace/recipe/schema.ts";
import { pathMatcher } from "../../workspace/tests/files.ts";
import { renderBrief, section } from "../render.ts";
import type { TeamContext } from "../teams/types.ts";
import { filesInOrder } from "../tools/overview.ts";
import { hasProject } from "./proof.ts";

/** Why the set-up agent is at work. With none of these, the repository has no recipe yet. */
export interface SetUpRequest {
  recipe?: Recipe;
  /** What code or a check holds against that recipe. */
  objections?: string[];
  /** The user's own words. */
  wishes?: string;
}

const CHARACTERS = 50_000;
/** Where projects say how they are run, most telling first. The agent reads whatever else it needs. */
const WORTH_SHOWING = [
  "package.json pyproject.toml requirements*.txt go.mod Cargo.toml Gemfile pom.xml build.gradle* composer.json",
  "/README* /AGENTS.md /CLAUDE.md .env*.example .env*.sample .env*.template .flaskenv .nvmrc .*-version .tool-versions",
  "/.github/workflows/*test* /.github/workflows/*ci.* /.github/workflows/*lint* /.gitlab-ci.yml /.circleci/config.yml",
  "Makefile justfile Procfile tox.ini .pre-commit-config.yaml /compose.y*ml /docker-compose.y*ml config/database.yml",
  "/.github/workflows/ /CONTRIBUTING* /development.md /.github/copilot-instructions.md",
].map((patterns) => pathMatcher(wordList(patterns)));

const isSample = pathMatcher(wordList("fixtures/ testdata/ examples/ vendor/"));

const ON_A_CHANGE = /\b((?<!git )push|pull_request|workflow_call)\b/;
const JUDGES =
  /\b((py|vi|unit|nex)?tests?|\w*lint|(type)?check|verify|tox|nox|rspec|clippy|pre-commit|mvnw?|gradlew?)\b/;
const SHIPS = /release|publish|deploy|codeql/i;

/** Most workflows label issues, publish or deploy, and say nothing of how a change is judged. */
export function isIdleWorkflow(path: string, text = ""): boolean {
  if (!path.startsWith(".github/workflows/")) return false;
  const steps = text.replace(/#.*|^[ -]*(name|if):.*/gm, "");
  return SHIPS.test(path) || !ON_A_CHANGE.test(steps) || !JUDGES.test(steps);
}

const PROGRAMS = `for name in node npm corepack pnpm yarn bun python3 uv poetry ruby bundle cargo rustfmt cargo-clippy golangci-lint javac gradle php make gcc; do
  command -v $name >/dev/null && case $name in pnpm|yarn|gradle) echo $name;; *) echo "$name: $($name --version 2>&1 | grep -v '^Picked up' | head -n 1)";; esac
done; go version 2>/dev/null; command -v mvn
for minor in 9 10 11 12 13 14 15; do python3.$minor --version 2>/dev/null; done
[ -z "$UV_PYTHON_INSTALL_DIR" ] || echo "With uv:" $(ls "$UV_PYTHON_INSTALL_DIR")
[ -z "$GRADLE_VERSIONS" ] || (cd "$GRADLE_VERSIONS"; ls -d */*/*/bin/gradle | sed 's|^|$GRADLE_VERSIONS/|')
[ -z "$PYENV_ROOT" ] || echo "With PYENV_VERSION:" $(ls "$PYENV_ROOT/versions")`;

export async function firstMessage(
  context: TeamContext,
  { recipe, objections = [], wishes }: SetUpRequest,
): Promise<string> {
  const { workspace, documents, input } = context;
  const paths = (await workspace.listAt(workspace.tree)).filter(
    (path) => path.split("/").length <= 3 && !isSample(path),
  );
  const byDepth = paths.toSorted((one, other) => one.split("/").length - other.split("/").length);
  const worth = WORTH_SHOWING.flatMap((isWorth) => byDepth.filter(isWorth));
  const texts = await workspace.readAllAt(workspace.tree, worth);
  const shown = worth.filter((path) => !isIdleWorkflow(path, texts.get(path)));
  const submodules = (await findSubmodules(input.repo, workspace.tree)).map(
    ({ path, objectFolders }) =>
      `${path}: ${objectFolders.length > 0 ? "checked out" : "empty, since the user's checkout lacks it"}`,
  );
  const databases = DatabaseKind.options.filter((kind) => !recipeRefusal({ databases: [kind] }));
  const programs = await workspace.execWithoutRecipe(PROGRAMS);
  const needsBrief = recipe || !(await hasProject(workspace));
  return paragraphs(
    recipe ? "Mend this repository's recipe. Keep what works." : "Work out this repository's recipe.",
    needsBrief && documents.brief && section("What is being built", renderBrief(documents.brief)),
    documents.feature &&
      "The files include that change. The app must also start and be seeded without it, so let the seed skip what does not exist.",
    recipe && section("The recipe so far", asData("recipe", JSON.stringify(recipe))),
    section("What stands against it", paragraphs(...objections.map((objection) => asData("objection", objection)))),
    section("The user says", wishes),
    section("Programs on this machine", asData("programs", `${programs.output}Databases: ${databases.join(", ")}`)),
    section("Submodules", submodules),
    section("The repository", await filesInOrder(context, shown, CHARACTERS)),
  );
}
