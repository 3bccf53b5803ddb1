// Follows a program's use of CUDA. Callbacks on the calling thread tell which region issues each
// piece of work, and time the waits. Activity records give the GPU's own times later.
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <thread>
#include <utility>

#include "tracer/cuda/activities.hpp"
#include "tracer/cuda/cupti.hpp"

namespace treadle::tracer {
namespace {

// A crash loses the buffers that CUPTI still holds, so they are small and are asked for often.
constexpr std::size_t buffer_bytes = 256 << 10;
constexpr std::chrono::nanoseconds flush_period = std::chrono::milliseconds(250);

/// What a function of the runtime or the driver does, as its name tells.
struct Function {
  std::string name;
  bool issues = false;
  bool waits = false;
  bool drains = false;  ///< the GPU's records may well be complete after it
  bool ends_context = false;
};

Function classify(std::string_view name) {
  const auto has = [&](std::string_view part) { return name.find(part) != name.npos; };
  Function function{std::string(name.substr(0, name.find('_')))};
  function.issues = has("Launch") || has("Memcpy") || has("Memset");
  function.ends_context = has("DeviceReset") || has("CtxDestroy") || has("PrimaryCtxReset");
  function.drains = has("Synchronize") || (has("Memcpy") && !has("Async"));
  const bool manages_memory = has("Malloc") || has("Alloc") || has("Free") || has("HostRegister");
  function.waits = !function.issues &&
                   (has("Synchronize") ||
                    (manages_memory && !has("Async") && !has("Graph") && !has("Allocation")));
  return function;
}

/// The runtime calls the driver, and only the outermost call counts.
struct OpenCall {
  int depth = 0;
  Time begin = 0;
};

thread_local OpenCall open_call;
thread_local bool is_flushing = false;

class Session {
 public:
  explicit Session(Journal& journal) : journal_(journal), activities_(journal, clock_offset()) {}

  void start();
  /// Takes what is left, complete or not.
  void finish() {
    if (!is_own_process()) return;
    const std::lock_guard lock(flushing_);
    take_buffers(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    is_finished_ = true;
  }

  void on_call(CUpti_CallbackDomain domain, CUpti_CallbackId number,
               const CUpti_CallbackData& call) {
    if (is_flushing || !is_own_process()) return;
    const Function& function = function_of(domain, number, call.functionName);
    const bool enters = call.callbackSite == CUPTI_API_ENTER;
    if (function.ends_context && enters) flush();
    if (!function.issues && !function.waits) return;
    Thread& thread = *Thread::current();
    if (enters) {
      if (open_call.depth++ == 0) open_call.begin = now();
      if (function.issues) activities_.begin_call(call.correlationId, thread, open_call.begin);
      return;
    }
    if (open_call.depth == 0) return;  // It is the call during which tracing began.
    const Time end = now();
    if (function.issues) activities_.end_call(call.correlationId, end);
    if (--open_call.depth > 0) return;
    if (function.waits)
      thread.add(profile::Kind::wait, function.name.c_str(), open_call.begin, end);
    // CUPTI keeps a buffer while any record in it is unfinished. In a program that keeps the GPU
    // busy, only this moment finds none.
    if (function.drains && end - last_drain_ > flush_period.count()) {
      last_drain_ = end;
      flush();
    }
  }

  void on_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t bytes) {
    CUpti_Activity* record = nullptr;
    CUptiResult result = CUPTI_ERROR_MAX_LIMIT_REACHED;
    while (bytes > 0 &&
           (result = cupti_.cuptiActivityGetNextRecord(buffer, bytes, &record)) == CUPTI_SUCCESS)
      activities_.record(*record);
    if (result != CUPTI_ERROR_MAX_LIMIT_REACHED)
      journal_.note("Buffers of GPU records that ended in an unfinished one", 1);
    std::size_t dropped = 0;
    cupti_.cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
    if (dropped > 0) journal_.note("GPU records that CUPTI dropped", dropped);
  }

