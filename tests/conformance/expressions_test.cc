// GitHub's own expression suite (actions/languageservices, MIT), from $MUSTER_EXPRESSION_SUITE.

#include <array>
#include <cstddef>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/json.h"
#include "lib/expr/parser.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/host/file_io.h"
#include "nlohmann/json.hpp"

namespace muster::expr {
namespace {

using Json = nlohmann::ordered_json;

// The suite's memory case assumes 1 MiB of UTF-16.
constexpr size_t kSuiteTextBytes = size_t{1} << 19;

Value FromSuite(const Json& json) { return ParseJson(json.dump()).value(); }

void ExpectError(const Json& want, std::string_view kind, std::string_view message) {
  EXPECT_EQ(kind, want.value("kind", "no error")) << message;
  // Muster gives the position as file:line:column instead.
  const std::string text = want.value("value", "");
  EXPECT_THAT(message, ::testing::HasSubstr(text.substr(0, text.find(". Located at"))));
}

void ExpectResult(const Json& want, const Value& got) {
  constexpr std::array kKinds = {"Null",  "Boolean", "Number", "String",
                                 "Array", "Object",  "Unknown"};
  ASSERT_EQ(kKinds[static_cast<int>(got.kind())], want.at("kind").get<std::string>());
  const Json& value = want.at("value");
  if (got.is_number()) {
    const double number =
        value.is_string() ? ParseNumber(value.get<std::string>()) : value.get<double>();
    EXPECT_THAT(got.number(), ::testing::NanSensitiveDoubleEq(number));
  } else {
    EXPECT_EQ(Describe(got), Describe(FromSuite(value)));
  }
}

void RunCase(const Json& test) {
  Scope scope{.max_text_bytes = kSuiteTextBytes};
  if (test.contains("contexts")) scope.contexts = FromSuite(test["contexts"]).object();
  const Json error = test.value("err", Json::object());
  const Parsed parsed = Parse(test.at("expr").get<std::string>(), {NamesOf(scope.contexts.members)},
                              [](size_t) { return Location(); });
  if (const auto* syntax = std::get_if<SyntaxError>(&parsed)) {
    ExpectError(error, syntax->kind == SyntaxError::Kind::kLexing ? "lexing" : "parsing",
                syntax->message);
    return;
  }
  const absl::StatusOr<Value> result = Evaluate(std::get<Node>(parsed), scope);
  if (!result.ok()) {
    ExpectError(error, "evaluation", result.status().message());
    return;
  }
  ASSERT_TRUE(error.empty()) << "got " << Describe(*result) << " and not " << error;
  ExpectResult(test.at("result"), *result);
}

TEST(Expressions, AgreeWithGitHubsSuite) {
  const char* folder = std::getenv("MUSTER_EXPRESSION_SUITE");
  ASSERT_NE(folder, nullptr) << "Set MUSTER_EXPRESSION_SUITE to the suite's folder.";
  const DirectoryTree files(folder);
  const std::vector<std::string> names = NamesOf(files.List(".").value());
  int cases = 0;
  for (const std::string& name : names) {
    if (!name.ends_with(".json")) continue;
    for (const Json& group : Json::parse(files.Read(name).value())) {
      for (const Json& test : group) {
        SCOPED_TRACE(absl::StrCat(name, ": ", test.at("expr").dump()));
        RunCase(test);
        ++cases;
      }
    }
  }
  std::cout << cases << " expression cases ran.\n";
  EXPECT_GT(cases, 0);
}

}  // namespace

}  // namespace muster::expr
