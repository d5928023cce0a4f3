#pragma once

// Runs the built command in a folder of its own.

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>
#include <sstream>
#include <string>

#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include <cheeger/io/io.hpp>

#include "catch.hpp"

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

class Sandbox {
 public:
  Sandbox() {
    std::filesystem::create_directories(root_ / "work");
    write("friends.csv",
          "Source,Target\nAnn,Bob\nBob,Cy\nCy,Ann\nAnn,Di\nBob,Di\nCy,Di\nDi,Ed\n"
          "Ed,Flo\nFlo,Gus\nGus,Ed\nEd,Hal Ray\nFlo,Hal Ray\nGus,Hal Ray\n");
  }

  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  ~Sandbox() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }

  /// A shell command, in which `cheeger` is the built program, as is "$cheeger".
  [[nodiscard]] Outcome run(const std::string& command) const {
    const std::string script = "cd '" + root_.string() +
                               "/work'; cheeger='" CHEEGER_CLI
                               "'; "
                               "cheeger() { \"$cheeger\" \"$@\"; }; (" +
                               command + ") </dev/null >../out 2>../err";
    const int status = std::system(script.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("../out"), read("../err")};
  }

  /// The report of a command that must succeed.
  [[nodiscard]] nlohmann::json report(const std::string& command) const {
    const Outcome outcome = run(command + " --report -");
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return nlohmann::json::parse(outcome.out);
  }

  void write(const std::string& name, const std::string& text) const {
    std::ofstream(root_ / "work" / name, std::ios::binary) << text;
  }

  void write(const std::string& name, const cheeger::Graph& graph) const {
    std::ofstream file(root_ / "work" / name);
    cheeger::write_matrix_market(file, graph);
  }

  [[nodiscard]] std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(root_ / "work" / name, std::ios::binary).rdbuf();
    return text.str();
  }

  [[nodiscard]] std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(root_ / "work")) {
      names.insert(entry.path().filename().string());
    }
    return names;
  }

 private:
  std::filesystem::path root_ = std::filesystem::temp_directory_path() /
                                ("cheeger-test-" + std::to_string(std::random_device()()));
};

/// The two cliques of friends.csv.
inline constexpr const char* friend_labels =
    "node,cluster\nAnn,0\nBob,0\nCy,0\nDi,0\nEd,1\nFlo,1\nGus,1\nHal Ray,1\n";
