#include "lib/sync/listing.h"

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "simdjson.h"

namespace muster::sync {

using simdjson::SUCCESS;

absl::StatusOr<Listing> Listing::Of(std::string_view page, std::string_view key) {
  const auto malformed = [&] {
    return absl::FailedPreconditionError(absl::StrCat("the answer has no list of `", key, "`"));
  };
  const simdjson::padded_string padded(page);
  simdjson::ondemand::parser parser;
  auto document = parser.iterate(padded);
  simdjson::ondemand::array records;
  if (document[key].get(records) != SUCCESS) return malformed();
  Listing listing;
  for (auto record : records) {
    std::string_view text;
    if (record.raw_json().get(text) != SUCCESS) return malformed();
    listing.records.emplace_back(text);
  }
  return listing;
}

bool IsWholeJson(std::string_view text) {
  const simdjson::padded_string padded(text);
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document document;
  bool is_scalar = true;
  return parser.iterate(padded).get(document) == SUCCESS &&
         document.is_scalar().get(is_scalar) == SUCCESS && !is_scalar &&
         document.raw_json().error() == SUCCESS;
}

int64_t NumberAt(std::string_view json, std::string_view pointer) {
  const simdjson::padded_string padded(json);
  simdjson::ondemand::parser parser;
  auto document = parser.iterate(padded);
  int64_t number = 0;
  return document.at_pointer(pointer).get(number) == SUCCESS ? number : 0;
}

}  // namespace muster::sync
