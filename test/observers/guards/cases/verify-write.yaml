guards: { verify-write: true }
payload: { hook_event_name: PostToolUse, tool_name: Write }
files: { empty.txt: "", full.txt: text }
cases:
  - { expect: warn, output: is missing, input: { file_path: "{dir}/gone.txt", content: text } }
  - { expect: warn, output: is empty, input: { file_path: empty.txt, content: text } }
  - { expect: warn, payload: { tool_name: Edit }, input: { file_path: empty.txt, old_string: a, new_string: b } }
  - { expect: pass, input: { file_path: full.txt, content: text } }
  - { expect: pass, input: { file_path: empty.txt, content: "" } }
  - { expect: pass, payload: { tool_name: Edit }, input: { file_path: empty.txt, old_string: a, new_string: "" } }
  - name: a write that is held for review
    payload: { tool_response: { staged: true } }
    input: { file_path: gone.txt, content: text }
    expect: pass
