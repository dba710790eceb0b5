// Every call here would be harmless in the scratch folder even if its guard let it through.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { skillMd } from "../support/sandbox.ts";
import { PACKAGE, startHost, startInstalledHost } from "./harness/host.ts";
import { bash, skill, tool } from "./harness/model.ts";

const ALLOWED = ["--allowedTools", "Bash", "Write", "Edit", "Skill", "Agent"];

async function guardedHost(guards, files = {}) {
  const host = await startInstalledHost(files);
  const git = (...args) => execFileSync("git", args, { cwd: host.project, env: host.env, encoding: "utf8" });
  git("init", "-q", "-b", "main");
  for (const words of guards) await host.json("guard", "enable", ...[words].flat());
  return {
    ...host,
    git,
    save: (name, content) => tool("Write", { file_path: path.join(host.project, name), content }),
    has: (name) => fs.existsSync(path.join(host.project, name)),
    told: () => JSON.stringify(host.model.requests.at(-1).body.messages),
    fired: async () =>
      Object.fromEntries(
        (await host.json("guard", "list")).guards.flatMap(({ name, fires }) => (fires ? [[name, fires]] : [])),
      ),
  };
}

test("the blocking guards stop a call, tell the model why, and are signals on the run", async () => {
  const host = await guardedHost(["protected-paths", "destructive-commands", "bulk-staging", "test-first"], {
    ".claude/skills/ship/SKILL.md": skillMd("ship"),
    "project/redis-cli": "#!/bin/sh\ntouch flushed\n",
  });
  const turns = [
    skill("ship"),
    host.save(".env", "A=1"),
    bash("./redis-cli FLUSHALL"),
    bash("git add -A"),
    host.save("cart.js", "1"),
    host.save("cart.test.js", "1"),
    host.save("cart.js", "1"),
    bash("git add cart.js"),
  ];
  await host.print("go", turns, ALLOWED);
  expect([".env", "flushed", "cart.js"].map(host.has)).toEqual([false, false, true]);
  expect(host.git("ls-files")).toBe("cart.js\n");
  expect(host.told()).toContain("then name the files");
  const fired = { "protected-paths": 1, "destructive-commands": 1, "bulk-staging": 1, "test-first": 1 };
  expect(await host.fired()).toEqual(fired);
  const [{ signals }] = (await host.json("runs")).runs;
  expect(signals.filter(({ kind }) => kind === "guard-fire").map(({ reason }) => reason)).toEqual(Object.keys(fired));
});

test("the warning guards reach the model", async () => {
  const host = await guardedHost([
    ["after-edit", "--files", "*.js", "--command", "node --check {file}"],
    ["agent-model", "--model", "haiku"],
  ]);
  const delegate = (more) => tool("Agent", { description: "d", prompt: "SUB-TASK", run_in_background: false, ...more });
  host.model.threads["SUB-TASK"] = [];
  await host.print(
    "go",
    [host.save("bad.js", "("), delegate({ model: "sonnet" }), delegate({}), delegate({ model: "haiku" })],
    ALLOWED,
  );
  expect(host.told()).toMatch(/after-edit.*SyntaxError.*agent-model/);
  expect(await host.fired()).toEqual({ "after-edit": 1, "agent-model": 2 });
});

test("verify-write notices a file that another hook lost", async () => {
  const host = await guardedHost(["verify-write"]);
  // It finishes long before Node has started for the guard.
  const losesIt = {
    matcher: "Write",
    hooks: [{ type: "command", command: "rm", args: [path.join(host.project, "a.txt")] }],
  };
  host.write({ ".claude/settings.json": { hooks: { PostToolUse: [losesIt] } } });
  await host.print("go", [host.save("a.txt", "text"), host.save("b.txt", "text")], ALLOWED);
  expect(host.told()).toContain("the file is missing");
  expect(await host.fired()).toEqual({ "verify-write": 1 });
});

test("tests-at-stop sends the model back once, and only when files changed", async () => {
  const host = await guardedHost([["tests-at-stop", "--project", "--command", "echo 3 failing; exit 1"]]);
  await host.print("a question", ["An answer."], ALLOWED);
  expect(host.model.requests).toHaveLength(1);
  await host.print("go", [bash("echo 1 > a.txt"), "Done.", bash("echo 2 >> a.txt"), "They still fail."], ALLOWED);
  expect(host.model.requests).toHaveLength(4);
  expect(host.told()).toContain("3 failing");
  expect(await host.fired()).toEqual({ "tests-at-stop": 1 });
});

test("compaction-handoff restores the state of the work", async () => {
  const host = await guardedHost(["compaction-handoff"], { ".claude/skills/ship/SKILL.md": skillMd("ship") });
  await host.print("go", [skill("ship"), host.save("notes.txt", "text"), "Done."], ALLOWED);
  await host.print("/compact", ["<summary>Work so far.</summary>"], ["--continue"]);
  const { prompt } = await host.print("carry on", [], ["--continue"]);
  expect(prompt).toMatch(/Branch: "main"\nUntracked: "notes.txt"\nSkill loaded last: "ship"/);
  expect(await host.fired()).toEqual({ "compaction-handoff": 1 });
});

test.each([
  ["user", ""],
  ["project", " --scope project"],
  ["local", " --scope local"],
])("a marketplace install for %s scope shadows the guards until it is removed as advised", async (scope, option) => {
  const host = await startHost({ "project/a.txt": "" });
  await host.run("git", ["init", "-q"]);
  await host.claude("plugin", "marketplace", "add", PACKAGE);
  await host.claude("plugin", "install", "skillops@skillops", "--scope", scope);
  const isBlocked = async () => {
    await host.print("go", [bash("git add -A")], ALLOWED);
    await host.settled();
    return JSON.stringify(host.model.requests.at(-1).body.messages).includes("then name the files");
  };
  const removal = `plugin uninstall skillops@skillops${option}`;
  const advice = async (...args) => (await host.skillops(...args, "--json")).stdout;

  for (const args of [["guard", "enable", "bulk-staging"], ["doctor"]]) {
    expect(await advice(...args)).toContain(`\`claude ${removal}\`, then \`skillops install\``);
  }
  for (const args of [["install", "--yes"], ["guard", "enable", "bulk-staging"], ["guard", "list"], ["doctor"]]) {
    expect(await advice(...args)).toContain(`\`claude ${removal}\`.`);
  }
  expect((await host.skillops("doctor")).status).toBe(1);
  expect(await isBlocked()).toBe(false);

  await host.claude("plugin", "disable", "skillops@skillops", "--scope", scope);
  expect(await advice("guard", "list")).toContain(removal);
  expect(await isBlocked()).toBe(false);

  expect(await host.claude(...removal.split(" "))).toMatchObject({ status: 0 });
  expect((await host.json("guard", "list")).obstacle).toBeNull();
  expect(await isBlocked()).toBe(true);
  expect((await host.json("doctor")).problems).toEqual([]);
});
