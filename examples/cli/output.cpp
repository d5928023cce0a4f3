#include "output.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <fstream>
#include <new>
#include <random>
#include <sstream>
#include <system_error>
#include <utility>
#include <vector>

#include <sys/stat.h>
#include <unistd.h>

namespace cli {
namespace {

namespace fs = std::filesystem;

/// The drafts' paths, where a signal handler can read them.
std::array<std::atomic<const char*>, 8> unfinished;

void stop(int signal) {
  for (const auto& path : unfinished) {
    if (path != nullptr) unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

[[noreturn]] void fail_to_write(const std::string& name, int error) {
  throw std::system_error(error != 0 ? error : EIO, std::generic_category(),
                          "cannot write " + name);
}

/// Where a name leads, through links that may dangle. It stops at an entry of /dev/fd.
fs::path place_of(const std::string& name) {
  constexpr int most_links = 40;
  std::error_code error;
  fs::path path = fs::absolute(name);
  for (int links = 0; links < most_links; ++links) {
    path = fs::weakly_canonical(path.parent_path(), error) / path.filename();
    if (error) fail_to_write(name, error.value());
    if (fs::equivalent(path.parent_path(), "/dev/fd", error) || !fs::is_symlink(path, error))
      return path;
    path = path.parent_path() / fs::read_symlink(path);
  }
  fail_to_write(name, ELOOP);
}

/// The open descriptor that a name stands for, or −1. Opening its file again would lose the
/// descriptor's place in it, and replacing the file would lose what others write there.
int descriptor_of(const std::string& name) {
  if (name == "-") return STDOUT_FILENO;
  const fs::path place = place_of(name);
  std::error_code unknown;
  if (fs::equivalent(place.parent_path(), "/dev/fd", unknown)) {
    const std::string number = place.filename();
    int descriptor = -1;
    std::from_chars(number.data(), number.data() + number.size(), descriptor);
    return descriptor;
  }
  if (fs::equivalent(place, "/dev/stdout", unknown)) return STDOUT_FILENO;
  return fs::equivalent(place, "/dev/stderr", unknown) ? STDERR_FILENO : -1;
}

/// A device or a pipe.
bool is_special(const std::string& name) {
  std::error_code unknown;
  return fs::is_other(name, unknown);
}

void write_file(const fs::path& path, const std::string& name, const Outputs::Writer& writer) {
  errno = 0;
  std::ofstream file(path, std::ios::binary);
  if (file) writer(file);
  if (file) file.close();
  if (!file) fail_to_write(name, errno);
}

void write_descriptor(int descriptor, const std::string& name, const Outputs::Writer& writer) {
  std::ostringstream out;
  writer(out);
  if (!out) throw std::bad_alloc();
  const std::string text = std::move(out).str();
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t count = ::write(descriptor, &text[done], text.size() - done);
    if (count < 0 && errno != EINTR) fail_to_write(name, errno);
    done += std::max<ssize_t>(count, 0);
  }
}

/// Gives a draft the owner and permissions of any old file. Returns whether it can then replace it.
bool take_after(const fs::path& draft, const fs::path& place) {
  struct stat old {};
  if (stat(place.c_str(), &old) != 0) return true;
  const bool same_owner = chown(draft.c_str(), old.st_uid, old.st_gid) == 0;
  const bool replaces = same_owner && old.st_nlink == 1;
  fs::permissions(draft, replaces ? fs::status(place).permissions()
                                  : fs::perms::owner_read | fs::perms::owner_write);
  return replaces;
}

}  // namespace

void check_destinations(const Request& request) {
  const std::vector<std::string> outputs = request.out.all();
  if (std::count(outputs.begin(), outputs.end(), "-") > 1) {
    throw UsageError("two results would share standard output; send one to a file with -o");
  }
  std::vector<fs::path> earlier;
  for (const std::string& output : outputs) {
    if (output.empty() || is_special(output == "-" ? "/dev/stdout" : output)) continue;
    std::error_code unknown;
    for (const std::string& input : request.inputs()) {
      if (fs::equivalent(input == "-" ? "/dev/stdin" : input,
                         output == "-" ? "/dev/stdout" : output, unknown)) {
        throw UsageError((output == "-" ? "standard output" : output) +
                         " is an input, and will not be overwritten");
      }
    }
    if (descriptor_of(output) >= 0) continue;
    const fs::path place = place_of(output);
    for (const fs::path& other : earlier) {
      if (other == place || fs::equivalent(other, place, unknown))
        throw UsageError("two results would share " + output);
    }
    earlier.push_back(place);
    if (fs::is_directory(place)) fail_to_write(output, EISDIR);
    if (access(place.parent_path().c_str(), W_OK) != 0) fail_to_write(output, errno);
    if (fs::exists(place) && access(place.c_str(), W_OK) != 0) fail_to_write(output, errno);
  }
}

void handle_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGPIPE}) std::signal(signal, stop);
  if (std::signal(SIGHUP, stop) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // Under nohup.
  std::signal(SIGXFSZ, SIG_IGN);  // Passing a limit on file size is then a failed write.
}

Outputs::~Outputs() {
  for (auto& path : unfinished) {
    if (const char* const draft = path.exchange(nullptr)) unlink(draft);
  }
}

void Outputs::write(const std::string& destination, const Writer& writer) {
  if (destination.empty()) return;
  if (const int descriptor = descriptor_of(destination); descriptor >= 0) {
    streams_.push_back({destination == "-" ? "standard output" : destination, descriptor, writer});
  } else if (is_special(destination)) {
    write_file(destination, destination, writer);
  } else {
    const fs::path place = place_of(destination);
    std::random_device random;
    const std::string name = ".cheeger-" + std::to_string(random()) + std::to_string(random());
    Draft& draft = drafts_.emplace_back(Draft{place.parent_path() / name, place, true});
    unfinished.at(drafts_.size() - 1) = draft.path.c_str();
    write_file(draft.path, destination, [&](std::ostream& file) {
      draft.replaces = take_after(draft.path, place);
      writer(file);
    });
  }
}

void Outputs::commit() {
  for (const Draft& draft : drafts_) {
    std::error_code error;
    if (draft.replaces) {
      fs::rename(draft.path, draft.place, error);
    } else {
      write_file(draft.place, draft.place, [&](std::ostream& file) {
        file << std::ifstream(draft.path, std::ios::binary).rdbuf();
      });
    }
    if (error) fail_to_write(draft.place.string(), error.value());
  }
  // Last, as a reader such as `head` may end the process by closing the pipe.
  for (const Stream& stream : streams_)
    write_descriptor(stream.descriptor, stream.name, stream.writer);
}

}  // namespace cli
