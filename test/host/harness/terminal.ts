import { execFileSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { waitFor } from "./wait.ts";

/** The host takes keys that come faster than this for a paste. */
const KEY_PAUSE_MS = 400;

/** Starts an interactive Claude Code under a tmux server of its own, and waits for its prompt. */
export async function openTerminal({ command, cwd, env, model, onClose }) {
  const server = ["-u", "-f", "/dev/null", "-L", `skillops-${randomUUID()}`];
  const tmux = (...args) => execFileSync("tmux", [...server, ...args], { env, encoding: "utf8" });
  onClose(() => spawnSync("tmux", [...server, "kill-server"], { env }));
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  tmux("new-session", "-d", "-x", "180", "-y", "60", "-c", cwd, "env", "-i", ...variables, ...command);

  const terminal = {
    screen: () => tmux("capture-pane", "-p", "-J"),
    shows: (pattern) => waitFor(() => pattern.test(terminal.screen()), terminal.screen),
    async press(key) {
      await sleep(KEY_PAUSE_MS);
      tmux("send-keys", key);
    },
    /** Types `text` and Enter; the model answers with `turns`. */
    async submit(text, turns = []) {
      model.turns = [...turns];
      await sleep(KEY_PAUSE_MS);
      tmux("send-keys", "-l", text);
      await terminal.press("Enter");
    },
    async exit() {
      await terminal.submit("/exit");
      await waitFor(() => spawnSync("tmux", [...server, "has-session"], { env }).status !== 0, terminal.screen);
    },
  };
  await terminal.shows(/❯/);
  return terminal;
}
