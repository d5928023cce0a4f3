#pragma once

// Files that appear whole or not at all.

#include <filesystem>
#include <functional>
#include <list>
#include <ostream>
#include <string>

#include "request.hpp"

namespace cli {

/// Refuses, before any work, an output that is an input, is another output or has no folder.
void check_destinations(const Request& request);

/// Makes Ctrl-C and termination remove any half-written file before they end the process.
void handle_signals();

/// Writes each file beside its place, and moves them all there once all are complete. What cannot
/// be replaced is written in place: a device, a pipe, or a descriptor that the shell has opened.
class Outputs {
 public:
  using Writer = std::function<void(std::ostream&)>;

  Outputs() = default;
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;
  ~Outputs();

  /// Does nothing for an empty destination.
  void write(const std::string& destination, const Writer& writer);
  void commit();

 private:
  struct Draft {
    std::filesystem::path path;
    std::filesystem::path place;
    bool replaces;  ///< Or is copied into the old file, whose owner or links it could not take on.
  };

  struct Stream {
    std::string name;
    int descriptor;
    Writer writer;
  };

  std::list<Draft> drafts_;
  std::list<Stream> streams_;
};

}  // namespace cli
