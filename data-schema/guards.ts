export const SHELL_TOOLS: readonly string[] = ["Bash", "Monitor", "PowerShell"];
const WRITE_TOOLS: readonly string[] = ["Write", "Edit", "MultiEdit", "NotebookEdit"];
const AGENT_TOOLS: readonly string[] = ["Agent", "Task"];

/** What the person can set. Each guard takes `enabled` and the options that its description lists. */
export interface GuardSettings {
  readonly enabled?: boolean;
  readonly paths?: readonly string[];
  readonly exempt?: readonly string[];
  readonly reminders?: readonly string[];
  readonly command?: string;
  /** A command for each gitignore-style pattern. */
  readonly commands?: Readonly<Record<string, string>>;
  readonly timeoutSeconds?: number;
  readonly model?: string;
  /** A model for each type of subagent. */
  readonly agents?: Readonly<Record<string, string>>;
}

export const LONGEST_TIMEOUT_SECONDS = 1800;

export interface GuardDescription {
  readonly summary: string;
  /** The host's events that it hears, each with its tools. An event that is about no tool has none. */
  readonly hears: Readonly<Record<string, readonly string[]>>;
  readonly options: readonly (keyof GuardSettings)[];
  /** It cannot work without one of these. */
  readonly needs?: readonly (keyof GuardSettings)[];
}

const CATALOGUE = {
  "protected-paths": {
    summary: "Blocks writes to .env files, .git, node_modules, lock files and Claude Code's settings",
    hears: { PreToolUse: [...WRITE_TOOLS, ...SHELL_TOOLS] },
    options: ["paths"],
  },
  "destructive-commands": {
    summary: "Blocks rm -rf of root or home, force pushes to the default branch, and wiping a database",
    hears: { PreToolUse: SHELL_TOOLS },
    options: [],
  },
  "bulk-staging": {
    summary: "Blocks git add -A, git add . and git commit -a",
    hears: { PreToolUse: SHELL_TOOLS },
    options: [],
  },
  "test-first": {
    summary: "Blocks a new source file that has no test",
    hears: { PreToolUse: ["Write", "Edit", ...SHELL_TOOLS] },
    options: ["exempt"],
  },
  "verify-write": {
    summary: "Warns when a file that was just written is missing or empty",
    hears: { PostToolUse: WRITE_TOOLS },
    options: [],
  },
  "after-edit": {
    summary: "Runs your formatter or type check on each edit and reports the errors",
    hears: { PostToolUse: WRITE_TOOLS },
    options: ["commands", "timeoutSeconds"],
    needs: ["commands"],
  },
  "tests-at-stop": {
    summary: "Blocks finishing, once a turn, when files changed and the tests fail",
    hears: { UserPromptSubmit: [], PostToolUse: WRITE_TOOLS, Stop: [] },
    options: ["command", "timeoutSeconds"],
    needs: ["command"],
  },
  "compaction-handoff": {
    summary: "Restores the branch, changed files, skill and your reminders after compaction",
    hears: { SessionStart: [], PreCompact: [] },
    options: ["reminders"],
  },
  "agent-model": {
    summary: "Warns when a subagent starts on another model than you chose",
    hears: { PreToolUse: AGENT_TOOLS, PostToolUse: AGENT_TOOLS },
    options: ["model", "agents"],
    needs: ["model", "agents"],
  },
} satisfies Record<string, GuardDescription>;

export type GuardName = keyof typeof CATALOGUE;
export const GUARDS: Readonly<Record<GuardName, GuardDescription>> = CATALOGUE;
export const GUARD_NAMES = Object.keys(CATALOGUE) as readonly GuardName[];
export const isGuardName = (name: string): name is GuardName => Object.hasOwn(CATALOGUE, name);

export type GuardTable = Readonly<Partial<Record<GuardName, GuardSettings>>>;

export interface GuardConfig {
  readonly guards: GuardTable;
  /** By the root of a project. Each option here replaces the one in `guards`. */
  readonly projectGuards: Readonly<Record<string, GuardTable>>;
}

/** A guard's settings in one project or, without a project, wherever none overrides them. */
export const settingsOf = (config: GuardConfig, name: GuardName, project?: string): GuardSettings => ({
  ...config.guards[name],
  ...(project === undefined ? undefined : config.projectGuards[project]?.[name]),
});

export const hasWhatItNeeds = (name: GuardName, settings: GuardSettings): boolean =>
  GUARDS[name].needs?.some((option) => Object.keys(settings[option] ?? {}).length > 0) ?? true;

export function isOn(config: GuardConfig, name: GuardName, project?: string): boolean {
  const settings = settingsOf(config, name, project);
  return settings.enabled === true && hasWhatItNeeds(name, settings);
}

export const isOnAnywhere = (config: GuardConfig, name: GuardName): boolean =>
  [undefined, ...Object.keys(config.projectGuards)].some((project) => isOn(config, name, project));
