guards: { protected-paths: true }
files: { .git/HEAD: "", sub/a.txt: "" }
cases:
  # Editing tools
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "{dir}/.env" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "{dir}/api/.env.production" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: ".ENV" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "{dir}/src/../.git/config" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "{dir}/web/node_modules/a/index.js" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "{dir}/package-lock.json" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "{dir}/.claude/settings.local.json" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: "/elsewhere/.claude/settings.json" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: 'C:\app\.env' } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: 'C:\app\.git\hooks\pre-commit' } }
  - { expect: block, payload: { tool_name: Edit }, input: { file_path: "Cargo.lock" } }
  - { expect: block, payload: { tool_name: NotebookEdit }, input: { notebook_path: "node_modules/a.ipynb" } }
  - {
      expect: block,
      payload: { tool_name: Write },
      input: { file_path: "secrets/key.pem" },
      guards: { protected-paths: { enabled: true, paths: [secrets/, "!.env.test"] } },
    }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "{dir}/.env.example" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "api/.env.local.sample" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "src/env.ts" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: ".gitignore" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: ".github/workflows/ci.yml" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "node_modules/../src/a.ts" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "docs/node_modules.md" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "package.json" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: "src/lock.json" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: ".claude/skills/a/SKILL.md" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: ".vscode/settings.json" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: 'C:\app\.env.example' } }
  - { expect: pass, payload: { tool_name: Read }, input: { file_path: ".env" } }
  - {
      expect: pass,
      payload: { tool_name: Write },
      input: { file_path: ".env.test" },
      guards: { protected-paths: { enabled: true, paths: [secrets/, "!.env.test"] } },
    }
  - name: a pattern with backslashes
    guards: &spellings { protected-paths: { enabled: true, paths: ['config\keys\*.pem', ./vault, 'app/\[id\].ts'] } }
    input: echo > config/keys/a.pem
    expect: block
  - { expect: block, guards: *spellings, input: "echo > vault/a" }
  - { expect: block, guards: *spellings, input: "echo > 'app/[id].ts'" }
  - { expect: pass, guards: *spellings, input: "echo > sub/vault/a" }

  # Shell
  - { expect: block, input: "echo A=1 >> .env" }
  - { expect: block, input: "cat > .env.local <<EOF\nA=1\nEOF" }
  - { expect: block, input: '{ echo a; echo b; } &> "$APP/.env"' }
  - { expect: block, input: "echo A=1 | sudo tee -a sub/../.env" }
  - { expect: block, input: "sed -i.bak 's/a/b/' yarn.lock" }
  - { expect: block, input: "sed -i '' -e 's/a/b/' .env" }
  - { expect: block, input: "perl -pi -e 's/a/b/' .env" }
  - { expect: block, input: "cp .env.example .env" }
  - { expect: block, input: "cp /tmp/.env sub" }
  - { expect: block, input: "cp .env{.example,}" }
  - { expect: block, input: "mv -t node_modules a.js" }
  - { expect: block, input: "cd .git && echo x > HEAD" }
  - { expect: block, input: "f=.env; : > $f" }
  - { expect: block, input: "rm -rf .git" }
  - { expect: block, input: "curl -sSo .mcp.json https://example.com/x" }
  - { expect: block, input: "echo {} > ~/.claude/settings.json" }
  - { expect: pass, input: "cat .env" }
  - { expect: pass, input: "grep KEY .env > keys.txt 2>&1" }
  - { expect: pass, input: "cp .env /tmp/backup.txt" }
  - { expect: pass, input: "cp .env .env.example" }
  - { expect: pass, input: "sed -n 1p .env" }
  - { expect: pass, input: "sed 's/a/b/' yarn.lock > copy.txt" }
  - { expect: pass, input: "sed -i 's/.env/x/' README.md" }
  - { expect: pass, input: "echo .env >> .gitignore" }
  - { expect: pass, input: 'echo "a > .env"' }
  - { expect: pass, input: "node_modules/.bin/tsc < .env" }
  - { expect: pass, input: "rm -rf node_modules package-lock.json && npm install" }
  - { expect: pass, input: "rm .git/index.lock" }
  - { expect: pass, input: "git add package-lock.json" }
  - { expect: pass, input: "(cd .git && ls); echo x > HEAD" }
  - { expect: pass, input: "docker exec app sh -c 'echo A=1 > .env'" }

  # PowerShell
  - { expect: block, input: 'Set-Content -Value "A=1" -Path .\.env', payload: { tool_name: PowerShell } }
  - { expect: block, input: '"A=1" | Out-File -Encoding utf8 api\.env', payload: { tool_name: PowerShell } }
  - { expect: block, input: "Copy-Item -Destination .env -Path .env.example", payload: { tool_name: PowerShell } }
  - { expect: block, input: 'echo A=1 >> .git\config', payload: { tool_name: PowerShell } }
  - { expect: pass, input: "Get-Content .env", payload: { tool_name: PowerShell } }
  - { expect: pass, input: "Add-Content .gitignore .env", payload: { tool_name: PowerShell } }
  - { expect: pass, input: "Copy-Item .env -Destination backup.txt", payload: { tool_name: PowerShell } }
  - { expect: pass, input: "Remove-Item -Recurse node_modules", payload: { tool_name: PowerShell } }

  # Copies and loops
  - { expect: block, input: 'for f in a.txt .env; do echo x >> "$f"; done' }
  - { expect: block, input: "find . -name a -exec sed -i s/a/b/ .env \\;" }
  - { expect: pass, input: "cp .env package-lock.json /elsewhere/backup/" }
  - { expect: pass, input: 'for f in .env .env.local; do cat "$f"; done' }
  - {
      expect: block,
      input: "rm keys/a.key",
      guards: &braces { protected-paths: { enabled: true, paths: ["*.{pem,key}"] } },
    }
  - { expect: pass, input: "rm keys/a.pub", guards: *braces }

  # Settings, and the folders that hold them
  - { expect: block, payload: { tool_name: Write }, input: { file_path: ".claude/settings.dev.json" } }
  - { expect: block, input: "rm -rf ~/.claude" }
  - { expect: block, input: "rm -rf .claude/" }
  - { expect: block, input: "rm -rf .claude/*" }
  - { expect: block, input: "mv .claude /tmp/x" }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: ".claude/skills/a/settings.json" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: ".claude/settings.md" } }
  - { expect: pass, input: "rm -rf .claude/worktrees/a ~/.claude/skills/old" }
  - { expect: pass, input: "cp -r .claude /elsewhere/backup" }
  - { expect: pass, input: "rm -rf .claude-plugin" }

  # Templates
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: ".env-example" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: ".env_example" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: ".env.tpl" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: ".env.d.ts" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: ".env.example.local" } }
  - { expect: pass, payload: { tool_name: Write }, input: { file_path: ".env.defaults" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: ".env-local" } }
  - { expect: block, payload: { tool_name: Write }, input: { file_path: ".env.distribution" } }

  # What find hands on
  - { expect: block, input: "find . -name .env -delete" }
  - { expect: block, input: "find . -name .env -exec rm {} +" }
  - { expect: block, input: "find -L . \\( -name '.env*' -o -name '*.log' \\) -delete" }
  - { expect: block, input: "find . -name .git -prune -exec rm -rf {} +" }
  - { expect: block, input: "find node_modules -name a.js -exec sed -i s/a/b/ {} +" }
  - { expect: block, input: "find . -name .env -print0 | xargs -0 rm" }
  - { expect: pass, input: "find . -name .env -exec cat {} +" }
  - { expect: pass, input: "find . -name .env | xargs grep KEY" }
  - { expect: pass, input: "find . -name .git -prune -o -name '*.orig' -delete" }
  - { expect: pass, input: "find . \\( -name .git -o -name .env \\) -prune -o -type f -exec sed -i s/a/b/ {} +" }
  - { expect: pass, input: "find . -type f ! -name .env -delete" }
  - { expect: pass, input: "find . -not \\( -name a -o -name .env \\) -delete" }
  - { expect: pass, input: "find . -name .git -prune -o -print | xargs touch" }
  - { expect: pass, input: "find . -name .env -print -o -name '*.tmp' -delete" }
  - { expect: pass, input: "find . -name node_modules -prune -exec rm -rf {} +" }
  - { expect: pass, input: "find .git -name '*.lock' -delete" }
  - { expect: pass, input: "find .claude -name '*.bak' -delete" }

  # Scratch work. The project of these cases is itself in the temporary folder.
  - { expect: pass, input: "mkdir -p /tmp/try && echo A=1 > /tmp/try/.env" }
  - { expect: pass, input: "git clone x /tmp/clone && rm -rf /tmp/clone/.git /tmp/clone/.claude" }
  - { expect: pass, input: "cp -r node_modules /tmp/try/" }
  - { expect: pass, input: 'cd "$(mktemp -d)" && echo {} > .mcp.json' }
  - { expect: pass, input: 'echo A=1 > "$TMPDIR/.env"' }
  - { expect: block, input: "echo A=1 > /tmp/../srv/app/.env" }
  - { expect: block, input: "echo A=1 > /tmpfs/.env" }
  - { expect: block, input: "echo {} > ~/.claude.json" }
