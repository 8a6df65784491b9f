import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import type { Settings } from "../../settings.ts";
import { hostAndPort } from "../../sources/web/urls.ts";
import { wordList } from "../../text.ts";
import { pickSettings } from "./toolchain.ts";

/** What set-up may reach, and the variables and certificate files that send the tools there. */
interface Registries {
  /** As `host:port`. */
  hosts: string[];
  env: Record<string, string>;
  read: string[];
}

const PUBLIC_REGISTRIES = wordList(`
  registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com pypi.org files.pythonhosted.org proxy.golang.org
  sum.golang.org index.crates.io static.crates.io rubygems.org index.rubygems.org repo.maven.apache.org
  repo1.maven.org plugins.gradle.org plugins-artifacts.gradle.org api.nuget.org repo.hex.pm`);
const CERTIFICATE_VARIABLES = wordList(`
  SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS PIP_CERT REQUESTS_CA_BUNDLE CURL_CA_BUNDLE CARGO_HTTP_CAINFO`);
const INDEX_VARIABLES = wordList(`
  NPM_CONFIG_REGISTRY YARN_NPM_REGISTRY_SERVER COREPACK_NPM_REGISTRY GOPROXY PIP_INDEX_URL PIP_EXTRA_INDEX_URL
  UV_INDEX_URL UV_DEFAULT_INDEX`);
const COREPACK_SETTING = /^COREPACK_(INTEGRITY_KEYS|DEFAULT_TO_LATEST|ENABLE_\w+)$/;
const URLS = /https?:\/\/[^\s,|"']+/g;

/** Reads the environment and the user's own configuration. No file of the repository is consulted. */
export async function findRegistries(settings: Settings): Promise<Registries> {
  const configured = { ...(await configuredIndexes(settings)), ...pickSettings(settings, INDEX_VARIABLES) };
  // Under npx, npm fills this variable from the .npmrc of the current folder, which may be the repository.
  if (settings.npm_config_registry && !settings.npm_execpath) {
    configured.NPM_CONFIG_REGISTRY = settings.npm_config_registry;
  }
  const indexes = Object.entries(configured).map(([name, value]) => [name, value.replace(URLS, withoutCredentials)]);
  const urls = [
    ...indexes.flatMap(([, value]) => value?.match(URLS) ?? []),
    ...(settings.CONDUCTOR_REGISTRIES?.match(URLS) ?? []),
    ...PUBLIC_REGISTRIES.map((host) => `https://${host}`),
  ];
  // An empty value means something to Corepack.
  const corepack = Object.entries({ ...process.env, ...settings }).filter(([name]) => COREPACK_SETTING.test(name));
  const certificates = pickSettings(settings, CERTIFICATE_VARIABLES);
  return {
    hosts: urls.filter((url) => URL.canParse(url)).map((url) => hostAndPort(new URL(url))),
    env: { ...Object.fromEntries([...corepack, ...indexes]), ...certificates },
    read: Object.values(certificates).filter((path) => isAbsolute(path) && !path.startsWith("/etc/ssl/certs")),
  };
}

const withoutCredentials = (url: string): string => url.replace(/\/\/[^/]*@/, "//");

async function configuredIndexes(settings: Settings): Promise<Record<string, string>> {
  const home = settings.HOME ?? homedir();
  const folders = [settings.XDG_CONFIG_HOME ?? join(home, ".config"), join(home, "Library/Application Support")];
  const inConfig = (name: string) => folders.map((folder) => join(folder, name));
  const [npm, pip, go, bundler] = await Promise.all([
    readPairs([join(home, ".npmrc")]),
    readPairs(["/etc/pip.conf", join(home, ".pip/pip.conf"), ...inConfig("pip/pip.conf")]),
    readPairs(inConfig("go/env")),
    readPairs([join(home, ".bundle/config")], ": "),
  ]);
  const scopes = [...npm].filter(([name]) => /^@[\w.-]+:registry$/.test(name));
  const found = [
    ["NPM_CONFIG_REGISTRY", npm.get("registry")],
    ...scopes.map(([name, url]) => [`npm_config_${name}`, url]),
    ["PIP_INDEX_URL", pip.get("index-url")],
    ["PIP_EXTRA_INDEX_URL", pip.get("extra-index-url")],
    ["PIP_TRUSTED_HOST", pip.get("trusted-host")],
    ["GOPROXY", go.get("GOPROXY")],
    ...[...bundler].filter(([name]) => name.startsWith("BUNDLE_MIRROR__")),
  ];
  return Object.fromEntries(found.filter(([, value]) => value));
}

/** The `name=value` lines of these files. A later file wins. */
async function readPairs(files: string[], separator = "="): Promise<Map<string, string>> {
  const texts = await Promise.all(files.map((file) => readFile(file, "utf8").catch(() => "")));
  const lines = texts.flatMap((text) => text.split("\n")).filter((line) => line.includes(separator));
  return new Map(
    lines.map((line) => {
      const [name = "", ...value] = line.split(separator);
      return [name.trim(), value.join(separator).trim().replaceAll('"', "")];
    }),
  );
}
