guards: { test-first: true }
files:
  src/old.ts: ""
  src/cart.test.ts: ""
  src/other.ts: ""
  tests/unit/test_price_list.py: ""
  app/src/test/java/OrderTest.java: ""
  pkg/tax_test.go: ""
cases:
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "{dir}/src/user.ts" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "src/car.ts" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "lib/price.py" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "other/tax.go" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "src/contest.ts" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "src/lib2.rs" } }
  - { expect: block, input: "cat > src/user.ts <<EOF\nexport {}\nEOF" }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "src/old.ts" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "src/cart.ts" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "shop/price_list.py" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "app/src/main/java/Order.java" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "pkg/tax.go" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "src/user.test.ts" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "tests/helper.py" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "README.md" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "vite.config.ts" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "src/api.d.ts" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "/elsewhere/try.py" } }
  - {
      expect: pass,
      payload: { tool_name: Write },
      input: { file_path: "legacy/a.ts" },
      guards: { test-first: { enabled: true, exempt: [legacy/] } },
    }
  - {
      expect: pass,
      payload: { tool_name: Write },
      input: { file_path: src/sum.rs, content: "#[cfg(test)] mod tests {}" },
    }
  - { expect: pass, input: "touch src/user.ts src/user.spec.ts" }
  - { expect: pass, input: "mv src/old.ts src/new.ts" }

  # Tests, by the conventions of other tools
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "app/tests.py" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "src/Button.cy.tsx" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "src/foo.test-d.ts" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "app/src/androidTest/java/Helper.kt" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "ShopUITests/Robot.swift" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "cypress/support/commands.ts" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "src/latest/Testimonial.tsx" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "src/policy.ts" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "src/AUDIT.java" } }

  # Sources that have such a test
  - {
      expect: pass,
      payload: { tool_name: Write },
      input: { file_path: "src/main/java/Foo.java" },
      files: { src/test/java/TestFoo.java: "" },
    }
  - {
      expect: pass,
      payload: { tool_name: Write },
      input: { file_path: "src/main/java/Foo.java" },
      files: { src/test/java/FooIT.java: "" },
    }
  - {
      expect: pass,
      payload: { tool_name: Write },
      input: { file_path: "src/main/java/Foo.java" },
      files: { src/test/groovy/FooSpec.groovy: "" },
    }
  - {
      expect: pass,
      payload: { tool_name: Write },
      input: { file_path: "src/Button.tsx" },
      files: { src/Button.cy.tsx: "" },
    }
  - {
      expect: pass,
      payload: { tool_name: Write },
      input: { file_path: "lib/user.ex" },
      files: { test/user_test.exs: "" },
    }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "app/models.py" }, files: { app/tests.py: "" } }
  - {
      expect: block,
      payload: { tool_name: Write },
      input: { file_path: "app/api/views.py" },
      files: { app/tests.py: "" },
    }

  # Configuration, types and migrations
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "jest.setup.js" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "vitest.setup.ts" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "karma.conf.js" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "gulpfile.js" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "config.py" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "app/settings.py" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "src/config.ts" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "config/routes.rb" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "src/types/user.ts" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "db/migrate/2027_add_x.rb" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "alembic/versions/abc_add.py" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "Shop/Migrations/Init.cs" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "src/configure.ts" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "src/prototypes/user.ts" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "src/Settings.tsx" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "src/migrate.ts" } }

  # What lies among the tests without being one
  - {
      expect: block,
      payload: { tool_name: Write },
      input: { file_path: "src/user.ts" },
      files: { tests/fixtures/user.json: "" },
    }
  - {
      expect: block,
      payload: { tool_name: Write },
      input: { file_path: "src/user.ts" },
      files: { tests/fixtures/user.ts: "" },
    }
  - {
      expect: block,
      payload: { tool_name: Write },
      input: { file_path: "src/report.ts" },
      files: { tests/report.md: "" },
    }
  - {
      expect: block,
      payload: { tool_name: Write },
      input: { file_path: "src/user.ts" },
      files: { src/user.spec.md: "" },
    }
