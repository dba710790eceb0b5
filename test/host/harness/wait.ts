import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 30_000;

/** Polls until `probe` gives something truthy, and returns that. `describe` says what was there instead. */
export async function waitFor(probe, describe = () => "") {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(100)) {
    const result = await probe();
    if (result) return result;
  }
  throw new Error(`Timed out waiting for ${probe}\n${describe()}`);
}
