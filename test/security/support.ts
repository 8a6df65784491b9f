import { loadSettings } from "../../src/settings.ts";
import { tempFolder } from "../support/folders.ts";

/** Invented, and assembled here so that no scanner takes this file for a leak. */
export const TOKEN = ["ghp", "k3Jd9sLq0PzX7vBn2MwT5yRc8HaE1uGf6iOo"].join("_");

export const settingsWith = (variables = {}) =>
  loadSettings({
    PATH: process.env.PATH,
    CONDUCTOR_HOME: tempFolder(),
    CONDUCTOR_CONTAINER_ENGINE: "none",
    ...variables,
  });
