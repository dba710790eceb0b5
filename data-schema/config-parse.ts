import { closest, distance } from "fastest-levenshtein";
import { type Config, settingSchemas } from "./config-schema.ts";
import { readGuardConfig } from "./guard-config.ts";
import { parseJsonText } from "./json-text.ts";

export interface ParsedConfig {
  /** The settings that are valid. */
  readonly settings: Partial<Config>;
  /** Whole sentences, each naming a setting or a line. */
  readonly problems: readonly string[];
}

const NAMES = [...Object.keys(settingSchemas), "guards", "projectGuards"];
const isSetting = (name: string): name is keyof typeof settingSchemas => Object.hasOwn(settingSchemas, name);

function unknownSetting(name: string): string {
  const nearest = closest(name, NAMES);
  const isNear = distance(name.toLowerCase(), nearest.toLowerCase()) <= nearest.length / 2;
  return `"${name}" is not a setting. ${isNear ? `Did you mean "${nearest}"?` : `The settings are ${NAMES.join(", ")}.`}`;
}

/** Reads JSON with comments and trailing commas. A mistake costs only the setting that it is in. */
export function parseConfig(text: string): ParsedConfig {
  const { value, fault } = parseJsonText(text, { allowTrailingComma: true });
  const problems = fault ? [`Line ${fault.line} is not valid JSON: ${fault.reason}.`] : [];
  if (value === undefined) return { settings: {}, problems };
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    return { settings: {}, problems: [...problems, 'It must hold one object, such as {"auditAfterDays": 14}.'] };
  }

  const settings: Record<string, unknown> = { ...readGuardConfig(value, problems) };
  for (const [name, given] of Object.entries(value)) {
    if (!isSetting(name)) {
      if (!NAMES.includes(name)) problems.push(unknownSetting(name));
      continue;
    }
    const parsed = settingSchemas[name].safeParse(given);
    if (parsed.success) settings[name] = parsed.data;
    for (const issue of parsed.error?.issues ?? []) {
      const place = [name, ...issue.path].join(".");
      problems.push(
        issue.code === "unrecognized_keys"
          ? `"${place}.${issue.keys[0]}" is not a setting, so "${name}" keeps its default.`
          : `"${place}" keeps its default: expected ${issue.message}.`,
      );
    }
  }
  return { settings, problems };
}
