import { z } from "zod";

const command = z.string().trim().min(1).max(4000);
const urlPath = z.string().regex(/^\/(?![/\\])\S*$/, "must be a path such as /login");

export const TestFormat = z.enum(["node", "vitest", "jest", "pytest", "go", "rails", "rspec", "cargo", "junit", "tap"]);
export type TestFormat = z.infer<typeof TestFormat>;

export const DatabaseKind = z.enum(["postgres", "redis", "sqlite"]);
export type DatabaseKind = z.infer<typeof DatabaseKind>;

export const Account = z.object({ username: z.string().min(1), password: z.string().min(1) });
export type Account = z.infer<typeof Account>;

export const SignIn = z.object({
  path: urlPath.describe("The page that holds the sign-in form."),
  usernameField: z.string().min(1).default("email").describe("The `name` of the input for the user name."),
  passwordField: z.string().min(1).default("password").describe("The `name` of the input for the password."),
});
export type SignIn = z.infer<typeof SignIn>;

/** How to set up, test and start one repository. Commands run through `sh`, in the sandbox, at its root. */
export const Recipe = z.object({
  setup: z.array(command).default([]).describe("Install dependencies. Only these reach the package registries."),
  test: z.object({
    command: command.describe("Runs the whole suite once, with no reporter flags: Conductor adds its own."),
    format: TestFormat.describe(
      "The test runner. For any other: junit (write XML to the file $CONDUCTOR_REPORT, or see `reports`) or tap (print TAP).",
    ),
    reports: z.string().optional().describe("For junit: where the runner leaves its XML, as a .gitignore pattern."),
  }),
  start: z
    .object({
      command: command.describe("Serves HTTP on 127.0.0.1:$PORT and stays in the foreground."),
      readyPath: urlPath.default("/"),
    })
    .optional()
    .describe("Leave out for a library or a command-line program."),
  env: z
    .record(z.string().regex(/^[A-Za-z_]\w*$/), z.string())
    .default({})
    .describe("Test values, never real secrets. A value may name $PORT, $DATABASE_URL or $REDIS_URL."),
  databases: z
    .array(DatabaseKind)
    .default([])
    .describe("Empty, throwaway servers. postgres and sqlite set $DATABASE_URL; redis sets $REDIS_URL."),
  migrate: command.optional().describe("Creates the schema in each new database, before tests and before the app."),
  seed: z
    .object({
      command: command.describe("Creates the accounts and some data. Runs once the app is ready, at $APP_URL."),
      accounts: z.array(Account).max(4).default([]).describe("Two accounts that the command creates."),
      signIn: SignIn.optional(),
    })
    .optional(),
  dependencyFiles: z.array(z.string()).default([]).describe("Unusual files whose change must rerun set-up."),
  testConfigFiles: z.array(z.string()).default([]).describe("Unusual files that decide which tests run."),
});
export type Recipe = z.infer<typeof Recipe>;
