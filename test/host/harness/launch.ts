// Gets Claude Code and the packed skillops ready, then starts a process that can reach neither the network nor the
// environment of whoever runs the tests.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const HOST_VERSION = "2.1.358";
const REPOSITORY = path.resolve(import.meta.dirname, "../../..");

const npm = (args) =>
  execFileSync("npm", [...args, "--no-audit", "--no-fund", "--loglevel=error"], {
    cwd: REPOSITORY,
    stdio: ["ignore", "ignore", "inherit"],
  });

/** At 326 MB it is no dev dependency. `SKILLOPS_TEST_CLAUDE` names a copy that is already there. */
function claudeBinary() {
  if (process.env.SKILLOPS_TEST_CLAUDE) return path.resolve(process.env.SKILLOPS_TEST_CLAUDE);
  const caches = process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache");
  const folder = path.join(caches, "skillops-tests", `claude-code-${HOST_VERSION}`);
  const finished = path.join(folder, "installed");
  if (!fs.existsSync(finished)) {
    console.error(`Installing Claude Code ${HOST_VERSION} into ${folder}`);
    npm(["install", "--prefix", folder, `@anthropic-ai/claude-code@${HOST_VERSION}`]);
    fs.writeFileSync(finished, "");
  }
  return path.join(folder, "node_modules/.bin/claude");
}

/** Packs the checkout, which builds it, and installs the tarball as a user would. Returns the package's folder. */
function installTarball(scratch) {
  npm(["pack", "--pack-destination", scratch]);
  const [tarball] = fs.readdirSync(scratch);
  npm(["install", "--global", "--offline", "--prefix", scratch, path.join(scratch, tarball)]);
  return path.join(scratch, "lib/node_modules/skillops");
}

/** The words that put a command in a network namespace with only loopback, where the machine allows one. */
function loopbackOnly() {
  const words = ["unshare", process.getuid() === 0 ? "-n" : "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
  if (spawnSync(words[0], [...words.slice(1), "true"]).status === 0) return words;
  console.error("No network namespace is available; Claude Code is kept local only by its environment.");
  return [];
}

/** Runs Node with `args` where `startHost` works, and returns the result of `spawnSync`. */
export function launch(args, options = {}) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "skillops package-"));
  try {
    const env = {
      PATH: process.env.PATH,
      HOME: scratch,
      NO_COLOR: "1",
      SKILLOPS_TEST_CLAUDE: claudeBinary(),
      SKILLOPS_TEST_PACKAGE: installTarball(scratch),
    };
    const [command, ...rest] = [...loopbackOnly(), process.execPath, ...args];
    return spawnSync(command, rest, { cwd: REPOSITORY, env, stdio: "inherit", ...options });
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
