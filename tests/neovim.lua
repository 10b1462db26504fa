-- Headless Neovim at work on the buffer that it was started with. It prints what it saw as JSON.
local seen = {}
local function hints()
  local words = {}
  for _, hint in ipairs(vim.diagnostic.get(0, { severity = vim.diagnostic.severity.HINT })) do
    table.insert(words, vim.api.nvim_buf_get_text(0, hint.lnum, hint.col, hint.end_lnum, hint.end_col, {})[1])
  end
  table.sort(words)
  return words
end
local function wait_for_hints(count)
  assert(vim.wait(30000, function() return #hints() == count end), vim.inspect(hints()))
end
local function choose(word, title)
  vim.fn.search(word, "cw")
  vim.lsp.buf.code_action({ filter = function(action) return vim.startswith(action.title, title) end, apply = true })
end

wait_for_hints(2)
seen.hints = hints()
choose("loom", "Link “loom” to Loom")
wait_for_hints(1)
choose("wool", "Never link “wool”")
wait_for_hints(0)
vim.cmd.write()
vim.fn.search("loom", "cw")
vim.lsp.buf.definition()
assert(vim.wait(30000, function() return vim.fn.expand("%:t") ~= "a.md" end))
seen.followed = vim.fn.expand("%:t")
io.stdout:write(vim.json.encode(seen))
