import { percent } from "../../../data-schema/text/figures.ts";

/** Quicker work than this needs no progress. */
const QUIET_MS = 500;
const TERMINAL_EVERY_MS = 100;
const LOG_EVERY_MS = 2000;

export interface ProgressLine {
  update(share: number): void;
  clear(): void;
}

/** Progress on stderr: one line that is redrawn in a terminal, and an occasional line anywhere else. */
export function progressLine(label: string): ProgressLine {
  let due = Date.now() + QUIET_MS;
  let isShown = false;
  return {
    update(share) {
      if (Date.now() < due) return;
      const { stderr } = process;
      isShown = stderr.isTTY === true;
      due = Date.now() + (isShown ? TERMINAL_EVERY_MS : LOG_EVERY_MS);
      stderr.write(isShown ? `\r${label} ${percent(share)}` : `${label} ${percent(share)}\n`);
    },
    clear() {
      if (isShown) process.stderr.write("\r\u001b[K");
    },
  };
}
