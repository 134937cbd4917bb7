-- Edits the sample in Neovim, which has read the lines of docs/editor.md.

local function wait_for(what, condition)
  assert(vim.wait(10000, condition, 20), 'no ' .. what)
end

local function line_of(text)
  return assert(vim.iter(ipairs(vim.fn.getline(1, '$'))):find(function(_, line)
    return line:find(text, 1, true)
  end), 'no line has ' .. text)
end

local function go_to(text)
  local line = line_of(text)
  vim.api.nvim_win_set_cursor(0, { line, vim.fn.getline(line):find(text, 1, true) - 1 })
end

local function codes(buffer)
  return table.concat(vim.tbl_map(function(it) return it.code end, vim.diagnostic.get(buffer)), ' ')
end

local function check_counts_and_rows()
  wait_for('counts', function()
    return vim.iter(vim.lsp.inlay_hint.get({ bufnr = 0 })):any(function(it)
      return it.inlay_hint.position.line + 1 == line_of('  test:')
        and it.inlay_hint.label == '4 jobs on pull_request, 6 on push and schedule'
    end)
  end)
  go_to('test:')
  vim.lsp.buf.hover()
  wait_for('hover', function() return vim.b.lsp_floating_preview ~= nil end)
  local shown = vim.api.nvim_buf_get_lines(vim.fn.winbufnr(vim.b.lsp_floating_preview), 0, -1, true)
  assert(table.concat(shown):find('test (macos-latest, 3.13)', 1, true), 'the hover lacks a row')
  vim.api.nvim_win_close(vim.b.lsp_floating_preview, true)
end

local function check_finding_and_fix()
  local line = line_of('make lint')
  local before = vim.fn.getline(line)
  vim.fn.setline(line, (before:gsub('ubuntu%-latest', 'ubuntu-20.04')))
  wait_for('finding in unsaved text', function() return codes(0) == 'retired-runner' end)
  go_to('ubuntu-20.04')
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
  wait_for('fix', function() return not vim.fn.getline(line):find('20.04') and codes(0) == '' end)
end

local function check_definition_and_callers()
  local caller = vim.api.nvim_get_current_buf()
  go_to('build.yml')
  vim.lsp.buf.definition()
  wait_for('jump', function() return vim.fn.expand('%:t') == 'build.yml' end)
  wait_for('server for the callee', function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
  vim.fn.setline(1, 'on: {workflow_call: {inputs: {goal: {type: string, required: true}}}}')
  wait_for('finding in the caller', function() return codes(caller) == 'invalid-call' end)
end

local function check_catalog()
  vim.cmd.edit('.github/muster.txtpb')
  wait_for('server for the catalog', function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
  vim.fn.setline(1, 'modles { name: "a" }')
  wait_for('finding in the catalog', function() return codes(0) == 'invalid-catalog' end)
end

vim.cmd.edit('.github/workflows/ci.yml')
check_counts_and_rows()
check_finding_and_fix()
check_definition_and_callers()
check_catalog()
