// usage: reading FILE
// Prints the seconds from a path to a Graph, and the number of edges.

#include <chrono>
#include <exception>
#include <iostream>

#include <cheeger/io/io.hpp>

int main(int count, char** arguments) try {
  if (count != 2) return 2;
  const auto start = std::chrono::steady_clock::now();
  const cheeger::GraphFile file = cheeger::read_graph(arguments[1]);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  std::cout << time.count() << ' ' << file.graph.edges() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
