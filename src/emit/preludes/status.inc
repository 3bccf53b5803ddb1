// Where kernels report. A record is the number of a message, and then its values.
typedef struct {
  u32 has_failed;
  u32 log_capacity;
  u32 log_used;
  u32 lines_dropped;
  u64 failure[32];
} Status;

REPORTER void record_failure(GLOBAL Status* status, const u64* words, int count) {
  if (atomically_bit_or(&status->has_failed, 1u) != 0) return;
  for (int i = 0; i < count; ++i) status->failure[i] = words[i];
}

// The log follows the status. Its first record that does not fit is marked as the end.
REPORTER void record_line(GLOBAL Status* status, const u64* words, int count) {
  GLOBAL u64* lines = (GLOBAL u64*)(status + 1);
  const u32 capacity = status->log_capacity;
  const u32 used = atomically_add(&status->log_used, 0u);
  const u32 first = used < capacity ? atomically_add(&status->log_used, (u32)count) : capacity;
  if (first + count <= capacity) {
    for (int i = 0; i < count; ++i) lines[first + i] = words[i];
    return;
  }
  if (first < capacity) lines[first] = ~(u64)0;
  atomically_add(&status->lines_dropped, 1u);
}
