#pragma once

#include <cheeger/detail/partition/partition.hpp>
#include <cheeger/partition.hpp>

namespace cheeger {

CHEEGER_API Partition partition(const GraphRef& adjacency, int k, const PartitionOptions& options) {
  return detail::partition(detail::Context(options.run), adjacency.graph(options.run), k, options);
}

}  // namespace cheeger
