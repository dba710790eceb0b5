import type { Ledger } from "../../data-schema/ledger/ledger.ts";
import { USAGE, VERSIONS } from "../../data-schema/ledger/streams.ts";
import type { Places } from "../../data-schema/places.ts";
import type { VersionRecord } from "../../data-schema/records/version.ts";
import { hasVersion } from "../../data-schema/version-store.ts";
import { storedVersionRecord } from "./versions.ts";

/** Records the versions that a hook pinned and that were replaced on disk before any catch-up saw them. */
export async function recordPinnedVersions(places: Places, ledger: Ledger): Promise<void> {
  const pins = (await ledger.read(USAGE)).filter(({ source, version }) => source === "hook" && version !== undefined);
  if (pins.length === 0) return;
  const known = new Set((await ledger.read(VERSIONS)).map(({ key, version }) => `${version} ${key}`));
  const records: VersionRecord[] = [];
  for (const { key, version, release, ts } of pins) {
    if (!key || !version || known.has(`${version} ${key}`)) continue;
    known.add(`${version} ${key}`);
    if (hasVersion(places, version))
      records.push(storedVersionRecord(places, { key, version, origin: "disk", label: release }, Date.parse(ts)));
  }
  await ledger.add(VERSIONS, records);
}
