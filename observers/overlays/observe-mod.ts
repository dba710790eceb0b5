import path from "node:path";
import { AMENDMENTS } from "../../data-schema/ledger/amendments.ts";
import type { Ledger } from "../../data-schema/ledger/ledger.ts";
import { OVERLAYS, openOverlays } from "../../data-schema/ledger/overlays.ts";
import { SIGHTINGS_FOLDER } from "../../data-schema/overlays/exchange.ts";
import type { Places } from "../../data-schema/places.ts";
import type { InstalledSkill } from "../../data-schema/skill.ts";
import { entriesOf } from "../skills/disk.ts";

/**
 * Records what plugin updates did to overlays, and what the mod delivered. The versions on disk must be on record.
 * Gives the `installed` skills as their overlays make them.
 */
export async function observeMod(
  places: Places,
  ledger: Ledger,
  installed: readonly InstalledSkill[],
  readOnly: boolean | undefined,
): Promise<readonly InstalledSkill[]> {
  const records = await ledger.read(OVERLAYS);
  // A kill can come between an overlay and the copy of its amendment.
  if (records.length > 0)
    await ledger.add(
      AMENDMENTS,
      records.flatMap(({ amendment }) => amendment ?? []),
    );
  const open = openOverlays(records);
  if (open.length > 0) await (await import("./follow-updates.ts")).followUpdates(places, ledger, open, readOnly);

  const folder = path.join(places.data, SIGHTINGS_FOLDER);
  const files = entriesOf(folder).map(({ name }) => path.join(folder, name));
  if (files.length > 0) await (await import("./sightings.ts")).collectSightings(places, ledger, files, installed);

  if (open.length === 0) return installed;
  const { overlaidSkills } = await import("./overlaid-skills.ts");
  return overlaidSkills(places, installed, openOverlays(await ledger.read(OVERLAYS)), readOnly);
}
