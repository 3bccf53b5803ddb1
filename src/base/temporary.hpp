// A file or folder that does not outlast its process, even if a signal ends that.
#pragma once

#include <csignal>
#include <functional>
#include <string>

namespace treadle {

/// While any exists, each signal that would simply end the process removes them all first. A signal
/// that the program handles or ignores is left to it. A file-size limit shows as a failed write.
class Temporary {
 public:
  /// Makes that removal wait. Its thread may not allocate, as the signal may have stopped `malloc`.
  class Hold {
   public:
    Hold();
    Hold(const Hold&) = delete;
    ~Hold();

   private:
    sigset_t earlier_{};
  };

  Temporary() = default;
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  /// Removes it, with all that it holds.
  ~Temporary();

  /// `make` runs under a Hold, and may change the letters of the path. If it fails, so does this,
  /// with the same `errno`.
  bool create(std::string path, const std::function<bool(char* path)>& make);
  /// Gives it a lasting name, or fails with `errno`.
  bool keep_as(const std::string& path, const Hold& hold);

  const std::string& path() const { return path_; }

 private:
  static void remove_all();
  static void end_process(int signal);
  void enlist();
  void delist();

  static inline Temporary* newest_ = nullptr;
  Temporary* older_ = nullptr;
  bool exists_ = false;
  std::string path_;
};

}  // namespace treadle
