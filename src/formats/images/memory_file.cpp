#include "formats/images/memory_file.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

[[noreturn]] void fail() {
  throw Error(std::string("cannot keep a file in memory: ") + std::strerror(errno));
}

}  // namespace

MemoryFile::MemoryFile(std::string_view contents)
    : stream_(fdopen(memfd_create("image", MFD_CLOEXEC), "w+b")) {
  if (stream_ == nullptr) fail();
  if (pwrite(descriptor(), contents.data(), contents.size(), 0) == std::ssize(contents)) return;
  std::fclose(stream_);
  fail();
}

MemoryFile::~MemoryFile() { std::fclose(stream_); }

std::string MemoryFile::contents() const {
  if (std::fflush(stream_) != 0) fail();
  std::string bytes(lseek(descriptor(), 0, SEEK_END), '\0');
  if (pread(descriptor(), bytes.data(), bytes.size(), 0) != std::ssize(bytes)) fail();
  return bytes;
}

}  // namespace treadle::formats
