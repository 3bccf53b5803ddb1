/* The C interface, from a C compiler. */
#include <assert.h>
#include <string.h>
#include <treadle/treadle.h>

int main(void) {
  TreadleProgram* program = treadle_compile(
      "struct Line { slope: f32, offset: f32 }"
      "pub fn apply(line: Line, inout x: [n]f32) -> (total: f32, old: [n]f32) {"
      "    let old = x; x = line.slope * x + line.offset; return (sum(x), old); }");
  float x[3] = {1, 2, 3}, slope = 2, offset = 1;
  const int64_t count = 3;
  TreadleNamed line[] = {{"slope", treadle_number("f32", &slope)},
                         {"offset", treadle_number("f32", &offset)}};
  TreadleNamed arguments[] = {{"line", treadle_record(2, line)},
                              {"x", treadle_array("f32", 1, &count, x)}};
  TreadleValue* result = treadle_call(program, "apply", "auto", 2, arguments);
  TreadleValue* total = treadle_field(result, "total");
  TreadleValue* old = treadle_field(result, "1");
  size_t rank = 0;
  assert(x[2] == 7 && *(const float*)treadle_elements(total, "f32") == 15);
  assert(treadle_shape(old, &rank)[0] == 3 && rank == 1);
  assert(((const float*)treadle_elements(old, "f32"))[2] == 3);

  assert(!treadle_elements(total, "f64") && strstr(treadle_error(), "holds f32, not f64"));
  assert(!treadle_call(program, "apply", "cpu", 1, arguments) && strstr(treadle_error(), "`x: [n]f32`"));
  assert(!treadle_field(treadle_call(treadle_library("absent"), "f", "cpu", 0, NULL), "0"));
  assert(strstr(treadle_error(), "no module `absent`"));

  TreadleValue* all[] = {line[0].value, line[1].value, arguments[0].value, arguments[1].value,
                         result,        total,         old};
  for (size_t i = 0; i < sizeof all / sizeof *all; ++i) treadle_free(all[i]);
  treadle_free_program(program);
  return 0;
}
