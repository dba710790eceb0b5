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
