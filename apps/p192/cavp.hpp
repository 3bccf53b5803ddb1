// NIST's test vectors for the Diffie-Hellman primitive.
#pragma once

#include "p192/numbers.hpp"

namespace treadle::p192 {

/// The cases under `[P-192]`, each on the line of its `COUNT`. The columns are QCAVSx, QCAVSy,
/// dIUT, QIUTx, QIUTy and ZIUT.
Batch read_cavp(const std::string& path);

}  // namespace treadle::p192
