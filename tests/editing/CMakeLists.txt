treadle_test(editing LIBRARIES treadle_editing test_support)

find_program(NEOVIM nvim)
if(NEOVIM)
  treadle_test_entry(editing.neovim
    ${CMAKE_COMMAND} -E env TREADLE=$<TARGET_FILE:treadle> XDG_STATE_HOME=${CMAKE_CURRENT_BINARY_DIR}
    ${NEOVIM} --headless --clean -n -S ${CMAKE_CURRENT_SOURCE_DIR}/neovim.lua)
else()
  message(WARNING "The language server is not tested through an editor; that needs neovim")
endif()
