import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";

/**
 * Installs the plugin `kit` with `files` from a marketplace, and returns a function that publishes its next release and
 * updates to it. The plugin's source is a git repository, since the host runs a plain folder in place, not from its cache.
 */
export async function installKit(host, files) {
  const repository = path.join(host.home, "kit");
  const succeeds = async (running) => {
    const { status, stderr } = await running;
    assert.equal(status, 0, stderr);
  };
  const git = (...args) =>
    succeeds(host.run("git", ["-C", repository, "-c", "user.name=a", "-c", "user.email=a@b", ...args]));
  let release = 0;
  async function publish(content) {
    const manifest = { name: "kit", version: `${++release}.0.0` };
    const all = { ".claude-plugin/plugin.json": manifest, ...content };
    host.write(Object.fromEntries(Object.entries(all).map(([name, text]) => [`kit/${name}`, text])));
    if (!fs.existsSync(path.join(repository, ".git"))) await git("init", "-q");
    await git("add", "-A");
    await git("commit", "-qm", `Release ${release}`);
  }

  await publish(files);
  const plugins = [{ name: "kit", source: { source: "url", url: pathToFileURL(repository).href } }];
  host.write({ "market/.claude-plugin/marketplace.json": { name: "market", owner: { name: "Tests" }, plugins } });
  await succeeds(host.claude("plugin", "marketplace", "add", path.join(host.home, "market")));
  await succeeds(host.claude("plugin", "install", "kit@market"));
  return async (changed) => {
    await host.settled();
    await publish(changed);
    await succeeds(host.claude("plugin", "update", "kit@market"));
  };
}
