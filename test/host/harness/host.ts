import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { ledgerLines } from "../../support/ledger-lines.ts";
import { writeFiles } from "../../support/sandbox.ts";
import { startModel } from "./model.ts";
import { openTerminal } from "./terminal.ts";
import { waitFor } from "./wait.ts";

const API_KEY = "dummy-key-for-the-mock";
const { SKILLOPS_TEST_CLAUDE: CLAUDE, SKILLOPS_TEST_PACKAGE } = process.env;
if (!CLAUDE || !SKILLOPS_TEST_PACKAGE) throw new Error("Start the real-host tests with `npm run test:host`.");

/** The folder of the package, installed from its tarball. */
export const PACKAGE = SKILLOPS_TEST_PACKAGE;

function isRunningFrom(folders) {
  const processes = execFileSync("ps", ["-Aww", "-o", "args="], { encoding: "utf8" });
  return folders.some((folder) => processes.includes(folder));
}

/**
 * The real Claude Code in a scratch home whose path has a space in it, talking to a scripted model. `files` are
 * relative to the home, which holds `.claude/`, `.skillops/` and `project/`, the working folder. Neither `claude` nor
 * `skillops` is on the PATH. Outside a test, pass `onFinished` to be handed the function that cleans up.
 */
export async function startHost(files = {}, onFinished = onTestFinished) {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "skillops host-")));
  const [config, data, project, bin, tmp] = [".claude", ".skillops", "project", "bin", "tmp"].map((name) =>
    path.join(home, name),
  );
  for (const folder of [config, project, bin, tmp]) fs.mkdirSync(folder);
  fs.symlinkSync(process.execPath, path.join(bin, "node"));
  const tmux = spawnSync("sh", ["-c", "command -v tmux"], { encoding: "utf8" }).stdout.trim();
  if (tmux) fs.symlinkSync(tmux, path.join(bin, "tmux"));
  const onboarded = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [API_KEY.slice(-20)], rejected: [] },
    projects: { [project]: { hasTrustDialogAccepted: true } },
  };
  writeFiles(home, { ".claude/.claude.json": onboarded, ...files });

  const model = await startModel();
  const env = {
    PATH: `${bin}:/usr/bin:/bin`,
    HOME: home,
    TMPDIR: tmp,
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    TERM: "xterm-256color",
    CLAUDE_CONFIG_DIR: config,
    SKILLOPS_HOME: data,
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: model.url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
  };

  /** Waits until no hook or background sync is left, of an install in this home or of the package itself. */
  const settled = () => waitFor(() => !isRunningFrom([home, PACKAGE]));
  const closers = [];
  onFinished(async () => {
    for (const close of closers) close();
    model.close();
    await settled();
    await fs.promises.rm(home, { recursive: true, force: true, maxRetries: 10 });
  });

  async function run(command, args) {
    const child = spawn(command, args, { cwd: project, env, stdio: ["ignore", "pipe", "pipe"], timeout: 120_000 });
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    return { status, stdout, stderr };
  }

  const host = {
    home,
    config,
    data,
    project,
    env,
    model,
    settled,
    write: (more) => writeFiles(home, more),
    read: (name) => fs.readFileSync(path.join(home, name), "utf8"),
    has: (name) => fs.existsSync(path.join(home, name)),
    /** Deletes the transcripts, as the host does after 30 days. */
    forgetTranscripts: () => fs.rmSync(path.join(config, "projects"), { recursive: true, force: true }),
    /** Runs any command to its end, in the project and with the scratch environment. */
    run,
    /** Runs `claude ...args` to its end. */
    claude: (...args) => run(CLAUDE, args),
    /** Runs `claude -p`, the model answering with `turns`. `prompt` in the result is the text that it was last given. */
    async print(typed, turns = [], args = []) {
      model.turns = [...turns];
      model.requests = [];
      const result = await host.claude("-p", typed, ...args);
      return { ...result, prompt: model.requests.at(-1)?.prompt };
    },
    /** Starts an interactive session. */
    terminal: (args = []) =>
      openTerminal({ command: [CLAUDE, ...args], cwd: project, env, model, onClose: (close) => closers.push(close) }),
    /** Runs the packaged CLI to its end. */
    skillops: (...args) => run(process.execPath, [path.join(PACKAGE, "dist/skillops.cjs"), ...args]),
    /** Runs the packaged CLI with `--json`, and fails unless it exits 0. */
    async json(...args) {
      const { status, stdout, stderr } = await host.skillops(...args, "--json");
      if (status !== 0) throw new Error(`skillops ${args.join(" ")} exited ${status}: ${stderr}`);
      return JSON.parse(stdout);
    },
    ledger: (name) => ledgerLines(data, name),
  };
  return host;
}

/** `startHost`, after `skillops install`. */
export async function startInstalledHost(files = {}, onFinished = onTestFinished) {
  const host = await startHost(files, onFinished);
  await host.json("install", "--yes");
  return host;
}
