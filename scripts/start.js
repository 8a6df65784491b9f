import "./prepare-clone.js";

// npm runs scripts in the package's folder; the user's paths are relative to where they typed the command.
process.chdir(process.env.INIT_CWD ?? ".");
process.env.CONDUCTOR_COMMAND = "npm start --";
await import("../dist/main.js");
