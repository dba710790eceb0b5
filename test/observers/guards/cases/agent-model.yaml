guards:
  agent-model: { enabled: true, model: haiku, agents: { Plan: claude-opus-5-6 } }
payload: { tool_name: Agent }
cases:
  - { expect: warn, output: haiku, input: { model: opus } }
  - { expect: warn, input: { subagent_type: Plan, model: haiku } }
  - {
      expect: warn,
      input: {},
      payload: &opus { hook_event_name: PostToolUse, tool_response: { resolvedModel: claude-opus-5-6 } },
    }
  - { expect: pass, name: a call that was already warned about, input: { model: opus }, payload: *opus }
  - { expect: pass, input: { subagent_type: Plan }, payload: *opus }
  - { expect: pass, input: { subagent_type: Plan, model: opus } }
  - { expect: pass, input: { model: haiku } }
  - { expect: pass, name: the model is not known yet, input: {} }
