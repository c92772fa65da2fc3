#pragma once

namespace freshet {

// Evaluations, and the time until a node next to an edit is fresh, on a flooded tree 500 deep.
void report_deep_trees();

}  // namespace freshet
