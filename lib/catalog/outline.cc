#include "lib/catalog/outline.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/text_format.h"
#include "lib/base/spelling_fix.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"

namespace muster::catalog {
namespace {

using ::google::protobuf::Descriptor;
using ::google::protobuf::FieldDescriptor;
using ::google::protobuf::io::Tokenizer;

constexpr int kMaxDepth = 100;

class IgnoredErrors final : public google::protobuf::io::ErrorCollector {
 public:
  void RecordError(int /*line*/, int /*column*/, std::string_view /*message*/) override {}
};

class Reader {
 public:
  explicit Reader(const SourceFile& file)
      : file_(file),
        input_(file.text().data(), static_cast<int>(file.text().size())),
        tokens_(&input_, &errors_),
        positions_(file) {
    tokens_.set_comment_style(Tokenizer::SH_COMMENT_STYLE);
    tokens_.set_allow_f_after_float(true);
    Next();
  }

  void ReadFields(Outline& message, int depth) {
    while (!At(Tokenizer::TYPE_END)) {
      if ((Take("}") || Take(">")) && depth > 0) return;
      if (At(Tokenizer::TYPE_IDENTIFIER)) {
        ReadField(message, depth);
      } else if (!AtCloser()) {
        Next();
      }
    }
  }

 private:
  bool At(Tokenizer::TokenType type) { return tokens_.current().type == type; }
  bool AtCloser() { return tokens_.current().text == "}" || tokens_.current().text == ">"; }

  void Next() {
    tokens_.Next();
    const Tokenizer::Token& token = tokens_.current();
    const size_t begin = positions_.At(token.line, token.column);
    taken_ = std::exchange(
        here_,
        Location::Between(file_, begin, std::min(begin + token.text.size(), file_.text().size())));
  }

  bool Take(std::string_view symbol) {
    if (tokens_.current().text != symbol) return false;
    Next();
    return true;
  }

  void ReadField(Outline& message, int depth) {
    std::vector<Outline>& values = message.fields[tokens_.current().text];
    const Location name = here_;
    Next();
    Take(":");
    const bool list = Take("[");
    if (list && Take("]")) return;
    do {
      Outline& value = values.emplace_back(Outline{.location = here_, .name_location = name});
      if (depth < kMaxDepth && (Take("{") || Take("<"))) {
        if (!list) value.location = name;
        ReadFields(value, depth + 1);
      } else {
        ReadScalar(value.text);
      }
      if (taken_.end > value.location.begin) value.location = value.location.Through(taken_);
    } while (list && Take(","));
  }

  void ReadScalar(std::string& text) {
    if (Take("-")) text = "-";
    if (!At(Tokenizer::TYPE_STRING) && !At(Tokenizer::TYPE_SYMBOL)) {
      text += tokens_.current().text;
      Next();
      return;
    }
    for (; At(Tokenizer::TYPE_STRING); Next()) {
      Tokenizer::ParseStringAppend(tokens_.current().text, &text);
    }
  }

  const SourceFile& file_;
  google::protobuf::io::ArrayInputStream input_;
  IgnoredErrors errors_;
  Tokenizer tokens_;
  TokenPositions positions_;
  Location here_;   // Of the current token.
  Location taken_;  // Of the one before.
};

}  // namespace

Outline Outline::Of(const SourceFile& file) {
  Outline outline{.location = Location::AtOffset(file, 0)};
  Reader(file).ReadFields(outline, 0);
  return outline;
}

const Outline& Outline::Field(std::string_view name, int index) const {
  const std::span<const Outline> values = All(name);
  return index < std::ssize(values) ? values[index] : *this;
}

std::span<const Outline> Outline::All(std::string_view name) const {
  const auto found = fields.find(name);
  return found == fields.end() ? std::span<const Outline>() : found->second;
}

size_t TokenPositions::At(int line, int column) {
  constexpr int kTabWidth = 8;
  if (line != line_ || column < column_) {
    line_ = line;
    column_ = 0;
    rest_ = file_->Line(line + 1);
  }
  while (column_ < column && !rest_.empty()) {
    const size_t before = rest_.size();
    const bool tab = ConsumeCodePoint(rest_) == '\t';
    column_ += tab ? kTabWidth - column_ % kTabWidth : static_cast<int>(before - rest_.size());
  }
  return rest_.data() - file_->text().data();
}

namespace {

// protobuf's parser recurses, so deeper messages could overflow the stack.
constexpr int kMaxNesting = 50;

// Keeps only the error that comes first in the file.
class FirstMistake final : public google::protobuf::io::ErrorCollector {
 public:
  explicit FirstMistake(const SourceFile& file) : file_(file), positions_(file) {}

