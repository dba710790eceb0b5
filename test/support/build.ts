import { execFileSync } from "node:child_process";

/** Tests run the bundles that users run, so they are rebuilt first. */
export default function setup() {
  execFileSync(process.execPath, ["esbuild.config.mjs"], { stdio: "inherit" });
}
