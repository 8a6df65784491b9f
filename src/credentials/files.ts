// What a file's name and opening say about the credentials in it.
import { type Credential, findCredentials, PASSWORD_COLUMN } from "./find.ts";

const STORE_NAME =
  /(?:^|[/\\])(?:[._]netrc|\.pgpass|\.git-credentials|\.htpasswd|\.pypirc|\.aws[/\\]credentials|id_(?:rsa|dsa|ecdsa|ed25519)|logins\.json|key[34]\.db|Login Data)$|\.(?:kdbx?|1pux|1pif|psafe3|keychain(?:-db)?|p12|pfx|jks|keystore|ppk)$/i;
/** Exports of Bitwarden and KeePass, and a Google service account's key. */
const STORE_OPENING = /^\s*\{\s*"encrypted":\s*(?:true|false),|<KeePassFile>|^\s*\{\s*"type":\s*"service_account",/;
const ONLY_KEYS = /^\s*(?:-----BEGIN [A-Z0-9 ]+-----(?:(?!-----).)+-----END [A-Z0-9 ]+-----\s*)+$/s;
const ACCOUNT_COLUMN = /user|login|url|site|e-?mail|account|key id|benutzer/i;
const TEST_OR_SEED =
  /(?:^|[/._-])(?:tests?|specs?|__tests__|e2e|fixtures?|testdata|conftest|seed(?:s|ers?)?)(?:[/._-]|$)/i;

/** How much of a file's start `isCredentialStore` needs. */
export const OPENING_LENGTH = 32_000;
export const LEFT_OUT = "left out: it is a store of passwords or keys";

/** For a file that will not be opened. A `.pem` can also be a public certificate, which is no document either. */
export const mayBeCredentialStore = (path: string): boolean => STORE_NAME.test(path) || /\.pem$/i.test(path);

/** A file that exists to hold passwords or keys. Masking would miss the plain ones, so none of it is used. */
export function isCredentialStore(path: string, text: string): boolean {
  const opening = text.slice(0, OPENING_LENGTH).replace(/^\ufeff/, "");
  if (STORE_NAME.test(path) || STORE_OPENING.test(opening)) return true;
  if (opening.includes("PRIVATE KEY") && ONLY_KEYS.test(opening)) return true;
  const firstLine = opening.split("\n", 1)[0] ?? "";
  // A sentence has spaces after its commas.
  if (/[,;] /.test(firstLine)) return false;
  return /\.(?:csv|tsv|txt)$|^[^.]*$/i.test(path) && isPasswordTable(firstLine.split(/[,;\t]/));
}

/** Every browser and password manager exports a table with such headings. */
export function isPasswordTable(headings: string[]): boolean {
  const names = headings.map((heading) => heading.trim());
  return names.some((name) => PASSWORD_COLUMN.test(name)) && names.some((name) => ACCOUNT_COLUMN.test(name));
}

export const holdsMadeUpPasswords = (path: string): boolean => TEST_OR_SEED.test(path);

/** Agents sign in with the made-up passwords of tests and seeds, so only an issuer's own format counts there. */
export function credentialsOfFile(path: string, text: string): Credential[] {
  return findCredentials(text).filter(({ certain }) => certain || !holdsMadeUpPasswords(path));
}
