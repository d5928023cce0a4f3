// Times one call on a table of points, for points.py.
//
//   points kmeans|neighbours|cluster TABLE ROWS COLUMNS K OUTPUT
//
// TABLE holds floats, row by row. OUTPUT gets the labels or the neighbours as 32-bit integers. The
// program prints the seconds taken and its peak memory in bytes. With K = 0, `cluster` chooses k.

#include <chrono>
#include <exception>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include <cheeger/points.hpp>

namespace {

/// Linux's own figure. Unlike that of getrusage, it does not start from the parent's.
long peak_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  long kilobytes = 0;
  status >> kilobytes;
  return 1024 * kilobytes;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::string& job = arguments.at(0);
  cheeger::RowMatrix<float> points(std::stol(arguments.at(2)), std::stol(arguments.at(3)));
  const int k = std::stoi(arguments.at(4));
  std::ifstream table(arguments.at(1), std::ios::binary);
  table.exceptions(std::ios::failbit);
  table.read(reinterpret_cast<char*>(points.data()), points.size() * 4);

  const auto start = std::chrono::steady_clock::now();
  cheeger::RowMatrix<int> result;
  if (job == "kmeans") result = cheeger::kmeans(points, k).labels;
  if (job == "cluster" && k > 0) result = cheeger::cluster_points(points, k).labels;
  if (job == "cluster" && k == 0) result = cheeger::cluster_points(points).labels;
  if (job == "neighbours") result = cheeger::nearest_neighbours(points, k).indices;
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

  std::ofstream(arguments.at(5), std::ios::binary)
      .write(reinterpret_cast<const char*>(result.data()), result.size() * 4);
  std::cout << seconds.count() << ' ' << peak_bytes() << '\n';
} catch (const std::exception& error) {
  std::cerr << "points: " << error.what() << '\n';
  return 1;
}
