#pragma once

#if defined(_MSC_VER) && !defined(__clang__)
#error "cheeger uses the vector extensions of g++ and clang, which MSVC lacks"
#elif __cplusplus < 202002L
#error "cheeger needs C++20: compile with -std=c++20"
#else
// Without it the entry headers are empty, so that no flood of errors hides the one above.
#define CHEEGER_SUPPORTED
#endif

/// Marks a public function. It is defined in a `calls.hpp`, which the entry headers include unless
/// `cheeger::compiled` has built it once.
#ifdef CHEEGER_COMPILED
#define CHEEGER_API
#else
#define CHEEGER_API inline
#endif
