// Rearranges compressed rows so that they can be walked in vectors.
#pragma once

#include "engine/native/kernel/kernel.hpp"

namespace ensue::native {

/// A row of a network is too short for vectors, and where it ends is a toss-up for the processor.
/// So rows are sorted by length, and each eight are interleaved in a slice, with one row to a lane
/// (the SELL-C-sigma format of Kreutzer and others, 2014). Each row keeps its order, and so each
/// sum its bits.
///
/// The loop over the atoms of those rows, such as the weights of the edges, moves into the slices
/// too. One walk then does all that a step asks of an edge.
///
/// Rows that a guard may skip stay as they are, since activity is usually sparse.
Kernel with_sliced_rows(Kernel kernel);

}  // namespace ensue::native
