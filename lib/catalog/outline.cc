#include "lib/catalog/outline.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "lib/base/unicode.h"

namespace muster::catalog {
namespace {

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

}  // namespace muster::catalog
