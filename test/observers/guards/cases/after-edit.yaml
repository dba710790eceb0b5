guards:
  after-edit:
    enabled: true
    commands: { "*.js,*.cjs": "node --check {file}" }
payload: { hook_event_name: PostToolUse, tool_name: Edit }
files: { good.js: "1;", bad.cjs: "(", bad.md: "(", "it's $(exit 1); a.js": "1;" }
cases:
  - { expect: warn, output: SyntaxError, input: { file_path: "{dir}/bad.cjs" } }
  - { expect: pass, input: { file_path: good.js } }
  - { expect: pass, input: { file_path: bad.md } }
  - { expect: pass, name: a name is never read as shell code, input: { file_path: "it's $(exit 1); a.js" } }
  - { expect: pass, name: a file outside the project, input: { file_path: /elsewhere/bad.js } }
  - name: braces
    guards:
      &braces { after-edit: { enabled: true, commands: { "*.{ts,tsx}, {lib,{a,b}}/*.js,!{gen,old}.ts": exit 1 } } }
    input: { file_path: src/a.tsx }
    expect: warn
  - { expect: warn, guards: *braces, input: { file_path: a.ts } }
  - { expect: warn, guards: *braces, input: { file_path: b/a.js } }
  - { expect: pass, guards: *braces, input: { file_path: src/a.js } }
  - { expect: pass, guards: *braces, input: { file_path: gen.ts } }
  - { expect: pass, guards: *braces, input: { file_path: old.ts } }
