import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, sep } from "node:path";
import which from "which";
import type { Settings } from "../../settings.ts";

/** What a sandbox needs in order to run the same programs as the user's shell. */
export interface Toolchain {
  read: string[];
  env: Record<string, string>;
}

const PYTHON_VERSIONS = [9, 10, 11, 12, 13, 14, 15].map((minor) => `python3.${minor}`);
/** Programs that start others: a recipe that names the key needs the rest too. */
const FAMILIES = [
  ["node", "npm", "npx", "pnpm", "yarn", "corepack", "bun", "deno"],
  ["python", "python3", "pip", "pytest", "uv", "poetry", ...PYTHON_VERSIONS],
  ["ruby", "bundle", "gem", "rails", "rake", "node"],
  ["cargo", "rustc", "rustup"],
  ["java", "mvn", "mvnw", "gradle", "gradlew"],
  ["go", "gofmt", "golangci-lint"],
];
/** These can start anything. */
const LAUNCHERS = ["make", "just", "sh", "bash"];

/** A version manager's shims need its whole folder, and a variable that finds it now that HOME is elsewhere. */
const MANAGERS: Record<string, string> = {
  ".pyenv": "PYENV_ROOT",
  ".rbenv": "RBENV_ROOT",
  ".nodenv": "NODENV_ROOT",
  ".goenv": "GOENV_ROOT",
  ".asdf": "ASDF_DATA_DIR",
  ".volta": "VOLTA_HOME",
  mise: "MISE_DATA_DIR",
};
const VERSION_VARIABLES = ["PYENV_VERSION", "RBENV_VERSION", "NODENV_VERSION", "RUSTUP_TOOLCHAIN", "JAVA_HOME"];

/** Finds the programs that `commands` name on the user's PATH. Only the PATH can add a folder, never a repository. */
export function findToolchain(commands: string[], settings: Settings): Toolchain {
  const words = new Set(commands.flatMap((command) => command.split(/[^\w.+-]+/)).filter(Boolean));
  const anything = LAUNCHERS.some((name) => words.has(name));
  const families = FAMILIES.filter((family) => anything || family.some((name) => words.has(name)));
  const path = searchPath(settings);
  const toolchain: Toolchain = { read: [], env: { ...pickSettings(settings, VERSION_VARIABLES), PATH: path } };

  for (const name of new Set([...words, ...families.flat()])) {
    const program = which.sync(name, { path, nothrow: true });
    if (program) addProgram(toolchain, program, settings);
    if (program && name === "node") addNodeHeaders(toolchain, program);
    addDownloads(toolchain, name, settings);
  }
  // Parents come first, and make their children redundant.
  const read = [...new Set(toolchain.read)].sort();
  toolchain.read = read.filter((item) => !["/usr", "/bin", ...read].some((parent) => item.startsWith(parent + sep)));
  return toolchain;
}

/** The Node that runs Conductor, for its helpers inside the sandbox. */
export const ownNode = (): string[] => (process.execPath.startsWith("/usr/") ? [] : [installationOf(process.execPath)]);

/** Where npm and pip keep the settings of a whole installation, which may hold a registry's token. */
export function tokenFilesIn(installations: string[]): string[] {
  return installations.flatMap((folder) => ["etc/npmrc", "etc/pip.conf", "pip.conf"].map((name) => join(folder, name)));
}

export function pickSettings(settings: Settings, names: string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (settings[name] ? [[name, settings[name]]] : [])));
}

/** The user's PATH without the folders of any one project. */
export function searchPath(settings: Settings): string {
  return (settings.PATH ?? process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.includes("node_modules"))
    .filter((folder) => !existsSync(join(folder, "..", "pyvenv.cfg")))
    .join(delimiter);
}

function addProgram({ read, env }: Toolchain, program: string, settings: Settings): void {
  const root = dirname(dirname(program));
  const manager = MANAGERS[basename(root)];
  if (manager) {
    env[manager] = root;
    read.push(root);
    return;
  }
  const real = realpathSync(program);
  const installation = installationOf(real);
  read.push(installation);
  if (!program.startsWith(installation + sep)) read.push(linkFolder(program));
  if (basename(real) === "rustup" || existsSync(join(dirname(real), "rustup"))) {
    env.RUSTUP_HOME = settings.RUSTUP_HOME ?? join(homedir(), ".rustup");
    read.push(env.RUSTUP_HOME);
  }
}

/** A native module is compiled against these. Without them node-gyp would download some, which set-up cannot. */
function addNodeHeaders({ env }: Toolchain, node: string): void {
  const root = dirname(dirname(realpathSync(node)));
  if (existsSync(join(root, "include/node/node.h"))) env.npm_config_nodedir = root;
}

/** uv and Gradle's wrapper download from GitHub, so only the versions that they have fetched for the user can run. */
function addDownloads({ read, env }: Toolchain, name: string, settings: Settings): void {
  const home = settings.HOME ?? homedir();
  const add = (variable: string, folder: string) => {
    if (!existsSync(folder)) return;
    env[variable] = folder;
    read.push(folder);
  };
  const pythons = join(settings.XDG_DATA_HOME ?? join(home, ".local/share"), "uv/python");
  if (name === "uv") add("UV_PYTHON_INSTALL_DIR", settings.UV_PYTHON_INSTALL_DIR ?? pythons);
  if (name === "gradlew")
    add("GRADLE_VERSIONS", join(settings.GRADLE_USER_HOME ?? join(home, ".gradle"), "wrapper/dists"));
}

/** A link must stay a link, or a script cannot find the files beside its target. So its folder is shown, if plain. */
function linkFolder(program: string): string {
  const isLink = realpathSync(program) !== program;
  return isLink && basename(dirname(program)) === "bin" ? dirname(program) : program;
}

/** The folder that a program was installed as. Where that would hold the user's own files, only the program. */
function installationOf(program: string): string {
  const root = dirname(dirname(program));
  const isPersonal = `${homedir()}${sep}`.startsWith(root + sep) || [".local", ".cargo", ""].includes(basename(root));
  const hasLibraries = ["lib", "libexec", "dist"].some((name) => existsSync(join(root, name)));
  const isInstallation = hasLibraries && !isPersonal && !existsSync(join(root, ".git"));
  return isInstallation && root !== "/usr" ? root : program;
}
