import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { databasesFor, type Project, type Proposal } from "./stacks.ts";

const Groups = z.record(z.string(), z.array(z.unknown())).catch({});
const PyProject = z.object({
  project: z.object({ dependencies: z.array(z.string()).catch([]), "optional-dependencies": Groups }).optional(),
  "build-system": z.unknown().optional(),
  "dependency-groups": Groups,
});
const TEST_GROUPS = ["test", "tests", "testing", "dev"];
const REQUIREMENTS = /^(requirements([-_/](dev|tests?|base))?|(dev|test)[-_]requirements)\.txt$/;

export async function detectPython(project: Project): Promise<Proposal | undefined> {
  const requirements = project.paths.filter((path) => REQUIREMENTS.test(path));
  const markers = ["pyproject.toml", "setup.py", "manage.py", "pytest.ini"];
  if (requirements.length === 0 && !markers.some(project.has)) return undefined;
  const manifest = parsePyProject(await project.read("pyproject.toml"));
  const listed = await Promise.all([...requirements, "setup.py"].map(project.read));
  const dependencies = [...listed, ...(manifest.project?.dependencies ?? [])].join("\n").toLowerCase();

  const extras = TEST_GROUPS.find((name) => manifest.project?.["optional-dependencies"][name]);
  const group = TEST_GROUPS.map((name) => manifest["dependency-groups"][name]).find(Boolean) ?? [];
  const isPackage = Boolean(manifest["build-system"]) || project.has("setup.py");
  // An application often has a pyproject.toml that pip cannot build, so only its dependencies are installed.
  const named = isPackage ? group : [...group, ...(manifest.project?.dependencies ?? [])];
  const django = /DJANGO_SETTINGS_MODULE['"], *['"]([\w.]+)/.exec(await project.read("manage.py"))?.[1];
  const targets = [
    ...requirements.map((path) => `-r ${path}`),
    ...(isPackage ? [extras ? `-e '.[${extras}]'` : "-e ."] : []),
    ...named.filter((name) => typeof name === "string").map((name) => `'${name.replaceAll("'", '"')}'`),
    django ? "pytest pytest-django" : "pytest",
  ];
  const start = django ? "python manage.py runserver --noreload 127.0.0.1:$PORT" : await pythonServer(project);
  const alembic = project.has("alembic.ini") ? "alembic upgrade head" : undefined;
  return {
    setup: ["test -d .venv || python3 -m venv .venv", `.venv/bin/pip install --quiet ${targets.join(" ")}`],
    test: { command: `python -m pytest${django ? " -o 'python_files=tests.py test_*.py'" : ""}`, format: "pytest" },
    start: start ? { command: start } : undefined,
    env: django ? { DJANGO_SETTINGS_MODULE: django } : {},
    databases: databasesFor(dependencies),
    migrate: django ? "python manage.py migrate" : alembic,
  };
}

function parsePyProject(text: string): z.infer<typeof PyProject> {
  try {
    return PyProject.parse(parseToml(text));
  } catch {
    return { "dependency-groups": {} };
  }
}

async function pythonServer(project: Project): Promise<string | undefined> {
  for (const path of project.paths.filter((name) => /^(\w+\/)?(app|main|server|__init__)\.py$/.test(name))) {
    const text = await project.read(path);
    const module = path.replace(/(\/__init__)?\.py$/, "").replace("/", ".");
    const variable = /^(\w+) = FastAPI\(/m.exec(text)?.[1];
    if (variable) return `python -m uvicorn ${module}:${variable} --port $PORT`;
    if (/= Flask\(/.test(text)) return `python -m flask --app ${module} run --port $PORT`;
  }
  return undefined;
}
