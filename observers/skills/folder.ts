import path from "node:path";
import { Refusal } from "../../data-schema/errors.ts";
import type { Inventory, Skipped } from "../../data-schema/skill.ts";
import { type Plugin, readFolderPlugin } from "../host-plugins.ts";
import { type CachedFacts, describeSkills } from "./describe.ts";
import { type FoundSkill, place, pluginFacts } from "./discover.ts";
import { openPathCache, statOf } from "./disk.ts";
import { commandsIn, firstOfEachName, foldersIn, type SkillFile, skillIn } from "./layout.ts";

const NOT_SEARCHED = new Set([".git", "node_modules"]);

/** Skills that are installed together, and so can clash: those of one plugin, one `.claude` or one parent folder. */
interface Group {
  readonly folder: string;
  readonly plugin?: Plugin;
}

function groupAt(folder: string, skipped: Skipped[]): Group | undefined {
  const plugin = readFolderPlugin(folder, undefined, skipped);
  if (plugin) return { folder, plugin };
  return path.basename(folder) === ".claude" ? { folder: path.dirname(folder) } : undefined;
}

/** Every `SKILL.md` under `dir`, and the commands of each plugin or `.claude` there. It reads nothing of the user's. */
export async function inventoryOfFolder(dir: string): Promise<Inventory> {
  const top = path.resolve(dir);
  if (!statOf(top)?.isDirectory()) {
    throw new Refusal(`There is no folder at ${top}.`, "Give --skills the folder that holds your skills.", 2);
  }
  const skipped: Skipped[] = [];
  const groups = new Map<string, Group & { files: SkillFile[] }>();
  const add = (group: Group, files: readonly SkillFile[]): void => {
    if (!groups.has(group.folder)) groups.set(group.folder, { ...group, files: [] });
    groups.get(group.folder)?.files.push(...files);
  };

  const visited = new Set<string>();
  const queue = [top];
  for (const folder of queue) {
    const stats = statOf(folder);
    if (visited.has(`${stats?.dev} ${stats?.ino}`)) continue;
    visited.add(`${stats?.dev} ${stats?.ino}`);
    const parent = path.dirname(folder);
    const owner = path.basename(folder) === "commands" ? groupAt(parent, skipped) : undefined;
    if (owner) {
      add(owner, commandsIn(folder, skipped));
      continue;
    }
    const skill = skillIn(folder, path.basename(folder), skipped);
    if (skill.length > 0) add(groupAt(path.dirname(parent), skipped) ?? { folder: parent }, skill);
    for (const child of foldersIn(folder, skipped)) if (!NOT_SEARCHED.has(child.name)) queue.push(child.folder);
  }

  const found = [...groups.values()].flatMap(({ folder, plugin, files }): FoundSkill[] => {
    // The group's folder is in each key, so that two plugins' skills of one name stay apart.
    const where = {
      scope: "project",
      project: folder,
      onlyIn: [folder],
      plugin: plugin && pluginFacts(plugin),
    } as const;
    const winner = plugin ? "command" : "skill";
    const ranked = files.toSorted((a, b) => Number(b.form === winner) - Number(a.form === winner));
    return firstOfEachName(ranked).map((file) => place(file, where));
  });
  return { skills: await describeSkills(found, openPathCache<CachedFacts>(undefined, ""), skipped), skipped };
}
