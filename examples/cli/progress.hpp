#pragma once

#include <chrono>
#include <cmath>
#include <future>
#include <iostream>
#include <mutex>
#include <string>
#include <thread>

#include <unistd.h>

#include <cheeger/run_control.hpp>

#include "words.hpp"

namespace cli {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Shows on a terminal once the work has taken a second, and erases itself at the end. It has a
/// thread of its own, so that its clock runs on through a long step.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted) {
    if (wanted && isatty(STDERR_FILENO) != 0) painter_ = std::thread([this] { paint(); });
  }

  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  ~ProgressBar() {
    finish_.set_value();
    if (painter_.joinable()) painter_.join();
  }

  void update(const cheeger::Progress& progress) {
    const std::lock_guard lock(mutex_);
    stage_ = progress.stage;
    fraction_ = progress.fraction;
  }

 private:
  void paint() {
    const auto finished_within = [&](int milliseconds) {
      return finished_.wait_for(std::chrono::milliseconds(milliseconds)) ==
             std::future_status::ready;
    };
    if (finished_within(1000)) return;
    constexpr const char* erase_line = "\r\x1b[K";
    constexpr long width = 30;
    do {
      const std::lock_guard lock(mutex_);
      const long filled = std::lround(fraction_ * width);
      std::cerr << message(erase_line, '[', std::string(filled, '#'),
                           std::string(width - filled, '.'), "] ", std::lround(clock_.seconds()),
                           " s, ", stage_, ' ');
    } while (!finished_within(100));
    std::cerr << erase_line;
  }

  Stopwatch clock_;
  std::mutex mutex_;
  std::string stage_ = "reading";
  double fraction_ = 0;
  std::promise<void> finish_;
  std::future<void> finished_ = finish_.get_future();
  std::thread painter_;
};

}  // namespace cli
