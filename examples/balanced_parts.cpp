// Shares a mesh among five processors, where the cells of one corner cost four times the others.
// Each gets its cells in one piece.

#include <cstdlib>
#include <exception>
#include <iostream>

#include <cheeger/cheeger.hpp>

int main() try {
  constexpr cheeger::Index rows = 20;
  constexpr cheeger::Index columns = 60;
  Eigen::MatrixXd cost = Eigen::MatrixXd::Ones(columns, rows);
  cost.topLeftCorner(15, 8).fill(4);

  const cheeger::Partition parts =
      cheeger::partition(cheeger::grid_graph({rows, columns}), 5,
                         {.node_weights = cost.reshaped(), .connected = true});

  for (cheeger::Index cell = 0; cell < rows * columns; ++cell) {
    std::cout << parts.labels[cell] << ((cell + 1) % columns == 0 ? "\n" : "");
  }
  std::cout << "work: " << parts.part_weights.transpose() << "\nimbalance: " << parts.imbalance
            << "\nedges cut: " << parts.edge_cut << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
