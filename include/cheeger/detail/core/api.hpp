#pragma once

/// Marks a public function. It is defined in a `calls.hpp`, which the entry headers include unless
/// `cheeger::compiled` has built it once.
#ifdef CHEEGER_COMPILED
#define CHEEGER_API
#else
#define CHEEGER_API inline
#endif
