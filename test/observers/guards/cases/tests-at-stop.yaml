guards:
  tests-at-stop: { enabled: true, command: node check.cjs }
payload: { hook_event_name: Stop, stop_hook_active: false }
files: { check.cjs: "console.log('2 failed'); process.exit(1)" }
cases:
  - name: an edit, and the tests fail
    before:
      - &prompt { hook_event_name: UserPromptSubmit }
      - &edit { hook_event_name: PostToolUse, tool_name: Edit, tool_input: { file_path: a.js } }
    expect: block
    output: 2 failed
  - { expect: block, name: an edit in a turn that was interrupted, before: [*prompt, *edit, *prompt] }
  - { expect: pass, name: the tests pass, before: [*prompt, *edit], files: { check.cjs: "" } }
  - { expect: pass, name: nothing changed, before: [*prompt] }
  - { expect: pass, name: the second stop of a turn, before: [*edit], payload: { stop_hook_active: true } }
  - { expect: pass, name: an edit in an earlier turn, before: [*edit, { hook_event_name: Stop }, *prompt] }
  - name: a subagent is still at work
    before: [*edit]
    payload: { background_tasks: [{ type: subagent, status: running }] }
    expect: pass
  - name: a workflow is about to start
    before: [*edit]
    payload: { background_tasks: [{ type: workflow, status: pending }] }
    expect: pass
  - name: a server is left running
    before: [*edit]
    payload: { background_tasks: [{ type: shell, status: running }] }
    expect: block
