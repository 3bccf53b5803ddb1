# The script behind treadle_embed.
set(code "#include <string_view>\nnamespace treadle::embedded {\n")
string(APPEND code "std::string_view ${FUNCTION}(std::string_view name) {\n")
foreach(path IN LISTS FILES)
  get_filename_component(name "${path}" NAME)
  file(READ "${path}" text)
  string(APPEND code "  if (name == \"${name}\") return R\"embedded(${text})embedded\";\n")
endforeach()
file(WRITE "${OUTPUT}" "${code}  return {};\n}\n}\n")
