// Each instruction set's kernels against plain loops.

#include <cheeger/detail/core/block_kernels.hpp>
#include <cheeger/detail/eigen/bfloat16_filter.hpp>
#include <cheeger/detail/eigen/v_cycle.hpp>

#include "catch.hpp"
#include "properties.hpp"

namespace {

using namespace cheeger;
using namespace cheeger::detail;

std::vector<Context> each_instruction_set() {
  std::vector<Context> contexts;
  for (const Isa isa : {Isa::portable, Isa::avx2, Isa::avx512}) {
    if (isa <= best_isa()) contexts.emplace_back().isa = isa;
  }
  return contexts;
}

template <class T>
Block<T> noise_block(Index rows, Index width, std::uint64_t seed) {
  Block<T> block(rows, width);
  Random random(seed);
  std::generate_n(block.row(0), rows * width,
                  [&] { return static_cast<T>(random.uniform() - 0.5); });
  return block;
}

/// The largest difference between `actual(i, j)` and `expected(i, j)`.
template <class Actual, class Expected>
double worst_difference(Index rows, Index columns, Actual actual, Expected expected) {
  double worst = 0;
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) {
      const double difference = std::abs(actual(i, j) - expected(i, j));
      if (!(difference <= worst)) worst = difference;
    }
  }
  return worst;
}

template <class Term>
double sum_of(Index count, Term term) {
  double sum = 0;
  for (Index i = 0; i < count; ++i) sum += term(i);
  return sum;
}

template <class T>
auto entries_of(const Block<T>& block) {
  return [&block](Index i, Index j) { return double{block.row(i)[j]}; };
}

constexpr std::array<Index, 7> every_tile_width{4, 8, 16, 24, 48, 56, 72};

TEMPLATE_TEST_CASE("Dense block kernels match plain loops", "", float, double) {
  using T = TestType;
  const double tolerance = 300 * std::numeric_limits<T>::epsilon();
  constexpr Index n = 531;
  for (const Context& context : each_instruction_set()) {
    for (const Index w : every_tile_width) {
      CAPTURE(context.isa, w);
      const Block<T> a_block = noise_block<T>(n, w, 1);
      const Block<T> b_block = noise_block<T>(n, w, 2);
      const Block<T> small = noise_block<T>(n, w, 3);
      const T* const weights = small.row(0);
      const auto a = entries_of(a_block);
      const auto b = entries_of(b_block);
      const auto plain_gram = [&](Index r, Index c) {
        return sum_of(n, [&](Index i) { return a(i, r) * weights[i] * b(i, c); });
      };

      for (const Entries entries : {Entries::all, Entries::upper_triangle}) {
        std::vector<double> gram(w * w);
        add_gram(context.isa, n, w, a_block.row(0), b_block.row(0), weights, entries, gram.data());
        const auto computed = [&](Index r, Index c) {
          return entries == Entries::all || r <= c ? gram[r * w + c] : plain_gram(r, c);
        };
        CHECK(worst_difference(w, w, computed, plain_gram) < tolerance);
      }

      std::vector<double> dots(w);
      add_column_dots(n, w, a_block.row(0), b_block.row(0), weights, dots.data());
      CHECK(worst_difference(
                1, w, [&](Index, Index c) { return dots[c]; },
                [&](Index, Index c) { return plain_gram(c, c); }) < tolerance);

      for (const Output output : {Output::replace, Output::add}) {
        Block<T> out = b_block;
        multiply_rows(context.isa, n, w, w, a_block.row(0), small.row(0), output, out.row(0));
        CHECK(worst_difference(n, w, entries_of(out), [&](Index i, Index c) {
                return (output == Output::add ? b(i, c) : 0) +
                       sum_of(w, [&](Index m) { return a(i, m) * small.row(m)[c]; });
              }) < tolerance);
      }

      Block<T> out = b_block;
      add_scaled_columns(n, w, a_block.row(0), weights, T{3}, out.row(0));
      CHECK(worst_difference(n, w, entries_of(out), [&](Index i, Index c) {
              return 3 * b(i, c) + weights[c] * a(i, c);
            }) < tolerance);
    }
  }
}

Vectors noise_vectors(Index rows, Index width, Precision precision, std::uint64_t stream) {
  Vectors vectors(rows, width, precision);
  fill_start(Context(), Buffer<double>(rows, 4), 0, 0, stream, vectors);
  return vectors;
}

auto entries_of(const Vectors& vectors) {
  return [&vectors](Index i, Index j) { return vectors.at(i, j); };
}

/// How far the block product is from a plain loop, with every term of a step in use.
double product_error(const Context& context, const Csr& graph, Index w, Precision precision) {
  const Index n = graph.nodes();
  const Buffer<double> diagonal_shift(n, 0.25);
  Buffer<double> mass = graph.degrees;
  for (double& entry : mass) entry += 1;
  const Vectors x = noise_vectors(n, w, precision, 4);
  const PencilOperator op(context, {graph, mass, diagonal_shift}, x);
  const Vectors z = noise_vectors(n, w, precision, 5);
  const Eigen::VectorXd shifts = Eigen::VectorXd::LinSpaced(w, -1, 1);
  Vectors out = x.with_rows(n);
  op.apply(context, {2, 3, -1, &z, as_span(shifts)}, x, out);
  return worst_difference(std::min<Index>(n, 600), w, entries_of(out), [&](Index i, Index c) {
    double sum = (0.25 - mass[i] * shifts[c]) * x.at(i, c);
    graph.for_each_neighbour(
        i, [&](Node j, double weight) { sum += weight * (x.at(i, c) - x.at(j, c)); });
    return 2 * sum / mass[i] + 3 * x.at(i, c) - z.at(i, c);
  });
}

