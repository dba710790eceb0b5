// Preloaded into the CLI, so that its pipes pass for a terminal of the size in COLUMNS and LINES.
if (require("node:worker_threads").isMainThread) {
  Object.assign(process.stdout, { isTTY: true, columns: Number(process.env.COLUMNS), rows: Number(process.env.LINES) });
  Object.assign(process.stdin, { isTTY: true, setRawMode() {} });
}
