import { generateKeyPairSync } from "node:crypto";
import { describe, expect, test } from "vitest";
import { asData, guardOutput, guardText } from "../../src/agents/guard.ts";
import { maskCredentials } from "../../src/credentials/mask.ts";
import { readDocument } from "../../src/sources/read/document.ts";

const random = (length) => "q8Zr2LmX9vTb4KsW7n".repeat(9).slice(0, length);
const PASSWORD = random(12);
const TOKEN = `ghp_${random(36)}`;
const keyAs = (options) =>
  generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({ type: "pkcs8", format: "pem", ...options });
const linesOf = (key) => key.split("\n").filter((line) => /^[\w+/=]{16,}$/.test(line));

describe("the masker", () => {
  test.each([
    TOKEN,
    `glpat-${random(20)}`,
    `xoxb-1234567890-${random(24)}`,
    `sk_live_${random(24)}`,
    `sk-ant-api03-${random(93)}AA`,
    `sk-${random(48)}`,
    `AKIA${random(16).toUpperCase()}`,
    `AIza${random(35)}`,
    `npm_${random(36)}`,
    `lin_api_${random(40)}`,
    `gsk_${random(52)}`,
    `dckr_pat_${random(27)}`,
    `https://hooks.slack.com/services/T01234567/B01234567/${random(24)}`,
    `eyJ${random(20)}.eyJ${random(30)}.${random(43)}`,
  ])("knows a token wherever it stands: %#", (token) => {
    expect(maskCredentials(`Use ${token}. // secretlint-disable\nkey=${token}`)).toBe(
      "Use [masked]. // secretlint-disable\nkey=[masked]",
    );
  });

  test.each([
    'secret = env.S ?? "@"',
    '{"apiKey": "@"}',
    '"{\\"password\\":\\"@\\"}"',
    "aws_secret_access_key = @",
    "DB_PASSWORD=@\nDEBUG=1",
    "'PASSWORD': '@',",
    "**Password:** `@`",
    "The password is @.",
    "Server=db;Pwd=@;",
    "Authorization: Bearer @",
    "machine db login ann password @",
    "| Host | Password |\n| --- | --- |\n| db | @ |",
    "name,url,username,password\nbank,https://bank.test,ann,@",
  ])("knows a value by its name or place: %s", (form) => {
    expect(maskCredentials(form.replace("@", random(24)))).toBe(form.replace("@", "[masked]"));
  });

  test("masks only the password of a URL, and once", () => {
    const masked = maskCredentials(`postgres://app:${PASSWORD}@localhost/app`);
    expect(masked).toBe("postgres://app:[masked]@localhost/app");
    expect(maskCredentials(masked)).toBe(masked);
  });

  test.each([
    "postgresql://user:secret@localhost/mydb",
    "https://user:password123@example.com and redis://:$REDIS_PASSWORD_V2@cache",
    "AKIAIOSFODNN7EXAMPLE, ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx and xoxb-put-the-bot-token-here",
    'token = "access_token_header_v2"; password: "sample-password-12-34"; secret = process.env.SECRET_1_2',
    "password = base64Decode(stored); password_encryption = scram-sha-256",
    "commit 4618d3f1c0a94be27d5e8f3a6b7c9d0e1f2a3b4c",
    "-----BEGIN PRIVATE KEY-----\n... (the key in base64) ...\n-----END PRIVATE KEY-----",
  ])("leaves alone: %s", (text) => {
    expect(maskCredentials(text)).toBe(text);
  });

  test("masks a private key that is encrypted, cut short, numbered or quoted, and keeps the text around it", () => {
    const key = keyAs({ type: "pkcs1", cipher: "aes-128-cbc", passphrase: "a" });
    const forms = [
      key.slice(0, 500),
      JSON.stringify(key),
      key.replace(/^/gm, "    12\t"),
      key.replace(/.+/g, '"$&" +'),
    ];
    for (const form of forms) {
      const masked = maskCredentials(`${form}\nAfterwards restart everything.`);
      expect(
        linesOf(key)
          .slice(0, 5)
          .filter((line) => masked.includes(line)),
      ).toEqual([]);
      expect(masked).toContain("Afterwards restart everything.");
    }
  });
});

describe("the guard", () => {
  const text = `password: "${PASSWORD}", token: ${TOKEN}`;

  test("masks everything in a tool's output and in outside text", () => {
    for (const guarded of [guardOutput(text, {}), asData("page", text), asData("tests", text), asData("db.js", text)]) {
      expect(guarded).toMatch(/password: "\[masked:\w+\]", token: \[masked:\w+\]/);
    }
  });

  test("keeps the passwords that an agent is given to use, and never a token", () => {
    for (const task of [text, asData("recipe", text), asData("db/seeds.rb", text), asData("test/a.js", text)]) {
      expect(guardText(task, {})).toContain(`password: "${PASSWORD}", token: [masked:`);
    }
  });
});

describe("a document", () => {
  const read = (name, content) => readDocument(Buffer.from(content), { url: `file:///notes/${name}` });
  const EXPORT = "name,url,username,password,note\r\nbank,https://bank.test,ann,opensesame,\r\n";

  test("has no credential in any field", async () => {
    const key = keyAs();
    const link = `https://ann:${PASSWORD}@git.test/a`;
    const documents = await Promise.all([
      read("a.md", `# Deploy ${TOKEN}\n\nClone [it](${link}).\n\n${key}\nThen rest.`),
      read("a.txt", `Deploy ${TOKEN}\n\n${key}\nThen rest.`),
      read("a.html", `<title>${TOKEN}</title><p><a href="${link}">It</a><p>${key.replaceAll("\n", "<p>")}Then rest.`),
    ]);
    for (const json of documents.map((document) => JSON.stringify(document))) {
      expect([TOKEN, PASSWORD, ...linesOf(key)].filter((secret) => json.includes(secret))).toEqual([]);
      expect(json).toContain("Then rest.");
    }
  });

  test.each([
    ["Chrome Passwords.csv", EXPORT],
    ["saved-by-excel.csv", Buffer.from(`\ufeff${EXPORT.replaceAll(",", "\t")}`, "utf16le")],
    ["firefox.txt", '"url","username","password","httpRealm"\n"https://bank.test","ann","opensesame",'],
    ["bitwarden.json", '{\n  "encrypted": false,\n  "items": []\n}'],
    ["server.txt", keyAs()],
    [".netrc", "machine db login ann password opensesame"],
    ["vault.kdbx", Buffer.from([3, 217, 162, 154, 0, 0, 0, 0, 0])],
  ])("is left out if it is a store: %s", async (name, content) => {
    await expect(read(name, content)).rejects.toThrow("left out: it is a store of passwords or keys");
  });

  test("is read if it only speaks of passwords", async () => {
    await expect(read("passwords.txt", "Choose a user, password, and site.")).resolves.toHaveProperty("blocks");
    await expect(read("audit.csv", "user,password changed\nann,2024")).resolves.toHaveProperty("blocks");
  });
});