  void RecordError(int line, int column, std::string_view message) override {
    if (first_) return;
    std::string text(absl::StripSuffix(message, "."));
    text.front() = absl::ascii_tolower(text.front());
    if (text.ends_with("got: ")) text += "the end of the file";
    Offer(Location::AtOffset(file_, positions_.At(std::max(line, 0), column)), std::move(text));
  }

  void Offer(const Location& at, std::string message, std::string_view meant = "") {
    if (first_ && first_->location.begin < at.begin) return;
    first_ = Misspelt({.location = at, .message = std::move(message)}, at.text(), meant);
  }

  const std::optional<Diagnostic>& first() const { return first_; }

 private:
  const SourceFile& file_;
  TokenPositions positions_;
  std::optional<Diagnostic> first_;
};

std::vector<std::string> FieldNames(const Descriptor& type) {
  std::vector<std::string> names(type.field_count());
  for (int i = 0; i < type.field_count(); ++i) names[i] = type.field(i)->name();
  return names;
}

// protobuf reports these mistakes one token late and with no suggestion, or not at all.
void CheckFields(const Outline& message, const Descriptor& type, FirstMistake& mistakes) {
  for (const auto& [name, values] : message.fields) {
    const FieldDescriptor* field = type.FindFieldByName(name);
    if (values.empty()) continue;
    if (field == nullptr) {
      mistakes.Offer(values[0].name_location, UnknownName("field", name, FieldNames(type)),
                     ClosestSpelling(name, FieldNames(type)));
      continue;
    }
    if (values.size() > 1 && !field->is_repeated()) {
      mistakes.Offer(values[1].name_location, absl::StrCat(Quote(name), " takes only one value"));
    }
    for (const Outline& value : values) {
      if (field->message_type() != nullptr) {
        CheckFields(value, *field->message_type(), mistakes);
      } else if (ValidUtf8Length(value.text) != value.text.size()) {
        mistakes.Offer(value.location, "the escapes in this string are not valid UTF-8");
      }
    }
  }
}

// This runs first, since a newer file's unknown fields are not the user's mistake.
bool CheckVersion(const Outline& outline, Diagnostics& diagnostics) {
  const Outline& field = outline.Field("version");
  uint64_t version = 0;
  if (!absl::SimpleAtoi(field.text, &version) || (version > 0 && version <= kFormatVersion)) {
    return true;
  }
  diagnostics.Error(field.location, version == 0
                                        ? "format versions start at 1"
                                        : absl::StrCat("this catalog has format version ", version,
                                                       ", and this release reads up to ",
                                                       kFormatVersion, "; upgrade Muster"));
  return false;
}

}  // namespace

ParsedFile ParseFile(const SourceFile& file, Diagnostics& diagnostics) {
  ParsedFile parsed{.outline = Outline::Of(file)};
  if (!CheckVersion(parsed.outline, diagnostics)) return parsed;

  FirstMistake mistakes(file);
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&mistakes);
  parser.SetRecursionLimit(kMaxNesting);
  v1::Catalog message;
  const bool accepted = parser.ParseFromString(file.text(), &message);
  CheckFields(parsed.outline, *v1::Catalog::descriptor(), mistakes);
  if (mistakes.first()) {
    diagnostics.Add(*mistakes.first());
  } else if (accepted && message.version() <= kFormatVersion) {
    parsed.message = std::move(message);
  } else {
    diagnostics.Error(parsed.outline.Field("version").location,
                      "this release cannot read the file");
  }
  return parsed;
}

}  // namespace muster::catalog
