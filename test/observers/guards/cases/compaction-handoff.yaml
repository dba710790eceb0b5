guards:
  compaction-handoff: { enabled: true, reminders: [Use pnpm.] }
payload: { hook_event_name: SessionStart, source: compact }
files: {}
cases:
  - { expect: warn, output: Use pnpm., before: [{ hook_event_name: PreCompact }] }
  - { expect: pass, name: an ordinary start, payload: { source: startup } }
  - { expect: pass, name: nothing to restore, guards: { compaction-handoff: true } }
