import { unlessDamaged } from "../../data-schema/overlays/stored-patch.ts";
import type { Places } from "../../data-schema/places.ts";
import type { OverlayRecord } from "../../data-schema/records/overlay.ts";
import type { InstalledSkill } from "../../data-schema/skill.ts";
import type { TextFacts } from "../../data-schema/text-facts.ts";
import { loadMainText } from "../../data-schema/version-store.ts";
import { brokenLinks } from "../skills/broken-links.ts";
import { openPathCache } from "../skills/disk.ts";

/** The skills with what their overlays make of their bodies, so that findings are about the text that the model reads. */
export async function overlaidSkills(
  places: Places,
  skills: readonly InstalledSkill[],
  overlays: readonly OverlayRecord[],
  readOnly: boolean | undefined,
): Promise<InstalledSkill[]> {
  const cache = openPathCache<TextFacts>(places, "overlay-facts");
  async function overlaid(skill: InstalledSkill): Promise<InstalledSkill> {
    const version = overlays.find(({ key, state }) => key === skill.key && state === "applied")?.version;
    const text = version && unlessDamaged(() => loadMainText(places, version));
    if (!version || !text) return skill;
    const known = cache.get(version);
    const facts = known ?? (await (await import("../../data-schema/text-facts.ts")).textFacts(text));
    if (!known) cache.set(version, facts);
    const { bodyLines, bodyLength, eatenPlaceholders, references } = facts;
    return { ...skill, bodyLines, bodyLength, eatenPlaceholders, brokenLinks: brokenLinks(skill, references) };
  }
  const result = await Promise.all(skills.map(overlaid));
  if (!readOnly) cache.save();
  return result;
}
