import { jsonrepair } from "jsonrepair";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { z } from "zod";

/** `version` is absent where a file names a package without pinning it. */
export interface Package {
  name: string;
  version?: string;
  dev?: boolean;
  /** It comes from a git repository or a file, and so may be nobody's business but its owner's. */
  isUnpublished?: boolean;
}

export interface DependencyFormat {
  file: RegExp;
  /** As OSV spells it. */
  ecosystem: string;
  /** A manifest counts only where no lock file of its ecosystem covers it. */
  isManifest?: boolean;
  read(text: string): Package[] | Promise<Package[]>;
}

const Ranges = z.record(z.string(), z.string()).default({});
const Named = z.object({ name: z.string(), version: z.string().optional(), source: z.unknown().optional() });
const NpmEntry = z.object({
  name: z.string().optional(),
  version: z.string().optional(),
  dev: z.boolean().optional(),
  resolved: z.unknown().optional(),
  dependencies: z.unknown().optional(),
});
const NpmEntries = z.record(z.string(), NpmEntry).default({});
const YarnEntry = z.object({ version: z.string(), resolution: z.string(), resolved: z.string() }).partial();

const isRelease = ({ version }: Package) => /^v?\d/.test(version ?? "");
const pairs = (text: string, pattern: RegExp): Package[] =>
  [...text.matchAll(pattern)].map(([, name = "", version]) => ({ name, version }));

function readNpmLock(text: string): Package[] {
  const lock = JSON.parse(text);
  if (!lock.packages) return readNpmTree(lock.dependencies);
  return Object.entries(NpmEntries.parse(lock.packages))
    .filter(([path]) => path.includes("node_modules/"))
    .map(([path, { name, version, dev, resolved }]) => ({
      name: name ?? path.split("node_modules/").at(-1) ?? "",
      version,
      dev,
      isUnpublished: /^(git|file)\b/.test(String(resolved)),
    }))
    .filter(isRelease);
}

/** The first version of npm's lock file nests its packages. */
function readNpmTree(tree: unknown): Package[] {
  return Object.entries(NpmEntries.parse(tree))
    .flatMap(([name, { version, dev, dependencies }]) => [{ name, version, dev }, ...readNpmTree(dependencies)])
    .filter(isRelease);
}

function readPackageJson(text: string): Package[] {
  const manifest = z.object({ dependencies: Ranges, devDependencies: Ranges }).parse(JSON.parse(text));
  return Object.entries({ ...manifest.devDependencies, ...manifest.dependencies })
    .filter(([, range]) => !/^(file|link|workspace):/.test(range))
    .map(([name, range]) => ({
      name,
      version: /^\d+\.\d+\.\d+(-[\w.]+)?$/.exec(range)?.[0],
      dev: !Object.hasOwn(manifest.dependencies, name),
    }));
}

function readPnpmLock(text: string): Package[] {
  const keys = Object.keys(parseYaml(text, { uniqueKeys: false })?.packages ?? {});
  return pairs(keys.join("\n"), /^\/?((?:@[^/\n]+\/)?[^@/\n]+)[@/](\d[^(_\n]*)/gm);
}

async function readYarnLock(text: string): Promise<Package[]> {
  const { parseSyml } = await import("@yarnpkg/parsers");
  return Object.entries(z.record(z.string(), YarnEntry).parse(parseSyml(text)))
    .filter(([request, { version }]) => request !== "__metadata" && version !== "0.0.0-use.local")
    .map(([request, { version, resolution, resolved }]) => ({
      // An alias is requested as `alias@npm:name@range`.
      name: (resolution ?? request.replace(/^.+@npm:(?=.+@)/, "")).replace(/(?<=.)@.*/, ""),
      version,
      isUnpublished: /^git\b|#commit=/.test(resolved ?? resolution ?? ""),
    }));
}

/** Bun writes JSON with trailing commas. */
function readBunLock(text: string): Package[] {
  const entries = Object.values<string[]>(JSON.parse(jsonrepair(text)).packages);
  return pairs(entries.map(([id]) => id).join("\n"), /^(@?[^@\n]+)@(\d.*)/gm);
}

function readTomlLock(text: string): Package[] {
  const packages = z.array(Named).default([]).parse(parseToml(text).package);
  const hasSource = (pattern: RegExp, { source }: z.infer<typeof Named>) => pattern.test(JSON.stringify(source ?? ""));
  return packages
    .filter((each) => !hasSource(/"(editable|virtual|directory)"/, each))
    .map((each) => ({ ...each, isUnpublished: hasSource(/"(git|path|file)["+]/, each) }));
}

function readRequirements(text: string): Package[] {
  return pairs(text, /^([A-Za-z0-9][\w.-]*)(?:\[[^\]\n]*\])? *(?:===? *(\d[\w.!+]*)(?![\w.*]))?/gm);
}

function readPyproject(text: string): Package[] {
  const Project = z.object({ project: z.object({ dependencies: z.array(z.string()).optional() }).optional() });
  return readRequirements(Project.parse(parseToml(text)).project?.dependencies?.join("\n") ?? "");
}

function readComposerLock(text: string): Package[] {
  const list = z.array(Named).default([]);
  const lock = z.object({ packages: list, "packages-dev": list }).parse(JSON.parse(text));
  return [...lock.packages, ...lock["packages-dev"].map((each) => ({ ...each, dev: true }))].filter(isRelease);
}

export const FORMATS: DependencyFormat[] = [
  { file: /^(package-lock|npm-shrinkwrap)\.json$/, ecosystem: "npm", read: readNpmLock },
  { file: /^pnpm-lock\.yaml$/, ecosystem: "npm", read: readPnpmLock },
  { file: /^yarn\.lock$/, ecosystem: "npm", read: readYarnLock },
  { file: /^bun\.lock$/, ecosystem: "npm", read: readBunLock },
  { file: /^package\.json$/, ecosystem: "npm", isManifest: true, read: readPackageJson },
  { file: /^(poetry|uv|pdm)\.lock$/, ecosystem: "PyPI", read: readTomlLock },
  { file: /^requirements[\w.-]*\.txt$/, ecosystem: "PyPI", isManifest: true, read: readRequirements },
  { file: /^pyproject\.toml$/, ecosystem: "PyPI", isManifest: true, read: readPyproject },
  // A crate with no source is the repository's own.
  { file: /^Cargo\.lock$/, ecosystem: "crates.io", read: (text) => readTomlLock(text).filter((it) => "source" in it) },
  {
    file: /^go\.mod$/,
    ecosystem: "Go",
    read: (text) => pairs(text, /^(?:require |\t)([\w./~-]+) v(\d\S*)(?! =>)(?=\s|$)/gm),
  },
  { file: /^Gemfile\.lock$/, ecosystem: "RubyGems", read: (text) => pairs(text, /^ {4}([\w.-]+) \((\d[\w.]*)/gm) },
  { file: /^composer\.lock$/, ecosystem: "Packagist", read: readComposerLock },
];

/** Files that declare dependencies in a form that is not read. */
export const UNREAD_FORMATS = /^(pom\.xml|build\.gradle(\.kts)?|Pipfile\.lock|mix\.lock|pubspec\.lock|.+\.csproj)$/;
