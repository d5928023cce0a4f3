#pragma once

// The solver as the rest of the library sees it: the lowest eigenpairs of a connected graph's
// pencil, under one of the two policies.

#include <cheeger/detail/core/api.hpp>
#include <cheeger/detail/eigen/pencil_operator.hpp>
#include <cheeger/detail/eigen/request.hpp>
#include <cheeger/detail/eigen/shape.hpp>

namespace cheeger::detail {

/// Pairs that are good enough for an embedding, mostly in float. The tolerance is 1e-3 or more.
CHEEGER_API LowestPairs rough_pairs(const Context& context, const Pencil& pencil,
                                    const EigenRequest& request);

/// Pairs to the tolerance, in double, with none skipped.
CHEEGER_API LowestPairs exact_pairs(const Context& context, const Pencil& pencil,
                                    const EigenRequest& request);

}  // namespace cheeger::detail
