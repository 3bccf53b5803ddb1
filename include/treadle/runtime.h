// The C interface between a program's compiled host code and the runtime.
#ifndef TREADLE_RUNTIME_H
#define TREADLE_RUNTIME_H

/// An integer extended by its own signedness, a float's bits, or the handle of an array.
typedef __UINT64_TYPE__ TreadleWord;

/// One call of a function. It owns the arrays, which the host code names by handles from 0 up.
typedef struct TreadleCall TreadleCall;

#define TREADLE_WHOLE (~(TreadleWord)0)

/// A verb that gives 0 has failed: the call keeps the reason, and the host code returns.
typedef struct TreadleRuntime {
  TreadleWord (*take_scalar)(TreadleCall*, int slot);
  int (*take_array)(TreadleCall*, int array, int slot);
  int (*give_scalar)(TreadleCall*, int slot, TreadleWord value);
  int (*give_array)(TreadleCall*, int slot, int array);

  int (*allocate)(TreadleCall*, int array, TreadleWord bytes, int starts_as_zeros);
  int (*release)(TreadleCall*, int array);
  int (*copy)(TreadleCall*, int target, int source);
  /// A copy after which `source` is only released.
  int (*move)(TreadleCall*, int target, int source);
  int (*swap)(TreadleCall*, int first, int second);
  /// The array's memory on the host, good until a verb next names it. Unless `byte` is
  /// TREADLE_WHOLE, only the element there need be current.
  void* (*on_host)(TreadleCall*, int array, int writes, TreadleWord byte);

  /// `arguments` follow the kernel's descriptor. The kernel may still be running on return.
  int (*launch)(TreadleCall*, int kernel, TreadleWord iterations, const TreadleWord* arguments);
  /// A record is the number of a message, and then its values.
  int (*print)(TreadleCall*, const TreadleWord* record);
  int (*fail)(TreadleCall*, const TreadleWord* record);

  /// A routine of an `extern fn` is texts that end at a null: its name, a letter for the result
  /// and for each argument, a letter for each directive, the place of the call, and its providers.
  int (*foreign)(TreadleCall*, const char* const* routine, const TreadleWord* arguments);
  int (*is_provided)(TreadleCall*, const char* const* routine);
  /// `device.threads`.
  int (*threads)(TreadleCall*);
  /// Whether the caller has asked for the call to end.
  int (*is_stopped)(TreadleCall*);
  /// Only in code that is being profiled: control has come to a numbered point.
  int (*reach)(TreadleCall*, int point);
} TreadleRuntime;

/// The type of `treadle_main`, which the host code defines.
typedef void TreadleMain(const TreadleRuntime* runtime, TreadleCall* call);

/// A CPU's kernel, cast from its own type.
typedef void (*TreadleKernel)(void);

/// One exported function for one kind of device. Each pair is the narrow and the wide variant.
typedef struct TreadleCode {
  const char* label;  ///< the function with its type arguments; null at the end of a table
  const char* manifest;
  TreadleMain* host;
  const TreadleKernel* kernels[2];  ///< for a CPU
  const char* prelude;              ///< for the others, with what follows it
  const char* sources[2];
} TreadleCode;

#endif
