import fs from "node:fs";
import path from "node:path";

/** The whole lines of a ledger file as they stand, without running anything that would catch up. */
export function ledgerLines(dataFolder, name) {
  const file = path.join(dataFolder, name);
  const lines = fs.existsSync(file) ? fs.readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}
