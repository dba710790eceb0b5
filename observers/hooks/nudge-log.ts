import fs from "node:fs";
import path from "node:path";
import { type Places, PRIVATE_FILE } from "../../data-schema/places.ts";
import { DAY_MS } from "../../data-schema/text/figures.ts";

export interface ShownNudge {
  readonly time: number;
  readonly pid: number;
  readonly notice: string;
}

const logFile = (places: Places): string => path.join(places.data, "nudges.log");

export function readShownNudges(places: Places): ShownNudge[] {
  const file = logFile(places);
  if (!fs.existsSync(file)) return [];
  return [...fs.readFileSync(file, "utf8").matchAll(/^(\d+) (\d+) (.+)$/gm)].map(([, time, pid, notice = ""]) => ({
    time: Number(time),
    pid: Number(pid),
    notice,
  }));
}

/** An entry far in the future, from a clock that was wrong, must not silence every day until then. */
export const todaysNudge = (shown: readonly ShownNudge[], now: number): ShownNudge | undefined =>
  shown.find(({ time }) => Math.abs(now - time) < DAY_MS);

/** True if this process gets the day's one nudge. Sessions that start together all append, and the first line wins. */
export function claimNudge(places: Places, notice: string, now: number): boolean {
  fs.appendFileSync(logFile(places), `\n${now} ${process.pid} ${notice}`, { mode: PRIVATE_FILE });
  return todaysNudge(readShownNudges(places), now)?.pid === process.pid;
}
