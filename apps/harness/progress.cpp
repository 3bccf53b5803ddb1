#include "harness/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace treadle::harness {
namespace {

void draw(const std::string& line) { std::fputs(("\r" + line + "\033[K").c_str(), stderr); }

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar(std::string label, std::uint64_t total)
    : label_(std::move(label)), total_(total) {}

std::function<void(std::int64_t, std::int64_t)> ProgressBar::callback() {
  if (isatty(STDERR_FILENO) == 0) return {};
  return [this](std::int64_t finished, std::int64_t total) { advance(finished, total); };
}

void ProgressBar::erase() {
  if (is_drawn_) draw("");
  is_drawn_ = false;
}

void ProgressBar::advance(std::uint64_t finished, std::uint64_t loop_total) {
  constexpr std::size_t cells = 30;
  constexpr std::chrono::milliseconds redraw_interval(100);
  const std::uint64_t total = total_ != 0 ? total_ : loop_total;
  const Clock::time_point now = Clock::now();
  finished_ += finished;
  if (finished_ > 0 && total > 0 && now - drawn_at_ >= redraw_interval) {
    const double part = std::min(1.0, static_cast<double>(finished_) / static_cast<double>(total));
    const double elapsed = std::chrono::duration<double>(now - start_).count();
    const auto left = static_cast<std::int64_t>(std::min(elapsed * (1 - part) / part + 0.5, 1e9));
    const std::string line =
        fmt::format("{} [{:<{}}] {:3}%  {}:{:02}:{:02} left", label_,
                    std::string(static_cast<std::size_t>(part * cells), '#'), cells,
                    static_cast<int>(part * 100), left / 3600, left / 60 % 60, left % 60);
    // A line that wraps could not be drawn over.
    draw(line.substr(0, terminal_columns() - 1));
    drawn_at_ = now;
    is_drawn_ = true;
  }
  if (total_ == 0 && finished_ >= total) {
    finished_ = 0;
    start_ = now;
  }
}

}  // namespace treadle::harness
