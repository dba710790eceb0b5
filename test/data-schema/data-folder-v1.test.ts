// A data folder in format 1, beside the skills that it describes and with no transcripts. Never edit it to pass.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { readFiles, sandbox, skillMd } from "../support/sandbox.ts";

const FIXTURE = path.resolve(import.meta.dirname, "../fixtures/data-folder-v1");
const stored = readFiles(path.join(FIXTURE, "skillops"));

function opened() {
  const box = sandbox();
  fs.cpSync(path.join(FIXTURE, "skillops"), box.data, { recursive: true });
  fs.cpSync(path.join(FIXTURE, "claude"), box.config, { recursive: true });
  const install = { scope: "user", installPath: path.join(box.config, "plugins/cache/market/kit/1.0.0") };
  box.write({ ".claude/plugins/installed_plugins.json": { version: 2, plugins: { "kit@market": [install] } } });
  return box;
}

test("its runs, ratings, hooks, events and configuration open whole, and its records stay as they were", () => {
  const box = opened();
  expect(box.json("runs").runs.map(({ skill, outcome, version }) => [skill, outcome, version])).toEqual([
    ["deploy", "failure", "9219c266c556"],
    ["deploy", "failure", "9219c266c556"],
    ["deploy", "failure", "9219c266c556"],
    ["kit:lint", "success", "1902b88de930"],
    ["kit:lint", "success", "e47a90dcc914"],
    ["kit:lint", "success", "e47a90dcc914"],
  ]);
  expect(box.json("runs").runs[2]).toMatchObject({ rating: "bad", note: "it skipped the migration" });
  expect(box.json("hooks").hooks.map(({ command, failures }) => [command, failures])).toEqual([
    ["format", 1],
    ["notify", 0],
  ]);
  expect(box.json("trends", "--until", "2026-06-03").periods.at(-1)).toMatchObject({ runs: 6, compactions: 1 });
  expect(box.json("guard", "list").guards.filter(({ enabled }) => enabled)).toMatchObject([{ name: "bulk-staging" }]);

  const { problems } = JSON.parse(box.run(["doctor", "--json"]).stdout);
  expect(problems.filter(({ check }) => check === "Ledger" || check === "Configuration")).toEqual([]);
  expect(readFiles(box.data)).toMatchObject(
    Object.fromEntries(Object.entries(stored).filter(([name]) => /\.jsonl$|^store/.test(name))),
  );
});

test("its versions can be restored and its proposals applied", () => {
  const box = opened();
  expect(box.json("history", "deploy").versions.map(({ number, rolledBack }) => [number, rolledBack])).toEqual([
    [1, false],
    [2, true],
    [1, false],
  ]);
  box.json("rollback", "deploy", "v2", "--yes");
  expect(box.read(".claude/skills/deploy/SKILL.md")).toBe(skillMd("deploy", "Deploy with `python3 ship.py`."));
  box.json("amend", "price", "p936852a", "--yes");
  expect(box.read(".claude/skills/price/SKILL.md")).toContain("It costs \\$1 each.");
});

test("its overlay and its trial are still served", () => {
  const box = opened();
  fs.rmSync(path.join(box.data, "served.json"));
  expect(box.json("trial").trials).toMatchObject([{ skill: "kit:lint", trial: { status: "running" } }]);
  expect(JSON.parse(box.read(".skillops/served.json"))).toMatchObject([
    { name: "kit:lint", overlay: { base: "Old.\n", patched: "New.\n" }, trial: { patched: "Newer.\n" } },
  ]);
});
