import type { Places } from "../../data-schema/places.ts";
import type { Inventory, Skipped } from "../../data-schema/skill.ts";
import { type CachedFacts, describeSkills } from "./describe.ts";
import { discoverSkills } from "./discover.ts";
import { openPathCache } from "./disk.ts";
import { configFoldersOf, type NestedSearch } from "./project-folders.ts";

/** The skills and commands on disk, for the user and for the projects that hold the working folders `folders`. */
export async function takeInventory(
  places: Places,
  folders: readonly string[],
  options: { readonly readOnly?: boolean } = {},
): Promise<Inventory> {
  const searches = openPathCache<NestedSearch>(places, "nested-folders");
  const facts = openPathCache<CachedFacts>(places, "skill-facts");
  const skipped: Skipped[] = [];

  const found = discoverSkills(places, configFoldersOf(folders, places.userHome, searches), skipped);
  const skills = await describeSkills(found, facts, skipped);

  if (!options.readOnly) {
    searches.save();
    facts.save();
  }
  return { skills, skipped: [...new Map(skipped.map((entry) => [entry.file, entry])).values()] };
}
