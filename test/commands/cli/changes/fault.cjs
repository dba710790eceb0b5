// Preloaded into the CLI. From its first look at the amendment lock, it counts the calls that change the disk, and
// at the one numbered FAULT_AT it dies, finds the disk full from then on, or has someone else edit FAULT_FILE.
const fs = require("node:fs");

const { FAULT, FAULT_AT, FAULT_FILE } = process.env;
const { appendFileSync, mkdir, writeFileSync } = fs;
const NEEDS_SPACE = ["writeFileSync", "appendFileSync"];
let calls;

fs.mkdir = (folder, ...rest) => {
  if (String(folder).endsWith("amend.lock")) calls ??= 0;
  return mkdir(folder, ...rest);
};

let isInside = false;
for (const name of [...NEEDS_SPACE, "renameSync", "unlinkSync", "rmSync", "rmdirSync", "mkdirSync", "chmodSync"]) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (calls === undefined || isInside) return real(...args);
    const past = calls++ - Number(FAULT_AT);
    isInside = true;
    try {
      if (past === 0) fs.writeSync(2, `fault at ${name}\n`);
      const isTorn = NEEDS_SPACE.includes(name) && (FAULT === "full" ? past >= 0 : FAULT === "kill" && past === 0);
      if (isTorn) (name === "writeFileSync" ? writeFileSync : appendFileSync)(args[0], args[1].slice(0, 9));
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
