#include "model/term.h"

#include "base/text.h"
#include "model/kinds.h"
#include "model/literal.h"
#include "model/scalar_parts.h"

namespace freshet {
namespace {

int numeric_rank(Shape shape) {
  if (shape.kind == Kind::kInteger) return 0;
  if (shape.flexible) return 1;
  return shape.kind == Kind::kDecimal ? 2 : 3;
}

void make_decimal(Term& term) {
  term.shape = {Kind::kDecimal};
  for (Term& arg : term.args) {
    if (arg.shape.flexible) make_decimal(arg);
  }
}

bool is_whole(const Term& term) {
  return term.op == Op::kFloor || term.op == Op::kCeil ||
         (term.op == Op::kRound && term.args.size() == 1);
}

bool may_stand_for(const Term& term, Kind wanted) {
  if (term.kind() == wanted || term.kind() == Kind::kNull) return true;
  switch (wanted) {
    case Kind::kInteger: return is_whole(term);
    case Kind::kDecimal:
    case Kind::kNumber: return is_numeric(term.kind());
    case Kind::kDate: return term.is_text_literal();
    case Kind::kDatetime: return term.is_text_literal() || term.kind() == Kind::kDate;
    default: return false;
  }
}

std::string_view how_to_get(Kind wanted, Kind given) {
  if (wanted == Kind::kBoolean) return "; compare it with something";
  if (wanted == Kind::kText) return "; convert it with text()";
  if (wanted == Kind::kInteger && is_numeric(given)) return "; use round(), floor() or ceil()";
  if (wanted == Kind::kDate && given == Kind::kDatetime) return "; convert it with date()";
  return "";
}

Result<Expr> constant_as(Kind kind, const Value& value, size_t offset, const Origin& origin) {
  Arena arena;
  const Datum given = value.datum();
  const Datum datum = given.ok() ? apply_conversion(value.kind(), kind, given, arena) : given;
  if (!is_error(datum.state)) return Expr{.kind = kind, .constant = Value(kind, datum)};
  std::string text;
  append_text(text, value.kind(), given);
  const bool calendar = kind == Kind::kDate || kind == Kind::kDatetime;
  return origin.mistake(offset, "{} cannot be read as {}{}", quote(text), phrase_of(kind),
                        calendar ? "; write a real day as in '2026-01-31'" : "");
}

}  // namespace

std::optional<Shape> join(Shape a, Shape b) {
  if (a.kind == Kind::kNull) return b;
  if (b.kind == Kind::kNull || a == b) return a;
  if (!is_numeric(a.kind) || !is_numeric(b.kind)) return std::nullopt;
  return numeric_rank(a) < numeric_rank(b) ? b : a;
}

void convert(Term& term, Shape to) {
  if (term.shape.flexible && to.kind == Kind::kDecimal) {
    make_decimal(term);
  } else if (term.kind() == to.kind) {
    term.shape = to;
  } else {
    Term conversion{Op::kConvert, to, term.offset};
    conversion.args.push_back(std::move(term));
    term = std::move(conversion);
  }
}

Status coerce(Term& term, Kind wanted, std::string_view user, const Origin& origin) {
  if (!may_stand_for(term, wanted)) {
    return origin.mistake(term.offset, "{} needs {}, but this is {}{}", user, phrase_of(wanted),
                          phrase_of(term.kind()), how_to_get(wanted, term.kind()));
  }
  convert(term, {wanted});
  return {};
}

Status check_options(const Term& term, const Field& field, const Origin& origin) {
  if (field.kind != Kind::kChoice) return {};
  if (term.is_text_literal()) {
    Arena arena;
    const auto datum = to_datum(field, {Json::Form::kString, term.constant.datum().text()}, arena);
    if (datum.ok()) return {};
    return origin.mistake(term.offset, "for {}, {}", quote(field.name), datum.error().message);
  }
  if (term.op != Op::kIf && term.op != Op::kCoalesce) return {};
  for (const Term& arg : term.args) FRESHET_TRY(check_options(arg, field, origin));
  return {};
}

Result<Expr> finish(const Term& term, const Origin& origin) {
  if (term.op == Op::kConstant) return constant_as(term.kind(), term.constant, term.offset, origin);
  Expr expr{.op = term.op, .kind = term.kind(), .field = term.field, .link = term.link};
  expr.args.reserve(term.args.size());
  for (const Term& arg : term.args) {
    FRESHET_ASSIGN(Expr finished, finish(arg, origin));
    expr.args.push_back(std::move(finished));
  }
  if (expr.op == Op::kConvert && expr.args[0].op == Op::kConstant) {
    return constant_as(expr.kind, expr.args[0].constant, term.args[0].offset, origin);
  }
  return expr;
}

}  // namespace freshet
