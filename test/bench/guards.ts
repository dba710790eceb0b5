// A guard's decision against `node -e 0`. The commands are only ever text in a payload.
import path from "node:path";
import { DIST, writeFiles } from "../support/sandbox.ts";
import { inScratch, sideBySide } from "./measure.ts";

const STARTS = 60;
const TARGET_RATIO = 1.5;

const call = (tool_name, tool_input, hook_event_name = "PreToolUse") => ({ hook_event_name, tool_name, tool_input });
const bash = (command) => call("Bash", { command });
const ORDINARY = bash('cd app && npm test 2>&1 | tee /tmp/out.log && git add src && git commit -m "Fix the total"');
const SHELL_GUARDS = ["protected-paths", "destructive-commands", "bulk-staging", "test-first"];

const SETTINGS = {
  "agent-model": { model: "haiku" },
  "after-edit": { commands: { "*.ts": "true" } },
  "tests-at-stop": { command: "true" },
  "compaction-handoff": { reminders: ["Use pnpm."] },
};

const WORK = [
  ["destructive-commands, a pass", ["destructive-commands"], ORDINARY, false],
  ["destructive-commands, a block", ["destructive-commands"], bash("git push --force origin main"), true],
  ["bulk-staging, a block", ["bulk-staging"], bash("git add -A && git commit -m x"), true],
  ["protected-paths, a block", ["protected-paths"], call("Write", { file_path: ".env" }), true],
  ["test-first, a block", ["test-first"], call("Write", { file_path: "src/cart.ts" }), true],
  ["verify-write, a warning", ["verify-write"], call("Write", { file_path: "gone.txt" }, "PostToolUse"), true],
  ["agent-model, a warning", ["agent-model"], call("Agent", { model: "opus" }), true],
  ["after-edit, no command for the file", ["after-edit"], call("Edit", { file_path: "a.md" }, "PostToolUse"), false],
  ["tests-at-stop, noting an edit", ["tests-at-stop"], call("Edit", { file_path: "a.md" }, "PostToolUse"), false],
  [
    "compaction-handoff, a restore",
    ["compaction-handoff"],
    { hook_event_name: "SessionStart", source: "compact" },
    true,
  ],
  ["all four on a shell call", SHELL_GUARDS, ORDINARY, false],
];

/** Rows of `{work, ms, baselineMs, target}`. It needs a build. */
export const guardRows = () =>
  WORK.map(([work, names, payload, fires]) =>
    inScratch(({ places, node, bareNode }) => {
      const guards = Object.fromEntries(names.map((name) => [name, { enabled: true, ...SETTINGS[name] }]));
      writeFiles(places.data, { "config.json": { guards } });
      const input = JSON.stringify({ session_id: "bench", cwd: places.userHome, ...payload });
      const decide = () => {
        const result = node([path.join(DIST, "guard.cjs")], input);
        if ((result.stdout !== "") !== fires) throw new Error(`${work}: the guard printed "${result.stdout}"`);
        return result;
      };
      return { work: `Guard: ${work}`, ...sideBySide(decide, bareNode, STARTS), target: { ratio: TARGET_RATIO } };
    }),
  );
