import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { readFiles, skillMd } from "../support/sandbox.ts";
import { PACKAGE, startHost } from "./harness/host.ts";
import { skill } from "./harness/model.ts";

const GREET = { "project/.claude/skills/greet/SKILL.md": skillMd("greet") };

async function expectObserving(host) {
  // The mod reports loads only once a hook has created the data folder.
  await host.print("hello");
  await host.settled();
  await host.print("say hello", [skill("greet"), { blocks: "Greeted.", delay: 1500 }]);
  await host.settled();
  expect(new Set(host.ledger("usage.jsonl").map(({ source }) => source))).toEqual(
    new Set(["hook", "mod", "transcript"]),
  );
  expect((await host.print("/audit-skills greet")).prompt).toMatch(/<report>[\s\S]*greet[\s\S]*<\/report>/);
  expect((await host.json("doctor")).problems).toEqual([]);
}

test("the package and the installed copy are valid plugins with no dependencies", async () => {
  const host = await startHost();
  const { folder } = await host.json("install", "--yes");
  for (const target of [PACKAGE, path.join(PACKAGE, ".claude-plugin/plugin.json"), folder]) {
    expect(await host.claude("plugin", "validate", "--strict", target)).toMatchObject({ status: 0 });
  }
  expect(fs.existsSync(path.join(PACKAGE, "node_modules"))).toBe(false);
});

test("the install keeps working after the package that it came from is deleted", async () => {
  const host = await startHost(GREET);
  const npxCache = path.join(host.home, "npx cache");
  fs.cpSync(PACKAGE, npxCache, { recursive: true });
  await host.run(process.execPath, [path.join(npxCache, "dist/skillops.cjs"), "install", "--yes"]);
  fs.rmSync(npxCache, { recursive: true });
  await expectObserving(host);
});

test("a project's install is loaded", async () => {
  const host = await startHost(GREET);
  await host.json("install", "--scope", "project", "--yes");
  await expectObserving(host);
});

test("the package is a marketplace that the host installs from", async () => {
  const host = await startHost(GREET);
  expect(await host.claude("plugin", "marketplace", "add", PACKAGE)).toMatchObject({ status: 0 });
  expect(await host.claude("plugin", "install", "skillops@skillops")).toMatchObject({ status: 0 });
  await expectObserving(host);
});

test("install reads the history that is there, and uninstall leaves no trace in the host's folder", async () => {
  const host = await startHost({ ...GREET, ".claude/settings.json": '{ "theme": "dark" }\n' });
  await host.print("/greet");
  const before = readFiles(host.config);
  await host.json("install", "--yes");
  expect(host.ledger("usage.jsonl")).toMatchObject([{ skill: "greet" }]);
  await host.json("uninstall", "--yes");
  expect(readFiles(host.config)).toEqual(before);

  await host.json("install", "--yes");
  await expectObserving(host);
  await host.settled();
  await host.json("uninstall", "--yes");
  const left = fs.readdirSync(host.config, { recursive: true }).filter((name) => !name.startsWith("projects"));
  expect(left.filter((name) => /skill/.test(name))).toEqual([]);
  expect(host.read(".claude/settings.json")).toBe(before["settings.json"]);
  expect(host.ledger("usage.jsonl")).not.toEqual([]);
});

test("doctor notices that the plugin was switched off in the host", async () => {
  const host = await startHost();
  await host.json("install", "--yes");
  expect(await host.claude("plugin", "disable", "skillops@skills-dir")).toMatchObject({ status: 0 });
  const { status, stdout } = await host.skillops("doctor");
  expect([status, stdout]).toEqual([1, expect.stringContaining("claude plugin enable skillops@skills-dir")]);
});
