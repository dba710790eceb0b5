import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { DIST, sandbox, skillMd } from "../../support/sandbox.ts";

test("the answer is the same when the bytecode is another Node's, or V8 rejects it", () => {
  const box = sandbox({ ".claude/skills/a/SKILL.md": skillMd("a", "See [the guide](gone.md).") });
  const dist = path.join(box.home, "dist");
  fs.cpSync(DIST, dist, { recursive: true });
  const findingsWith = (...flags) => {
    const args = [...flags, path.join(dist, "skillops.cjs"), "audit", "--json"];
    return JSON.parse(spawnSync(process.execPath, args, { env: box.env, cwd: box.project }).stdout).findings;
  };
  const { findings } = box.json("audit");
  expect(findings).toContainEqual(expect.objectContaining({ kind: "broken-link" }));
  expect(findingsWith("--no-lazy-feedback-allocation")).toEqual(findings);

  const bytecode = fs.readdirSync(path.join(dist, "compiled")).filter((name) => name.includes(process.version));
  expect(bytecode).not.toEqual([]);
  for (const name of bytecode) fs.rmSync(path.join(dist, "compiled", name));
  expect(findingsWith()).toEqual(findings);
});
