import { expect, test } from "vitest";
import { UsageError } from "../../src/errors.ts";
import { chooseModel, modelRefusal } from "../../src/models/choice.ts";
import { loadSettings } from "../../src/settings.ts";
import { tempFolder } from "../support/folders.ts";

const settingsOf = (environment, saved = {}) =>
  loadSettings({ CONDUCTOR_HOME: tempFolder({ "settings.json": JSON.stringify(saved) }), ...environment });
const address = "http://127.0.0.1:8080/v1";

test("a model is guessed from the keys, Gemini first, unless one is named", () => {
  const settings = settingsOf({ OPENAI_API_KEY: "a", GOOGLE_API_KEY: "b" });
  expect(chooseModel(settings)).toMatchObject({ model: "google:gemini-3.5-flash-lite", guessed: true });
  expect(chooseModel(settings, "openai")).toMatchObject({ fastModel: "openai:gpt-6-luna", guessed: false });
  expect(chooseModel(settings, "none")).toBeNull();
  expect(chooseModel(settingsOf({}))).toBeNull();
});

test("an address set for one provider never receives another's key", () => {
  const local = { CONDUCTOR_MODEL: "compatible:m", CONDUCTOR_MODEL_URL: address };
  expect(chooseModel(settingsOf({}, local)).baseUrl).toBe(address);
  expect(chooseModel(settingsOf({}, local), "google").baseUrl).toBeUndefined();
  expect(chooseModel(settingsOf(local), "google").baseUrl).toBeUndefined();
  expect(chooseModel(settingsOf({ CONDUCTOR_MODEL: "google" }, local)).baseUrl).toBeUndefined();
  const savedGemini = settingsOf({ CONDUCTOR_MODEL_URL: address }, { CONDUCTOR_MODEL: "google" });
  expect(chooseModel(savedGemini, "ollama:m").baseUrl).toBe(address);
});

test("a missing key is named", () => {
  const settings = settingsOf({});
  expect(modelRefusal(chooseModel(settings, "anthropic"), settings)).toContain("ANTHROPIC_API_KEY");
  expect(modelRefusal(chooseModel(settings, "ollama:m"), settings)).toBeUndefined();
});

test.each([
  [{ CONDUCTOR_MODEL: "gpt-6" }, "openai:ID"],
  [{ CONDUCTOR_MODEL: "constructor:x" }, "Unknown model"],
  [{ CONDUCTOR_MODEL: "compatible:m" }, "CONDUCTOR_MODEL_URL"],
  [{ CONDUCTOR_MODEL: "ollama:m", CONDUCTOR_MODEL_URL: "localhost:11434" }, "http://"],
  [{ CONDUCTOR_MODEL: "ollama:m", CONDUCTOR_MODEL_URL: "http://me:secret@127.0.0.1" }, "cannot hold a password"],
  [{ CONDUCTOR_MODEL: "ollama:m", CONDUCTOR_MODEL_PRICE: "free" }, "INPUT,OUTPUT"],
  [{ CONDUCTOR_MODEL: "ollama:m", CONDUCTOR_MODEL_CONTEXT: "8k" }, "must be a number"],
])("%j is refused before a run starts", (environment, message) => {
  expect(() => chooseModel(settingsOf(environment))).toThrow(UsageError);
  expect(() => chooseModel(settingsOf(environment))).toThrow(message);
});
