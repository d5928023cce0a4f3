#pragma once

/// \file
/// GraphML, as igraph, NetworkX, Gephi and Cytoscape exchange it. Unlike io/io.hpp, which it
/// includes, this header needs pugixml: link `pugixml::pugixml`.

#include <cheeger/detail/core/api.hpp>

#ifdef CHEEGER_SUPPORTED
#include <ostream>

#include <cheeger/io/io.hpp>

namespace cheeger {

/// Whether a source starts as GraphML does, so that it is for `read_graphml` and not `read_graph`.
inline bool is_graphml(const Source& source);

/// Reads the one graph of a GraphML file, with the nodes of any graph within it. The nodes are
/// named by their ids, or if those are only serial numbers by the attribute name or label. The
/// weight is the attribute that `options.weight` gives, or else one with a usual name. Errors are
/// as for `read_graph`. The file's tree takes about eight times its size in memory.
inline GraphFile read_graphml(const Source& source, const ReadOptions& options = {});

/// Writes a graph with its weights, and with `labels`, unless there are none, as the nodes'
/// attribute "cluster". A node's id is its name, after "0:" or "1:" in a graph with two sides. A
/// byte that XML cannot hold is spelled out in hexadecimal.
inline void write_graphml(std::ostream& out, const GraphRef& adjacency, const NodeNames& names,
                          const Labels& labels = {});

}  // namespace cheeger

#include <cheeger/detail/io/graphml.hpp>
#endif
