#pragma once

#include "graph/store.h"

namespace freshet {

// The store laid out for another model, with every row and edge where it was. What the model has
// no place for is dropped, and what it adds is null. A restart repeats this from the journal, so
// it depends on nothing but its arguments.
Store migrate(Store store, ModelPtr next);

}  // namespace freshet
