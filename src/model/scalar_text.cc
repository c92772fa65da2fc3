#include <algorithm>
#include <cstring>
#include <vector>

#include "base/check.h"
#include "model/scalar_parts.h"
#include "model/unicode.h"

namespace freshet {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// Takes linear time, which string_view::find does not.
size_t find_part(std::string_view text, std::string_view part) {
  if (part.empty()) return 0;
  if (part.size() > text.size()) return kNowhere;
  const void* found = memmem(text.data(), text.size(), part.data(), part.size());
  if (found == nullptr) return kNowhere;
  return static_cast<size_t>(static_cast<const char*>(found) - text.data());
}

// Joins the pieces that `each_piece` hands to its argument. It is run twice, first to measure.
template <typename EachPiece>
Datum joined(EachPiece each_piece, Arena& arena) {
  size_t size = 0;
  each_piece([&](std::string_view piece) { size += piece.size(); });
  if (size > kMaxTextBytes) return Datum::of_state(State::kTextTooLong);
  char* const begin = arena.allocate(size);
  char* end = begin;
  each_piece([&](std::string_view piece) { end = std::copy(piece.begin(), piece.end(), end); });
  return Datum::of_text({begin, size});
}

Datum concat(const Expr& call, std::span<const Datum> args, Arena& arena) {
  std::vector<std::string_view> pieces;
  pieces.reserve(args.size());
  for (size_t i = 0; i < args.size(); ++i) {
    if (!args[i].ok()) continue;
    pieces.push_back(apply_conversion(call.args[i].kind, Kind::kText, args[i], arena).text());
  }
  return joined([&](auto take) { std::ranges::for_each(pieces, take); }, arena);
}

Datum replaced(std::string_view text, std::string_view old, std::string_view with, Arena& arena) {
  if (old.empty()) return Datum::of_text(text);
  const auto each_piece = [&](auto take) {
    std::string_view rest = text;
    for (size_t at = find_part(rest, old); at != kNowhere; at = find_part(rest, old)) {
      take(rest.substr(0, at));
      take(with);
      rest.remove_prefix(at + old.size());
    }
    take(rest);
  };
  return joined(each_piece, arena);
}

Datum recased(Case wanted, std::string_view text, Arena& arena) {
  const std::optional<std::string> result = in_case(wanted, text, kMaxTextBytes);
  return result ? Datum::of_text(arena.copy(*result)) : Datum::of_state(State::kTextTooLong);
}

Datum one_end(Op op, std::string_view text, int64_t count) {
  if (count < 0) return Datum::of_state(State::kBadArgument);
  const auto kept = static_cast<size_t>(count);
  if (op == Op::kLeft) return Datum::of_text(first_code_points(text, kept));
  const size_t dropped = std::max(count_code_points(text), kept) - kept;
  return Datum::of_text(text.substr(first_code_points(text, dropped).size()));
}

}  // namespace

Datum apply_text(const Expr& call, std::span<const Datum> args, Arena& arena) {
  if (call.op == Op::kConcat) return concat(call, args, arena);
  const std::string_view text = args[0].text();
  switch (call.op) {
    case Op::kLength: return Datum::of_integer(static_cast<int64_t>(count_code_points(text)));
    case Op::kUpper: return recased(Case::kUpper, text, arena);
    case Op::kLower: return recased(Case::kLower, text, arena);
    case Op::kTrim: return Datum::of_text(trimmed(text));
    case Op::kContains: return Datum::of_boolean(find_part(text, args[1].text()) != kNowhere);
    case Op::kStartsWith: return Datum::of_boolean(text.starts_with(args[1].text()));
    case Op::kEndsWith: return Datum::of_boolean(text.ends_with(args[1].text()));
    case Op::kLeft:
    case Op::kRight: return one_end(call.op, text, args[1].integer);
    case Op::kReplace: return replaced(text, args[1].text(), args[2].text(), arena);
    default: FRESHET_UNREACHABLE();
  }
}

}  // namespace freshet