TEST_CASE("The block product matches a plain loop") {
  Edges edges = random_graph(300, 0.03).edge_list();
  const Graph plain(300, edges);
  for (Edge& edge : edges) edge.weight = 1 + double(edge.to % 7);
  const Graph weighted(300, edges);
  const Graph scattered = random_graph(37000, 5e-5);
  for (const Context& context : each_instruction_set()) {
    CAPTURE(context.isa);
    for (const Index w : every_tile_width) {
      CAPTURE(w);
      for (const Graph* graph : {&plain, &weighted}) {
        CHECK(product_error(context, graph->csr(), w, Precision::single) < 1e-5);
        CHECK(product_error(context, graph->csr(), w, Precision::full) < 1e-13);
      }
      if (w >= 56) CHECK(product_error(context, scattered.csr(), w, Precision::single) < 1e-5);
    }
  }
}

/// The filter's recurrence, by the plain product.
Vectors filtered(const Context& context, const Operator& op, const Filter& filter, Vectors newer) {
  Vectors older = newer;
  for (int j = 1; j <= filter.degree; ++j) {
    op.apply(context, filter.step_to(j, &older), newer, older);
    std::swap(newer, older);
  }
  return newer;
}

TEST_CASE("The filter in bfloat16 matches the plain recurrence") {
  const Graph graph = grid_graph({20, 15});
  const Filter filter{0.9, 2, GENERATE(1, 2, 5)};
  for (const Context& context : each_instruction_set()) {
    for (const Index w : every_tile_width) {
      CAPTURE(context.isa, w, filter.degree);
      const Vectors start = noise_vectors(300, w, Precision::single, 4);
      const PencilOperator op(context, {graph.csr(), graph.csr().degrees}, start);
      Vectors expected = filtered(context, op, filter, start);
      Eigen::VectorXd gains = Eigen::VectorXd::Ones(w);
      Vectors x = start;
      Vectors images = start;
      const auto check = [&] {
        const double size = std::cosh(filter.degree * filter.rate(0));
        const auto scaled = [&](Index i, Index c) { return gains[c] * x.at(i, c); };
        CHECK(worst_difference(300, w, scaled, entries_of(expected)) < 0.01 * size);
        Vectors exact = start;
        op.apply(context, {}, x, exact);
        CHECK(worst_difference(300, w, entries_of(images), entries_of(exact)) < 1e-6 * size);
      };
      Bfloat16Filter(context, op.rows(), x, images).filter_noise(filter);
      check();

      // The identity behind the second form holds for any θ below the cutoff.
      const Eigen::VectorXd values = Eigen::VectorXd::LinSpaced(w, 0, 0.9);
      for (Index c = 0; c < w; ++c) gains[c] = std::cosh(filter.degree * filter.rate(values[c]));
      for (const Index finished : {Index{0}, w / 16 * 8}) {
        x = start;
        op.apply(context, {.shifts = as_span(values)}, x, images);
        Bfloat16Filter(context, op.rows(), x, images)
            .filter_ritz_vectors(filter, as_span(values), finished);
        gains.head(finished).setOnes();
        copy_columns(context, start, finished, expected);
        check();
      }
    }
  }
}

TEST_CASE("A smoothed level is the Galerkin product, and keeps constants") {
  Edges edges = grid_graph({20, 15}).edge_list();
  for (Edge& edge : edges) edge.weight = 1 + double(edge.to % 7);
  const Graph graph(300, edges);
  const Csr& rows = graph.csr();
  const Context context;
  const Aggregation groups =
      aggregate(context, rows, {.mass = rows.degrees, .group_size = whole_neighbourhood});
  const Index count = groups.count();
  const Prolongator up = smoothed_prolongator(context, rows, groups);
  const Csr coarse = coarse_graph(context, rows, up, transposed(context, up, count));

  Eigen::MatrixXd p = Eigen::MatrixXd::Zero(300, count);
  for (Index i = 0; i < 300; ++i) up.for_each(i, [&](Node g, double share) { p(i, g) += share; });
  CHECK(p.minCoeff() >= 0);
  CHECK((p.array() > 0).count() > 450);
  for (Index i = 0; i < 300; ++i) CHECK(sum_of(count, [&](Index g) { return p(i, g); }) == 1);
  Eigen::MatrixXd laplacian = Eigen::MatrixXd::Zero(count, count);
  for (Index a = 0; a < count; ++a) {
    laplacian(a, a) = coarse.degrees[a];
    coarse.for_each_neighbour(a, [&](Node b, double weight) { laplacian(a, b) -= weight; });
  }
  CHECK(worst_difference(count, count, laplacian, [&](Index a, Index b) {
          double sum = 0;
          graph.for_each_edge([&](Index u, Index v, double weight) {
            sum += weight * (p(u, a) - p(v, a)) * (p(u, b) - p(v, b));
          });
          return sum / graph.weight_unit();
        }) < 1e-12);

  const Vectors x = noise_vectors(count, 24, GENERATE(Precision::single, Precision::full), 6);
  Vectors fine = x.with_rows(300);
  transfer(context, up, x).apply(context, {.product = -1}, x, fine);
  CHECK(worst_difference(300, 24, entries_of(fine), [&](Index i, Index c) {
          return sum_of(count, [&](Index g) { return p(i, g) * x.at(g, c); });
        }) < 1e-6);
}

}  // namespace