 private:
  bool is_own_process() const { return Journal::current() == &journal_; }

  Time clock_offset() const {
    std::uint64_t stamp = 0;
    cupti_.check(cupti_.cuptiGetTimestamp(&stamp), "start");  // The first call is slow.
    cupti_.cuptiGetTimestamp(&stamp);
    return now() - static_cast<Time>(stamp);
  }

  const Function& function_of(CUpti_CallbackDomain domain, CUpti_CallbackId number,
                              const char* name) {
    const std::lock_guard lock(functions_mutex_);
    const auto [found, is_new] = functions_.try_emplace(std::uint64_t{domain} << 32 | number);
    if (is_new && name != nullptr) found->second = classify(name);
    return found->second;
  }

  /// Never waits for another thread, since the caller may be inside CUPTI.
  void flush() {
    const std::unique_lock lock(flushing_, std::try_to_lock);
    if (lock && !is_finished_) take_buffers(0);
  }

  void take_buffers(std::uint32_t flags) {
    is_flushing = true;
    cupti_.cuptiActivityFlushAll(flags);
    // Devices are described as the driver starts, which may have been before CUPTI was ready.
    if (activities_.lacks_devices() && !std::exchange(has_asked_for_devices_, true)) {
      cupti_.cuptiActivityEnableAndDump(CUPTI_ACTIVITY_KIND_DEVICE);
      cupti_.cuptiActivityFlushAll(flags);
    }
    is_flushing = false;
  }

  /// The thread takes none of the program's signals.
  void start_flushing() {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread([this] {
      for (;;) {
        std::this_thread::sleep_for(flush_period);
        flush();
      }
    }).detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  Journal& journal_;
  const Cupti cupti_;
  Activities activities_;
  std::mutex functions_mutex_;
  std::unordered_map<std::uint64_t, Function> functions_;
  std::mutex flushing_;
  bool is_finished_ = false;
  bool has_asked_for_devices_ = false;
  std::atomic<Time> last_drain_ = 0;
};

Session* session = nullptr;

void Session::start() {
  const CUpti_CallbackFunc on_call = [](void*, CUpti_CallbackDomain domain, CUpti_CallbackId number,
                                        const void* data) {
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API)
      session->on_call(domain, number, *static_cast<const CUpti_CallbackData*>(data));
  };
  const auto give_buffer = [](std::uint8_t** buffer, std::size_t* bytes, std::size_t* records) {
    *buffer = static_cast<std::uint8_t*>(std::malloc(buffer_bytes));
    *bytes = *buffer != nullptr ? buffer_bytes : 0;
    *records = 0;  // As many as fit.
  };
  const auto take_buffer = [](CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                              std::size_t, std::size_t valid_bytes) {
    session->on_buffer(context, stream, buffer, valid_bytes);
    std::free(buffer);
  };

  CUpti_SubscriberHandle subscriber = nullptr;
  cupti_.check(cupti_.cuptiSubscribe(&subscriber, on_call, nullptr), "subscribe");
  cupti_.check(cupti_.cuptiActivityRegisterCallbacks(give_buffer, take_buffer), "take buffers");
  for (const auto domain : {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API})
    cupti_.check(cupti_.cuptiEnableDomain(1, subscriber, domain), "follow calls");
  for (const auto kind :
       {CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
        CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET})
    cupti_.check(cupti_.cuptiActivityEnable(kind), "record activities");
  std::atexit([] { session->finish(); });
  start_flushing();
}

}  // namespace
}  // namespace treadle::tracer

/// The driver calls this as it starts, in the library that CUDA_INJECTION64_PATH names.
extern "C" int InitializeInjection() {
  using namespace treadle::tracer;
  Journal* journal = Journal::current();
  if (journal == nullptr || session != nullptr) return 1;
  try {
    session = new Session(*journal);
    session->start();
  } catch (const std::exception& error) {
    journal->note(std::string("GPU work was not recorded: ") + error.what());
  }
  return 1;
}
