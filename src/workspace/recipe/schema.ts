import { z } from "zod";

const command = z.string().trim().min(1).max(4000);
const urlPath = z.string().regex(/^\/(?![/\\])\S*$/, "must be a path such as /login");

const folder = z
  .string()
  .regex(/^(?!\/)(?!(.*\/)?\.\.(\/|$))[^\0]+$/, "must be a folder inside the repository")
  .default(".");
const reason = z.string().trim().min(1).max(1000);

export const TestFormat = z.enum(["node", "vitest", "jest", "pytest", "go", "rails", "rspec", "cargo", "junit", "tap"]);
export type TestFormat = z.infer<typeof TestFormat>;

export const DatabaseKind = z.enum(["postgres", "redis", "sqlite"]);
export type DatabaseKind = z.infer<typeof DatabaseKind>;

export const Account = z.object({ username: z.string().min(1), password: z.string().min(1) });
export type Account = z.infer<typeof Account>;

export const SignIn = z.object({
  path: urlPath.describe("The page that holds the sign-in form."),
  usernameField: z.string().min(1).default("email").describe("The `name`, `id` or `type` of the user name's input."),
  passwordField: z.string().min(1).default("password").describe("The same for the password."),
});
export type SignIn = z.infer<typeof SignIn>;

const Tests = z.object({
  command: command.describe("Runs the whole suite once, with no reporter flags: Conductor adds its own."),
  format: TestFormat.describe(
    "The test runner. For any other: junit (write XML to the file $CONDUCTOR_REPORT, or see `reports`) or tap (print TAP).",
  ),
  reports: z.string().optional().describe("For junit: where the runner leaves its XML, as a .gitignore pattern."),
  toAdd: reason.optional().describe("Only where there is no runner yet: what the first build must add for `command`."),
});
export type Tests = z.infer<typeof Tests>;

const Server = z.object({
  command: command.describe("Serves HTTP on 127.0.0.1:$PORT and stays in the foreground."),
  readyPath: urlPath.default("/"),
});

const RecipePart = z.object({
  name: z.string().regex(/^(?!app$)[a-z][a-z0-9_]*$/, "must be a lower-case word other than app"),
  folder: folder.describe("Where its commands run."),
  test: Tests.optional(),
  start: Server.extend({
    paths: z.array(urlPath).optional().describe("Requests to $APP_URL under these, such as /api, go to this server."),
  }).optional(),
});
export type RecipePart = z.infer<typeof RecipePart>;

const ProjectCheck = z.object({
  name: z.string().trim().min(1).max(60),
  command: command.describe("Exits with 0 only when all is well."),
  folder,
  failsBecause: reason.optional().describe("Only if it fails on the untouched repository: why."),
});
export type ProjectCheck = z.infer<typeof ProjectCheck>;

/** How to set up, test and start one repository. Commands run through `sh`, in the sandbox, at its root by default. */
export const Recipe = z
  .object({
    setup: z.array(command).default([]).describe("Install dependencies. Only these reach the package registries."),
    test: Tests.optional().describe("Leave out only when `parts` have the tests."),
    start: Server.optional().describe("The server that a browser opens. Leave out for a library or a command line."),
    parts: z
      .array(RecipePart)
      .max(12)
      .default([])
      .describe("Further suites and servers. The server of a part named api starts before `start`, at $API_URL."),
    checks: z.array(ProjectCheck).max(20).default([]).describe("The project's own lint, type and format checks."),
    env: z
      .record(z.string().regex(/^[A-Za-z_]\w*$/), z.string())
      .default({})
      .describe("Test values, never real secrets. A value may name Conductor's variables, such as $DATABASE_URL."),
    databases: z
      .array(DatabaseKind)
      .default([])
      .describe(
        "Empty, throwaway servers. postgres sets $DATABASE_URL, $PGHOST, $PGPORT, $PGUSER, $PGPASSWORD and $PGDATABASE; sqlite sets $SQLITE_PATH and $DATABASE_URL (sqlite:///$SQLITE_PATH); redis sets $REDIS_URL.",
      ),
    migrate: command.optional().describe("Creates the schema in each new database, before tests and before the app."),
    seed: z
      .object({
        command: command.describe("Creates the accounts and some data. Runs once the app is ready, at $APP_URL."),
        accounts: z.array(Account).max(4).default([]).describe("Two accounts that the command creates."),
        signIn: SignIn.optional(),
      })
      .optional(),
    noSignIn: reason.optional().describe("Only for an app that has no sign-in form to use: why."),
    sample: z
      .object({ path: urlPath, text: z.string().trim().min(1).max(200) })
      .optional()
      .describe("For an app: a page or endpoint, and text from the app's data that it shows to the first account."),
    files: z
      .record(z.string().regex(/^\w[\w.-]{0,80}$/), z.string().max(50_000))
      .default({})
      .describe("Files that Conductor keeps in the folder $RECIPE_FILES, such as a seed script, by name."),
    assets: z
      .array(z.url({ protocol: /^https?$/ }))
      .max(50)
      .default([])
      .describe(
        "Styles, scripts and fonts that pages load from other sites, where no file of the repository names them.",
      ),
    leftOut: z
      .array(z.object({ files: z.string().trim().min(1).describe("A .gitignore pattern."), reason }))
      .default([])
      .describe("Test files that no command runs, and lock files that set-up does not use."),
    knownFailures: z
      .array(
        z.object({
          test: z
            .string()
            .trim()
            .min(1)
            .describe("Text in its id. It covers every test whose id holds it, in all `parts`."),
          cause: reason,
        }),
      )
      .default([])
      .describe("Tests that fail on the untouched repository for a cause that no recipe can mend."),
    dependencyFiles: z.array(z.string()).default([]).describe("Unusual files whose change must rerun set-up."),
    testConfigFiles: z.array(z.string()).default([]).describe("Unusual files that decide which tests run."),
  })
  .refine(({ test, parts }) => test || parts.some((part) => part.test), { path: ["test"], error: "It is missing" })
  .refine(({ parts }) => new Set(parts.map(({ name }) => name)).size === parts.length, {
    path: ["parts"],
    error: "Each needs a name of its own",
  });
export type Recipe = z.infer<typeof Recipe>;
