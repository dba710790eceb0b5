import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { history } from "../../support/history.ts";
import { readFiles } from "../../support/sandbox.ts";

const command = (text, more = {}) => ({ type: "command", command: text, ...more });
const on = (matcher, ...hooks) => [{ matcher, hooks: hooks.map((hook) => (hook.type ? hook : command(hook))) }];
const settings = (hooks) => ({ ".claude/settings.json": { hooks } });

const attachment = (type, hookName, more) => ({ type, hookName, hookEvent: hookName.split(":")[0], ...more });
const failure = (hookName, text, more = {}) =>
  attachment("hook_non_blocking_error", hookName, {
    stderr: "Failed with non-blocking status code: boom",
    exitCode: 1,
    command: text,
    durationMs: 10,
    ...more,
  });
const stop = (session, hookInfos, more = {}) =>
  session.system("stop_hook_summary", { hookInfos, hookErrors: [], ...more });

const byCommand = (box, ...args) =>
  Object.fromEntries(box.json("hooks", ...args).hooks.map((hook) => [hook.command, hook]));
const kindsOf = (hook) => hook.findings.map(({ kind }) => kind);

describe("what the transcripts show", () => {
  test("a failure counts once, though the host records it twice and a fork copies it", () => {
    const box = history();
    const original = box.session((session) => {
      session
        .prompt("go")
        .say()
        .attach(failure("Stop", "notify", { toolUseID: "one" }));
      stop(session, [{ command: "notify", durationMs: 10 }], { toolUseID: "one", hookErrors: ["Hook exited"] });
      stop(session.prompt("again").say(), [{ command: "notify", durationMs: 30 }], { toolUseID: "two" });
    });
    box.write({ [`.claude/${path.dirname(original.file)}/fork.jsonl`]: String(original) });
    expect(byCommand(box).notify).toMatchObject({
      event: "Stop",
      failures: 1,
      reliability: { count: 1, of: 2 },
      latency: { medianMs: 20 },
      totalMs: 40,
      sources: [],
    });
  });

  test("an older host's summary blames a hook only if it ran alone, and leaves no rate where that is in doubt", () => {
    const box = history();
    const hookErrors = ["Failed with non-blocking status code: boom"];
    box.session((session) => {
      stop(session.prompt("go"), [{ command: "alone" }], { hookErrors });
      stop(session, [{ command: "first" }, { command: "second" }], { hookErrors });
    });
    const { hooks } = box.json("hooks");
    expect(hooks.map(({ command, failures, reliability }) => [command, failures, reliability?.of]).sort()).toEqual([
      ["(not named by Claude Code)", 1, undefined],
      ["alone", 1, 1],
      ["first", 0, undefined],
      ["second", 0, undefined],
    ]);
  });

  test("a block is never a failure, wherever the host puts it", () => {
    const box = history();
    box.session((session) => {
      session.system("informational", {
        content: "UserPromptSubmit operation blocked by hook:\n[screen]: no\n\nOriginal prompt: x",
      });
      session
        .prompt("go")
        .call("Bash", { command: "rm x" }, { output: "PreToolUse:Bash hook error: [gate]: no", isError: true });
      session.attach(
        attachment("hook_blocking_error", "PostToolUse:Edit", {
          blockingError: { blockingError: "no", command: "lint" },
        }),
      );
      stop(session, [{ command: "tests" }, { command: "other" }], { hookErrors: ["[tests]: still red"] });
      session.user("Stop hook feedback:\nkeep going", { isMeta: true });
      stop(session, [{ command: "loop" }], { hookErrors: ["keep going"] });
    });
    const { hooks, findings } = box.json("hooks");
    const blocking = hooks.filter(({ blocks }) => blocks === 1).map(({ command }) => command);
    expect(blocking.sort()).toEqual(["gate", "lint", "loop", "screen", "tests"]);
    expect(hooks.filter(({ failures }) => failures > 0)).toEqual([]);
    expect(findings).toEqual([]);
  });

  test("Python's exit 2 for a script that is gone is a failure", () => {
    const box = history();
    const output =
      "PreToolUse:Bash hook error: [python3 x.py]: python3: can't open file 'x.py': [Errno 2] No such file";
    box.session((session) => session.prompt("go").call("Bash", { command: "ls" }, { output, isError: true }));
    expect(byCommand(box)["python3 x.py"]).toMatchObject({ failures: 1, blocks: 0 });
  });

  test("Esc is not a time-out, even when it arrives in a later read", () => {
    const box = history();
    const cancelled = (id, more) => attachment("hook_cancelled", "Stop", { command: "wait", toolUseID: id, ...more });
    const session = box.session((each) => {
      each
        .prompt("a")
        .attach(cancelled("a", { timedOut: true }))
        .interrupt();
      each.prompt("b").attach(cancelled("b", { timedOut: false }));
      each.prompt("c").attach(cancelled("c"));
    });
    box.json("hooks");
    box.save(session.interrupt());
    expect(byCommand(box).wait.timeouts).toBe(1);
  });

  test("trouble that names no hook is given to one only if no other fits", () => {
    const box = history(
      settings({
        PostToolUse: [
          ...on("Edit", "healthy", command("limited", { timeout: 1 }), command("later", { async: true })),
          ...on("Read", command("one", { timeout: 1 }), command("two", { timeout: 1 })),
        ],
      }),
    );
    box.session((session) => {
      session
        .prompt("go")
        .edit("a")
        .attach(attachment("hook_cancelled", "PostToolUse:Edit", { toolUseID: "a" }));
      session.attach(attachment("async_hook_response", "PostToolUse:Edit", { exitCode: 1, stderr: "boom" }));
      session.read("a").attach(attachment("hook_cancelled", "PostToolUse:Read", { toolUseID: "b" }));
    });
    expect(byCommand(box)).toMatchObject({
      limited: { timeouts: 1 },
      later: { failures: 1 },
      healthy: { status: "silent", reliability: null, findings: [] },
      one: { timeouts: 0 },
      "(not named by Claude Code)": { timeouts: 1, suspects: ["one", "two"] },
    });
  });

  test("a status message stands for its hook", () => {
    const box = history(
      settings({ PostToolUse: on("Edit", command("format", { statusMessage: "Formatting files" })) }),
    );
    box.session((session) => session.prompt("go").attach(failure("PostToolUse:Edit", "Formatting files")));
    expect(box.json("hooks").hooks).toMatchObject([{ command: "format", failures: 1, reliability: null }]);
  });

  test("starts give a rate only on a host that is seen to record failures", () => {
    const box = history();
    box.session((session) => {
      for (const toolUseID of ["a", "b", "c", "d"])
        for (const name of ["quiet", "shaky"])
          session.row({
            type: "progress",
            data: attachment("hook_progress", "PostToolUse:Edit", { command: name }),
            toolUseID,
          });
      session.attach(failure("PostToolUse:Edit", "shaky", { toolUseID: "d" }));
    });
    expect(byCommand(box)).toMatchObject({
      quiet: { runsSeen: 4, reliability: null },
      shaky: { runsSeen: 4, reliability: { count: 3, of: 4 } },
    });
  });

  test("a slow hook is found, within the selected period, after its transcripts have gone", () => {
    const box = history(settings({ Stop: on("", "slow", "quick") }));
    for (let index = 0; index < 4; index++) {
      box.session((session) =>
        stop(session.prompt("go"), [
          { command: "slow", durationMs: 4000 },
          { command: "quick", durationMs: 40 },
        ]),
      );
    }
    box.json("sync");
    for (const folder of [path.join(box.config, "projects"), path.join(box.data, "cache")])
      fs.rmSync(folder, { recursive: true });
    const { slow, quick } = byCommand(box);
    expect([kindsOf(slow), slow.totalMs, kindsOf(quick)]).toEqual([["hook-slow"], 16_000, []]);
    expect(byCommand(box, "--until", "2026-06-01T10:30").slow.totalMs).toBe(8000);
  });

  test("no value in a command or in its output is kept or shared", () => {
    const text = "API=plainword ~/notify.sh correcthorse --token tiger https://hooks.example/batterystaple -phunter";
    const box = history(settings({ Stop: on("", text) }));
    box.session((session) => {
      session.prompt("go").attach(failure("Stop", text, { stderr: "error: bad password correcthorse" }));
      stop(session, [{ command: text, durationMs: 5 }]);
    });
    box.json("sync");
    const kept = JSON.stringify(readFiles(box.data)) + box.run(["hooks", "--markdown"]).stdout;
    expect(kept).toContain("~/notify.sh … --token …");
    expect(kept).not.toMatch(/plainword|correcthorse|tiger|batterystaple|hunter/);
  });

  test("a folder that looks like a key is left out of a script's path", () => {
    const { hooks } = history(settings({ Stop: on("", "bash /opt/a8f3k2m9x7q1z5/notify.sh") })).json("hooks");
    expect(hooks[0].outline).toBe("bash /opt/…/notify.sh");
  });

  test("guards' fires are counted by guard", () => {
    const fire = (id, action) =>
      JSON.stringify({ v: 1, id, ts: "2026-06-01T09:00:00Z", kind: "guard-fire", guard: "paths", action });
    const box = history({
      ".skillops/events.jsonl": `${[fire("a", "block"), fire("b", "block"), fire("c", "warn")].join("\n")}\n`,
    });
    expect(box.json("hooks").guards).toMatchObject([{ guard: "paths", blocks: 2, warnings: 1 }]);
    expect(box.json("trends").total.guardFires).toBe(3);
  });
});

