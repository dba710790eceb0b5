/** `unknown` is a name seen in history that nothing on disk or in a transcript ties to a place. */
export type SkillScope = "user" | "project" | "plugin" | "unknown";

export interface SkillIdentity {
  readonly scope: SkillScope;
  /** What the host calls it: the folder's name, `plugin:name`, or `folder:name` for a command in a subfolder. */
  readonly name: string;
  /** For a project skill: the repository's root, or for a nested one the folder that holds its `.claude`. */
  readonly project?: string | undefined;
}

/** The id that a skill's records are kept under. It survives edits, plugin updates and worktrees. */
export const skillKey = ({ scope, name, project }: SkillIdentity): string =>
  scope === "project" ? `project|${name}|${project}` : `${scope}|${name}`;

export function identityOf(key: string): SkillIdentity {
  const [scope, name = "", ...project] = key.split("|");
  return { scope: scope as SkillScope, name, project: project.length > 0 ? project.join("|") : undefined };
}

/** A skill or custom command on disk. Plain data, so that it can be cached. */
export interface InstalledSkill extends SkillIdentity {
  readonly key: string;
  /** A `SKILL.md` in its folder, or a single file under `commands/`. */
  readonly form: "skill" | "command";
  /** The path of `SKILL.md` or of the command, by the route that the host takes: links are not resolved. */
  readonly file: string;
  /** Other names that reach it: the frontmatter's `name`, and a plugin skill's name without its prefix. */
  readonly aliases: readonly string[];
  readonly plugin?: { readonly name: string; readonly release?: string; readonly inCache: boolean };
  /** The key and file of the skill that wins its name. */
  readonly shadowedBy?: { readonly key: string; readonly file: string };
  /** As the listing shows it, before any cut. */
  readonly description: string;
  /** False when frontmatter or settings keep it from the model, which is then not to blame for never calling it. */
  readonly modelInvocable: boolean;
  readonly modifiedMs: number;
}

export interface Inventory {
  readonly skills: readonly InstalledSkill[];
  /** Files and folders that could not be read. */
  readonly skipped: readonly { readonly file: string; readonly reason: string }[];
}
