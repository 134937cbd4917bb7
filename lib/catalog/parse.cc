#include "lib/catalog/parse.h"

#include <algorithm>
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
#include "google/protobuf/text_format.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"

namespace muster::catalog {
namespace {

using ::google::protobuf::Descriptor;
using ::google::protobuf::FieldDescriptor;

constexpr int kMaxNesting = 50;

// The mistake that comes first in the file, of those that were offered.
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

  void Offer(const Location& at, std::string message) {
    if (first_ && first_->location.begin < at.begin) return;
    first_ = {.location = at, .message = std::move(message)};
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
      mistakes.Offer(values[0].name_location, UnknownName("field", name, FieldNames(type)));
      continue;
    }
    if (values.size() > 1 && !field->is_repeated()) {
      mistakes.Offer(values[1].name_location, absl::StrCat(Quote(name), " takes only one value"));
    }
    for (const Outline& value : values) {
      if (field->message_type() != nullptr) {
        CheckFields(value, *field->message_type(), mistakes);
      } else if (ValidUtf8Length(value.text) != value.text.size()) {
        mistakes.Offer(value.location, "the escapes in this string do not spell UTF-8");
      }
    }
  }
}

// Checked first, since a newer file's unknown fields are not the user's mistake.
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
