// Where to draw thousands of nodes, or points in many dimensions: near their neighbours.

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "svg.hpp"

namespace cli {
namespace {

/// Each node's neighbours are drawn this many times beforehand, and then used in turn.
constexpr Index draws = 64;
using Partners = Eigen::Array<cheeger::Node, Eigen::Dynamic, draws>;

/// Neighbours in proportion to their weights, by systematic sampling. An isolated node gets itself.
Partners draw_partners(const cheeger::Graph& graph, Random& random) {
  const std::vector<double> degrees = relative_degrees(graph);
  const double unit = heaviest_weight(graph);
  Partners partners(graph.nodes(), draws);
  std::vector<double> due(graph.nodes());
  std::vector<Index> drawn(graph.nodes());
  for (Index node = 0; node < graph.nodes(); ++node) {
    partners.row(node).setConstant(static_cast<cheeger::Node>(node));
    due[node] = random.uniform();
  }
  const auto offer = [&](Index node, Index other, double weight) {
    constexpr Index stride = 27;  // Coprime to `draws`, so that a neighbour's turns are spread out.
    if (weight > 0) due[node] += draws * (weight / degrees[node]);
    for (; due[node] >= 1 && drawn[node] < draws; --due[node])
      partners(node, stride * drawn[node]++ % draws) = static_cast<cheeger::Node>(other);
  };
  graph.for_each_edge([&](Index from, Index to, double weight) {
    offer(from, to, weight / unit);
    offer(to, from, weight / unit);
  });
  return partners;
}

/// Centres the positions, and returns the distance from the centre that nine in ten stay within.
float centre(Positions& places) {
  places.rowwise() -= places.colwise().mean().eval();
  Eigen::ArrayXf radii = places.square().rowwise().sum().sqrt();
  const Index rank = radii.size() * 9 / 10;
  std::nth_element(radii.begin(), radii.begin() + rank, radii.end());
  return std::max(radii[rank], 1e-6F);
}

/// Brings far outliers in to a rim, so that they do not shrink the rest of the picture.
void gather_outliers(Positions& places) {
  constexpr float rim = 0.4F;
  places /= centre(places);
  for (Index node = 0; node < places.rows(); ++node) {
    const float radius = std::hypot(places(node, 0), places(node, 1));
    if (radius > 1) places.row(node) *= (1 + rim * std::tanh((radius - 1) / rim)) / radius;
  }
}

}  // namespace

/// Stochastic gradient descent with negative sampling, as in LargeVis (Tang, Liu, Zhang and Mei,
/// 2016): each node in turn is pulled towards one neighbour and pushed from a few random nodes.
/// Nodes at distance d are taken to be joined with probability 1 / (1 + d²).
Positions neighbour_layout(const cheeger::Graph& graph, Positions start,
                           const cheeger::RunControl& run) {
  constexpr int epochs = 12 * draws;
  constexpr int pushes = 5;
  constexpr float starting_radius = 10;
  constexpr float softening = 0.1F;  // Bounds the push between nodes that nearly coincide.
  const Index n = graph.nodes();
  Random random(run.seed);
  const Partners partners = draw_partners(graph, random);
  Positions places = std::move(start);
  gather_outliers(places);
  places *= starting_radius;
  for (float& x : places.reshaped()) x += softening * static_cast<float>(random.uniform());

  for (int epoch = 0; epoch < epochs; ++epoch) {
    const float rate = 1 - static_cast<float>(epoch) / epochs;
    for (Index node = 0; node < n; ++node) {
      const Index partner = partners(node, epoch % draws);
      const Eigen::Array2f apart = places.row(node) - places.row(partner);
      const Eigen::Array2f pull = 2 * rate * apart / (1 + apart.square().sum());
      places.row(partner) += pull;
      const Eigen::Array2f place = places.row(node).transpose() - pull;
      Eigen::Array2f push = Eigen::Array2f::Zero();
      for (int i = 0; i < pushes; ++i) {
        const auto other = static_cast<Index>(random.uniform() * static_cast<double>(n));
        if (other == node) continue;
        const Eigen::Array2f away = place - places.row(other).transpose();
        const float square = away.square().sum();
        push += 2 * rate * away / ((softening + square) * (1 + square));
      }
      places.row(node) = place + push;
    }
  }
  gather_outliers(places);
  return places;
}

}  // namespace cli
