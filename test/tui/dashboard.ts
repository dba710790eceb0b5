import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { CLI } from "../support/sandbox.ts";

export const KEYS = { enter: "\r", esc: "\u001b", down: "\u001b[B", backspace: "\u007f", tab: "\t" };
export const PATIENCE_MS = 30_000;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it reads the codes that place and clear a row
const ROW = /\u001b\[(\d+)H\u001b\[2K(.*?)(?=\u001b\[(?:\d+H|\?2026l))/g;
const PRETEND_TERMINAL = path.join(import.meta.dirname, "pretend-terminal.cjs");
const END_OF_FRAME = "\u001b[?2026l";

/** Runs the built `skillops tui` on pipes that pass for a terminal, and follows what it draws. */
export function startDashboard(args, { env, cwd, columns = 80, rows = 24 }) {
  const child = spawn(process.execPath, ["--require", PRETEND_TERMINAL, CLI, "tui", ...args], {
    env: { ...env, COLUMNS: String(columns), LINES: String(rows) },
    cwd,
  });
  const closed = once(child, "close");
  const lines = [];
  let [unread, stderr] = ["", ""];
  child.stderr.setEncoding("utf8").on("data", (text) => {
    stderr += text;
  });
  child.stdout.setEncoding("utf8").on("data", (text) => {
    const parts = (unread + text).split(END_OF_FRAME);
    unread = parts.pop();
    for (const frame of parts) {
      for (const [, row, line] of (frame + END_OF_FRAME).matchAll(ROW)) lines[row - 1] = line;
      child.emit("frame");
    }
  });
  const screen = () => stripVTControlCharacters(lines.join("\n"));

  /** Gives the screen as soon as `pattern` is on it. */
  async function shows(pattern) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    while (!pattern.test(screen())) {
      await once(child, "frame", { signal }).catch(() => {
        throw new Error(`${pattern} did not appear:\n${screen()}\n${stderr}`);
      });
    }
    return screen();
  }

  return {
    shows,
    /** With its style codes. */
    painted: () => lines.join("\n"),
    /** Sends `keys` in one write, and waits for `pattern`. */
    press(keys, pattern) {
      child.stdin.write(keys);
      return shows(pattern);
    },
    ended: async () => ({ status: (await closed)[0], stderr }),
    async close() {
      child.kill();
      await closed;
    },
  };
}
