/* Loading and calling Treadle programs from C. Any thread may call any of these. */
#ifndef TREADLE_TREADLE_H
#define TREADLE_TREADLE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TreadleProgram TreadleProgram;
/* A number, a row-major array, or a record of values. One thread at a time may use it. */
typedef struct TreadleValue TreadleValue;

typedef struct {
  const char* name;
  TreadleValue* value;
} TreadleNamed;

/* A function that fails gives NULL, and this is then the reason, until the thread's next failure.
 * Given a NULL from such a failure, a function fails too and keeps that reason. */
const char* treadle_error(void);

TreadleProgram* treadle_load(const char* path);
TreadleProgram* treadle_compile(const char* text);
/* A module of the standard library, or that of an application. */
TreadleProgram* treadle_library(const char* name);
void treadle_free_program(TreadleProgram* program);

/* `type` is a name such as "f32", "i64" or "c32". The number is copied. */
TreadleValue* treadle_number(const char* type, const void* number);
/* The elements are used where they lie, and must outlive the value. Only `inout` changes them. */
TreadleValue* treadle_array(const char* type, size_t rank, const int64_t* shape, void* elements);
/* A struct, or with NULL names a tuple. An array of structs is a record of arrays. The fields
 * remain the caller's to free. */
TreadleValue* treadle_record(size_t count, const TreadleNamed* fields);
void treadle_free(TreadleValue* value);

/* Runs a `pub fn` on a device such as "auto", "cpu" or "cuda:1", and updates its `inout`
 * arguments. The result of a function that gives none is a record without fields. */
TreadleValue* treadle_call(const TreadleProgram* program, const char* function, const char* device,
                           size_t count, const TreadleNamed* arguments);

/* A field of a record as a new value. Those of a tuple are "0", "1" and so on. */
TreadleValue* treadle_field(const TreadleValue* record, const char* name);
/* The extents of an array, with their count in `rank`. */
const int64_t* treadle_shape(const TreadleValue* array, size_t* rank);
/* The elements, which must have exactly this type, on the host and until the value is changed. */
const void* treadle_elements(const TreadleValue* value, const char* type);

#ifdef __cplusplus
}
#endif

#endif
