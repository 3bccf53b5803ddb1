-- Drives `treadle lsp` through Neovim's own client.
local function session()
  local path = vim.fn.tempname() .. " é.tdl"
  vim.cmd("edit " .. vim.fn.fnameescape(path))
  local function type_in(first, last, lines) vim.api.nvim_buf_set_lines(0, first, last, true, lines) end
  local function await(what, holds) assert(vim.wait(60000, holds, 20), "never: " .. what) end
  type_in(0, -1, {
    "/// One more.",
    "fn next(x:i32)->i32{return x+1;}",
    "pub fn f(inout a: [n]i32) {",
    "parallel i in 1..n { a[i] = next(a[i - 1]); }",
    "}",
  })

  local status
  local id = vim.lsp.start_client({
    cmd = { os.getenv("TREADLE"), "lsp" },
    on_exit = function(code) status = code end,
  })
  vim.lsp.buf_attach_client(0, id)
  await("the race is shown", function() return #vim.diagnostic.get(0) == 1 end)
  local race = vim.diagnostic.get(0)[1]
  assert(race.lnum == 3 and race.message:find("another"), vim.inspect(race))

  type_in(3, 4, { "parallel i in 1..n { a[i] = next(a[i]); }" })
  await("the mended race goes", function() return #vim.diagnostic.get(0) == 0 end)

  local function ask(method)
    local place = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = 3, character = 29 } }
    return vim.lsp.buf_request_sync(0, "textDocument/" .. method, place, 60000)[id].result
  end
  assert(ask("hover").contents.value:find("One more."))
  assert(vim.deep_equal(ask("definition").range.start, { line = 1, character = 3 }))
  vim.lsp.util.apply_text_edits(ask("formatting"), vim.api.nvim_get_current_buf(), "utf-16")
  local lines = vim.api.nvim_buf_get_lines(0, 0, -1, true)
  assert(#lines == 5 and lines[2] == "fn next(x: i32) -> i32 { return x + 1; }", vim.inspect(lines))

  vim.lsp.stop_client(id)
  await("the server ends", function() return status ~= nil end)
  assert(status == 0, "exit status " .. status)
end

local is_done, fault = pcall(session)
if not is_done then io.stderr:write(fault .. "\n") end
vim.cmd(is_done and "qall!" or "cquit")
