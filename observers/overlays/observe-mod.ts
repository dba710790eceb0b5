import path from "node:path";
import type { Ledger } from "../../data-schema/ledger/ledger.ts";
import { OVERLAYS, openOverlays } from "../../data-schema/ledger/overlays.ts";
import { SIGHTINGS_FOLDER } from "../../data-schema/overlays/exchange.ts";
import type { Places } from "../../data-schema/places.ts";
import type { InstalledSkill } from "../../data-schema/skill.ts";
import { entriesOf } from "../skills/disk.ts";

/** Records what plugin updates did to overlays, and what the mod delivered. The versions on disk must be on record. */
export async function observeMod(
  places: Places,
  ledger: Ledger,
  installed: readonly InstalledSkill[],
  readOnly: boolean | undefined,
): Promise<void> {
  const overlays = openOverlays(await ledger.read(OVERLAYS));
  if (overlays.length > 0)
    await (await import("./follow-updates.ts")).followUpdates(places, ledger, overlays, readOnly);

  const folder = path.join(places.data, SIGHTINGS_FOLDER);
  const files = entriesOf(folder).map(({ name }) => path.join(folder, name));
  if (files.length > 0) await (await import("./sightings.ts")).collectSightings(places, ledger, files, installed);
}
