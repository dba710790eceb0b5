// Preloaded into the CLI. It counts the calls that change the disk, from the start or from its first look at the lock
// FAULT_AFTER. At the one numbered FAULT_AT it dies halfway, finds the disk full from then on, or has someone else
// edit FAULT_FILE.
const fs = require("node:fs");

const { FAULT, FAULT_AFTER, FAULT_AT, FAULT_FILE } = process.env;
const { appendFileSync, mkdir, writeFileSync } = fs;
const NEEDS_SPACE = ["writeFileSync", "appendFileSync"];
let calls = FAULT_AFTER ? undefined : 0;

fs.mkdir = (folder, ...rest) => {
  if (String(folder).endsWith(`${FAULT_AFTER}.lock`)) calls ??= 0;
  return mkdir(folder, ...rest);
};

let isInside = false;
for (const name of [...NEEDS_SPACE, "renameSync", "unlinkSync", "rmSync", "rmdirSync", "mkdirSync", "chmodSync"]) {
  const real = fs[name];
  fs[name] = (...args) => {
    const changesNothing = name === "mkdirSync" && fs.existsSync(args[0]);
    if (calls === undefined || isInside || changesNothing) return real(...args);
    const past = calls++ - Number(FAULT_AT);
    isInside = true;
    try {
      if (past === 0) fs.writeSync(2, `fault at ${name}\n`);
      const isTorn = NEEDS_SPACE.includes(name) && (FAULT === "full" ? past >= 0 : FAULT === "kill" && past === 0);
      if (isTorn)
        (name === "writeFileSync" ? writeFileSync : appendFileSync)(args[0], args[1].slice(0, args[1].length * 0.6));
      if (FAULT === "kill" && past === 0) process.kill(process.pid, "SIGKILL");
      if (isTorn)
        throw Object.assign(new Error("ENOSPC: no space left on device"), { code: "ENOSPC", syscall: "write" });
      if (FAULT === "edit" && past === 0) appendFileSync(FAULT_FILE, "Typed meanwhile.\n");
      return real(...args);
    } finally {
      isInside = false;
    }
  };
}
