// `npm run test:host [-- <vitest arguments>]`
import { launch } from "./harness/launch.ts";

const vitest = ["node_modules/vitest/vitest.mjs", "run", "--project", "host", "--no-file-parallelism"];
process.exitCode = launch([...vitest, ...process.argv.slice(2)]).status ?? 1;
