import fs from "node:fs";
import path from "node:path";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { isSystemError } from "../data-schema/errors.ts";
import type { Places } from "../data-schema/places.ts";
import type { Skipped } from "../data-schema/skill.ts";
import { lineFinder } from "../data-schema/text/lines.ts";

export type JsonObject = Readonly<Record<string, unknown>>;

export interface SettingsFile {
  readonly scope: "user" | "project" | "local";
  readonly file: string;
  readonly values: JsonObject;
}

/** `value` if it is a JSON object, and otherwise an empty one. */
export const objectOf = (value: unknown): JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value) ? (value as JsonObject) : {};

/** One of the host's JSON files, or undefined if it is absent or bad. A bad one is added to `skipped`. */
export function readJsonObject(file: string, skipped: Skipped[]): JsonObject | undefined {
  if (!fs.existsSync(file)) return undefined;
  try {
    const text = new TextDecoder().decode(fs.readFileSync(file));
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
    const [error] = errors;
    if (!error && objectOf(value) === value) return objectOf(value);
    const reason = error
      ? `not valid JSON: ${printParseErrorCode(error.error)} on line ${lineFinder(text)(error.offset)}`
      : "not a JSON object";
    skipped.push({ file, reason });
  } catch (error) {
    if (!isSystemError(error)) throw error;
    skipped.push({ file, reason: error.message });
  }
  return undefined;
}

function readSettingsFile(scope: SettingsFile["scope"], file: string, skipped: Skipped[]): SettingsFile[] {
  const values = readJsonObject(file, skipped);
  return values ? [{ scope, file, values }] : [];
}

/** The `.claude` of a project's folder. In the home folder that is the user's own, so there is none. */
export function projectConfig(places: Places, folder: string): string | undefined {
  const config = path.join(folder, ".claude");
  return folder === places.userHome || config === places.hostConfig ? undefined : config;
}

export const readUserSettings = (places: Places, skipped: Skipped[]): SettingsFile[] =>
  readSettingsFile("user", path.join(places.hostConfig, "settings.json"), skipped);

/** A project's shared settings, then its local ones. Both override the user's. */
export function readProjectSettings(places: Places, folder: string, skipped: Skipped[]): SettingsFile[] {
  const config = projectConfig(places, folder);
  if (config === undefined) return [];
  return [
    ...readSettingsFile("project", path.join(config, "settings.json"), skipped),
    ...readSettingsFile("local", path.join(config, "settings.local.json"), skipped),
  ];
}

/** One entry of a map such as `enabledPlugins`, from the last of `files` that has it. */
export const settingEntry = (files: readonly SettingsFile[], setting: string, entry: string): unknown =>
  files.map(({ values }) => objectOf(values[setting])[entry]).findLast((value) => value !== undefined);
