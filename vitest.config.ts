import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    globalSetup: "test/support/build.ts",
    projects: [
      { test: { name: "product", include: ["test/**/*.test.{ts,tsx}"], exclude: ["test/host"], testTimeout: 60_000 } },
      { test: { name: "host", include: ["test/host/*.test.ts"], testTimeout: 180_000, hookTimeout: 180_000 } },
    ],
  },
});
