import path from "node:path";
import type { Places } from "../../data-schema/places.ts";
import type { UsageRecord } from "../../data-schema/records/usage.ts";
import { nameResolver } from "../../data-schema/resolve-name.ts";
import { type InstalledSkill, skillKey } from "../../data-schema/skill.ts";
import { findCheckout } from "../skills/project-root.ts";

// History can come from another machine, so these accept either separator.
const IN_PLUGIN_CACHE = /[\\/]plugins[\\/]cache[\\/][^\\/]+[\\/]([^\\/]+)[\\/]/;
const IN_SKILLS_FOLDER = /^(.*)[\\/]\.claude[\\/]skills[\\/][^\\/]+$/;
const SOME_HOME = /^(?:(?:[A-Za-z]:)?[\\/](?:Users|home)[\\/][^\\/]+|\/root)$/;

/** Gives the key of the skill that a load was of, where the folder it came from or the inventory settles that. */
export function skillIdentifier(
  places: Places,
  installed: readonly InstalledSkill[],
): (load: UsageRecord) => string | undefined {
  const resolve = nameResolver(installed);
  const keyByFolder = new Map(
    installed.filter(({ form }) => form === "skill").map(({ file, key }) => [path.dirname(file), key]),
  );

  function keyOfFolder(dir: string, calledAs: string): string | undefined {
    const name = path.win32.basename(dir);
    const prefix = calledAs.includes(":") ? calledAs.slice(0, calledAs.indexOf(":")) : undefined;
    const owner = IN_SKILLS_FOLDER.exec(dir)?.[1];
    const cached = IN_PLUGIN_CACHE.exec(dir)?.[1];
    if (cached) return skillKey({ scope: "plugin", name: `${prefix ?? cached}:${name}` });
    const isUsers = owner !== undefined && (owner === places.userHome || SOME_HOME.test(owner));
    if (isUsers || path.dirname(dir) === path.join(places.hostConfig, "skills"))
      return skillKey({ scope: "user", name });
    if (owner === undefined) return prefix && skillKey({ scope: "plugin", name: `${prefix}:${name}` });
    const { top, root } = findCheckout(owner, places.userHome);
    return skillKey({ scope: "project", name, project: root + owner.slice(top.length) });
  }

  return ({ dir, skill, project }) =>
    (dir && (keyByFolder.get(dir) ?? keyOfFolder(dir, skill))) || resolve(skill, project)?.key;
}
