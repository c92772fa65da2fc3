#pragma once

#include <span>

#include "model/reader.h"

namespace freshet {

// A derived field as the file declares it.
struct Derivation {
  TypeId type = 0;
  FieldId field = 0;
  WrittenFormula formula;
  const TomlEntry* start = nullptr;
  bool declared = false;  // the file gives the field's kind, and the model has it already
};

// Gives each derived field its kind, its checked formula and its start. The model's fields and
// links are all in place.
Status derive_fields(Model& model, std::span<const Derivation> derivations, const Reader& reader);

}  // namespace freshet
