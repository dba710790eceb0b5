// Every turn of every session asks for a sync. One marker file stands for all the requests that no sync has taken
// yet, so syncs run one at a time, a burst costs at most two, and each request is followed by a sync that began later.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { lock } from "proper-lockfile";
import { errorCode } from "../../../data-schema/errors.ts";
import { cacheFile, type Places, PRIVATE_FILE, PRIVATE_FOLDER } from "../../../data-schema/places.ts";

const POLL_MS = 200;
/** A lock that was not renewed for this long belongs to a sync that was killed. */
const STALE_MS = 10_000;

async function tryLock(file: string): Promise<(() => Promise<void>) | undefined> {
  try {
    // The lock only saves work: two syncs at once append the same records, which count once.
    const release = await lock(file, { realpath: false, stale: STALE_MS, onCompromised: () => {} });
    return () => release().catch(() => {});
  } catch (error) {
    if (errorCode(error) === "ELOCKED") return undefined;
    throw error;
  }
}

/** Runs `sync` once no other is running. It is skipped if another begins in the meantime. */
export async function takeTurn(places: Places, sync: () => Promise<unknown>): Promise<void> {
  const request = cacheFile(places, "sync");
  fs.mkdirSync(path.dirname(request), { recursive: true, mode: PRIVATE_FOLDER });
  fs.writeFileSync(request, "", { mode: PRIVATE_FILE });
  for (; fs.existsSync(request); await sleep(POLL_MS)) {
    const release = await tryLock(request);
    if (!release) continue;
    try {
      fs.rmSync(request, { force: true });
      await sync();
      return;
    } finally {
      await release();
    }
  }
}
