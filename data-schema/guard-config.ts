// Checked without zod: a guard reads this on every call that it judges, and has no time to load it.
import path from "node:path";
import {
  GUARD_NAMES,
  GUARDS,
  type GuardConfig,
  type GuardName,
  type GuardSettings,
  type GuardTable,
  hasWhatItNeeds,
  isGuardName,
  LONGEST_TIMEOUT_SECONDS,
  settingsOf,
} from "./guards.ts";

type Kind = readonly [expected: string, accepts: (value: unknown) => boolean];

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isText = (value: unknown): boolean => typeof value === "string" && value.trim() !== "";

const TEXT: Kind = ["a text", isText];
const LIST: Kind = ["a list of texts", (value) => Array.isArray(value) && value.every(isText)];
const MAP: Kind = ["an object of texts", (value) => isObject(value) && Object.values(value).every(isText)];
const KINDS: Readonly<Record<keyof GuardSettings, Kind>> = {
  enabled: ["true or false", (value) => typeof value === "boolean"],
  paths: LIST,
  exempt: LIST,
  reminders: LIST,
  command: TEXT,
  commands: MAP,
  timeoutSeconds: [
    `a number from 1 to ${LONGEST_TIMEOUT_SECONDS}`,
    (value) => typeof value === "number" && value >= 1 && value <= LONGEST_TIMEOUT_SECONDS,
  ],
  model: TEXT,
  agents: MAP,
};

/** The guards' part of the configuration file. A mistake is added to `problems`, and costs only its own option. */
export function readGuardConfig(file: unknown, problems: string[] = []): GuardConfig {
  const entriesOf = (value: unknown, place: string): [string, unknown][] => {
    if (value !== undefined && !isObject(value)) problems.push(`"${place}" is ignored: expected an object.`);
    return isObject(value) ? Object.entries(value) : [];
  };
  const readSettings = (name: GuardName, value: unknown, place: string): GuardSettings => {
    const options = ["enabled", ...GUARDS[name].options] as const;
    const given = entriesOf(typeof value === "boolean" ? { enabled: value } : value, place);
    const valid = given.filter(([key, setting]) => {
      const option = options.find((known) => known === key);
      if (option && KINDS[option][1](setting)) return true;
      const cause = option ? `expected ${KINDS[option][0]}` : `${name} takes ${options.join(", ")}`;
      problems.push(`"${place}.${key}" is ignored: ${cause}.`);
      return false;
    });
    return Object.fromEntries(valid);
  };
  const readTable = (value: unknown, place: string): GuardTable =>
    Object.fromEntries(
      entriesOf(value, place).flatMap(([name, settings]) => {
        if (isGuardName(name)) return [[name, readSettings(name, settings, `${place}.${name}`)]];
        problems.push(`"${place}.${name}" is not a guard. The guards are ${GUARD_NAMES.join(", ")}.`);
        return [];
      }),
    );

  const { guards, projectGuards } = isObject(file) ? file : ({} as Record<string, unknown>);
  const projects = entriesOf(projectGuards, "projectGuards").flatMap(([root, table]) => {
    if (path.isAbsolute(root)) return [[path.resolve(root), readTable(table, `projectGuards.${root}`)] as const];
    problems.push(`"projectGuards.${root}" is ignored: expected the full path of a project.`);
    return [];
  });
  const config = { guards: readTable(guards, "guards"), projectGuards: Object.fromEntries(projects) };
  for (const name of GUARD_NAMES) {
    const everywhere = [undefined, ...projects.map(([root]) => root)].map((root) => settingsOf(config, name, root));
    if (everywhere.some((settings) => settings.enabled && !hasWhatItNeeds(name, settings))) {
      problems.push(`The guard ${name} is enabled but does nothing without "${GUARDS[name].needs?.join('" or "')}".`);
    }
  }
  return config;
}