describe("the audit", () => {
  const auditKinds = (box) => box.json("audit").findings.map(({ kind, severity }) => `${severity} ${kind}`);
  const fail = (box, text) => {
    for (let index = 0; index < 3; index++)
      box.session((session) => session.prompt("go").attach(failure("Stop", text)));
  };

  test("reports a failing hook until sessions have passed without it", () => {
    const box = history();
    fail(box, "notify");
    expect(auditKinds(box)).toEqual(["warning hook-failing"]);
    for (let index = 0; index < 3; index++) box.session((session) => session.prompt("go").say());
    expect(auditKinds(box)).toEqual([]);
    expect(byCommand(box).notify).toMatchObject({ status: "failed", failures: 3 });
  });

  test("does not accuse the hooks of skillops", () => {
    const box = history();
    fail(box, "node ${CLAUDE_PLUGIN_ROOT}/dist/hook.cjs");
    expect([auditKinds(box), box.json("hooks").findings]).toEqual([[], []]);
  });
});

describe("what the settings show", () => {
  test("a script is called missing or not executable only when that is sure", () => {
    const expected = {
      "~/bin/gone.sh": ["hook-missing-script"],
      '"$CLAUDE_PROJECT_DIR"/gone.sh --x': ["hook-missing-script"],
      'A=1 node "${CLAUDE_PROJECT_DIR}/gone.js"': ["hook-missing-script"],
      "cd tools && python3 gone.py": ["hook-missing-script"],
      "jq . | uv run tools/gone.py": ["hook-missing-script"],
      "./tools/plain.sh": ["hook-not-executable"],
      "$HOME/bin/fine.sh": [],
      "bash tools/plain.sh": [],
      "cd tools && bash ./plain.sh": [],
      "[ -x ./gone.sh ] && ./gone.sh": [],
      "./gone.sh || true": [],
      "if true; then ./gone.sh; fi": [],
      "make tool && ./built/tool": [],
      "$ELSEWHERE/gone.sh": [],
      '"$(git rev-parse --show-toplevel)/gone.sh"': [],
      "${TOOLS:-tools}/gone.sh": [],
      "cd $ELSEWHERE && ./gone.sh": [],
      "node -e 'require(\"./gone.js\")'": [],
      "bun run lint": [],
      "echo ./gone.sh": [],
      "on-the-path gone.sh": [],
    };
    const box = history({
      ...settings({
        Stop: on("", "$CLAUDE_PROJECT_DIR/in-some-projects.sh", command("node", { args: ["/no such/x.js"] })),
      }),
      "project/.claude/settings.json": { hooks: { SessionStart: on("", ...Object.keys(expected)) } },
      "bin/fine.sh": "#!/bin/sh\n",
      "project/tools/plain.sh": "true\n",
    });
    expect(Object.fromEntries(Object.entries(byCommand(box)).map(([text, hook]) => [text, kindsOf(hook)]))).toEqual({
      ...expected,
      "$CLAUDE_PROJECT_DIR/in-some-projects.sh": [],
      "node /no such/x.js": ["hook-missing-script"],
    });
  });

  test("a plugin's hooks are read while it is enabled", () => {
    const hooks = { hooks: { Stop: on("", "${CLAUDE_PLUGIN_ROOT}/gone.sh") } };
    const box = history({
      ".claude/skills/kit/.claude-plugin/plugin.json": { name: "kit", hooks: "./hooks/hooks.json" },
      ".claude/skills/kit/hooks/hooks.json": hooks,
    });
    expect(box.json("hooks").hooks).toMatchObject([{ status: "broken", sources: [{ plugin: "kit" }] }]);
    box.write({ ".claude/settings.json": { enabledPlugins: { "kit@skills-dir": false } } });
    expect(box.json("hooks").hooks).toEqual([]);
  });

  test("two entries for one hook are a warning if it runs twice, and nothing if they never meet", () => {
    const box = history({
      ...settings({
        PostToolUse: [...on("Edit|Write", "same", "sh -c ~/x"), ...on("Edit", "apart"), ...on("Read", "apart")],
      }),
      "project/.claude/settings.json": { hooks: { PostToolUse: on("Write", "same", 'sh -c "$HOME/x"') } },
    });
    const duplicates = box
      .json("hooks")
      .hooks.flatMap(({ command, findings }) => findings.map(({ severity }) => [command, severity]));
    expect(duplicates.sort()).toEqual([
      ["same", "info"],
      ['sh -c "$HOME/x"', "warning"],
    ]);
  });

  test.each(["PostToolUs", "posttooluse", "post_tool_use"])("the event %s is corrected", (event) => {
    const { findings } = history(settings({ [event]: on("", "format") })).json("hooks");
    expect(findings).toMatchObject([
      { kind: "hook-unknown-event", severity: "error", fix: "Rename the event to PostToolUse." },
    ]);
  });

  test("an entry of the wrong shape is reported rather than dropped", () => {
    const box = history(
      settings({ Stop: [command("notify")], Setup: on("", { type: "Command", command: "x" }, command("")) }),
    );
    expect(
      box
        .json("hooks")
        .unreadable.map(({ reason }) => reason)
        .join(),
    ).toMatch(/Stop must be a list.*needs a "type".*has no "command"/);
    expect(box.run(["hooks"]).stdout).toMatch(/^Skipped hooks in/);
  });
});
