#include "lib/yaml/respell.h"

#include <yaml.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/yaml/document.h"
#include "re2/re2.h"

namespace muster::yaml {

std::string Edited(std::string_view text, std::span<const Edit> edits) {
  std::string edited;
  size_t copied = 0;
  for (const Edit& edit : edits) {
    absl::StrAppend(&edited, text.substr(copied, edit.offset - copied), edit.replacement);
    copied = edit.offset + edit.length;
  }
  absl::StrAppend(&edited, text.substr(copied));
  return edited;
}

size_t Cursor::MoveTo(size_t characters) {
  while (characters_ < characters && offset_ < text_.size()) {
    const size_t next_edit = edits_.empty() ? text_.size() : edits_.front().offset;
    if (offset_ < next_edit) {
      // No character is shorter than a byte, so this never goes too far.
      const size_t bytes = std::min(characters - characters_, next_edit - offset_);
      characters_ += CountCharacterStarts(text_.substr(offset_, bytes));
      offset_ += bytes;
      while (offset_ < next_edit && ContinuesCharacter(text_[offset_])) ++offset_;
    } else {
      offset_ += edits_.front().length;
      characters_ += CountCodePoints(edits_.front().replacement);
      edits_ = edits_.subspan(1);
    }
  }
  return offset_;
}

namespace {

// Only a scanner can tell the alias `*os.1` from the same letters in a script. So this overwrites
// ("blots") whatever looks like such a spelling, without moving any quote, comment or block, for
// libyaml to scan. The result is ASCII, so a position in it is a byte offset in `text`.
std::string Blotted(std::string_view text) {
  std::string blotted(text);
  std::ranges::replace_if(blotted, [](char c) { return !absl::ascii_isascii(c); }, '_');
  const auto blot = [&](const RE2& pattern, char ink) {
    std::string_view group;
    for (std::string_view rest = blotted; RE2::FindAndConsume(&rest, pattern, &group);)
      blotted.replace(group.data() - blotted.data(), group.size(), group.size(), ink);
  };
  blot(R"([&*]((?::*[^\s:,\[\]{}"'\\])+))", '_');        // An anchor's name.
  blot(R"((:+)[,\]}])", ' ');                            // A key with no value.
  blot(R"([\[,]\s*(:+)[^\s:,\[\]{}])", '_');             // An item's leading colon.
  blot(R"(\\u([dD]))", '0');                             // A surrogate.
  blot(R"([|>][+-]?[ \t]*(?:#.*)?\n[ \n]* (\t))", '_');  // A block's first tab.
  blot(R"((?m)^ *(\t[ \t]*)(?:#|$))", ' ');              // Tabs on a line with no token.
  blot(R"((?m)^ *- *(\t[ \t]*))", ' ');                  // Tabs after a dash.
  return blotted;
}

// Respells each token of the blotted text from what is really written there.
class Respeller {
 public:
  explicit Respeller(std::string_view text) : text_(text), blotted_(Blotted(text)) {}

  std::vector<Edit> Run() && {
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    const absl::Cleanup release = [&] { yaml_parser_delete(&parser); };
    yaml_parser_set_input_string(&parser, reinterpret_cast<const yaml_char_t*>(blotted_.data()),
                                 blotted_.size());
    yaml_token_t token;
    while (flow_depth_ <= kMaxDepth && yaml_parser_scan(&parser, &token) != 0 &&
           token.type != YAML_NO_TOKEN) {
      Take(token);
      yaml_token_delete(&token);
    }
    if (done_ < text_.size()) KeepBlots();
    return std::move(edits_);
  }

 private:
  // The rest of the text has a real error. The blots let libyaml get as far as that error, and the
  // `@`, which starts no token, ensures that they never become a workflow's values.
  void KeepBlots() {
    for (; done_ < text_.size(); ++done_) {
      if (absl::ascii_isascii(text_[done_]) && text_[done_] != blotted_[done_])
        edits_.push_back({done_, 1, {blotted_[done_]}});
    }
    edits_.push_back({done_, 0, "\n@"});
  }

  void Take(const yaml_token_t& token) {
    const size_t start = token.start_mark.index;
    const std::string_view written = text_.substr(start, token.end_mark.index - start);
    for (; done_ < start; ++done_) {
      if (text_[done_] == '\t') edits_.push_back({done_, 1, " "});
    }
    done_ = std::max(done_, token.end_mark.index);
    switch (token.type) {
      case YAML_BLOCK_MAPPING_START_TOKEN:
      case YAML_BLOCK_SEQUENCE_START_TOKEN:
        indents_.push_back(token.start_mark.column);
        break;
      case YAML_BLOCK_END_TOKEN:
        indents_.pop_back();
        break;
      case YAML_FLOW_MAPPING_START_TOKEN:
      case YAML_FLOW_SEQUENCE_START_TOKEN:
        ++flow_depth_;
        break;
      case YAML_FLOW_MAPPING_END_TOKEN:
      case YAML_FLOW_SEQUENCE_END_TOKEN:
      case YAML_FLOW_ENTRY_TOKEN:
        if (flow_depth_ == 0) break;
        if (text_[start - 1] == ':') edits_.push_back({start, 0, " "});
        flow_depth_ -= token.type != YAML_FLOW_ENTRY_TOKEN;
        break;
      case YAML_ANCHOR_TOKEN:
      case YAML_ALIAS_TOKEN: {
        const size_t number =
            anchors_.try_emplace(written.substr(1), anchors_.size()).first->second;
        edits_.push_back({start + 1, written.size() - 1, absl::StrCat(number)});
        break;
      }
      case YAML_SCALAR_TOKEN:
        TakeScalar(start, written);
        break;
      default:
        break;
    }
  }

  void TakeScalar(size_t start, std::string_view written) {
    if (written.starts_with('"')) {
      JoinSurrogates(start, written);
    } else if (written.starts_with('|') || written.starts_with('>')) {
      StateIndentation(start, written);
    } else if (written.starts_with(':') && flow_depth_ > 0) {
      edits_.push_back({start, written.size(),
                        absl::StrCat("'", absl::StrReplaceAll(written, {{"'", "''"}}), "'")});
    }
  }

  void JoinSurrogates(size_t start, std::string_view written) {
    for (size_t at = written.find('\\'); at != std::string_view::npos;) {
      std::string_view rest = written.substr(at);
      size_t length = 2;
      if (const std::optional<char32_t> code = ConsumeUtf16Escape(rest)) {
        length = written.size() - at - rest.size();
        edits_.push_back({start + at, length, absl::StrFormat("\\U%08x", uint32_t{*code})});
      }
      at = written.find('\\', at + length);
    }
  }

  // libyaml cannot find the indentation of a block whose text starts with a tab.
  void StateIndentation(size_t start, std::string_view written) {
    const size_t first = written.find_first_not_of(" \n", written.find('\n'));
    if (first == std::string_view::npos || written[first] != '\t' ||
        written.find_first_of("123456789") < written.find_first_of(" \t\n"))
      return;
    const size_t indent = first - written.rfind('\n', first) - 1;
    if (indent > indents_.back())
      edits_.push_back({start + 1, 0, absl::StrCat(indent - indents_.back())});
  }

  std::string_view text_;
  std::string blotted_;
  size_t done_ = 0;  // The edits before this offset are made.
  std::vector<size_t> indents_ = {0};
  int flow_depth_ = 0;
  absl::flat_hash_map<std::string_view, size_t> anchors_;
  std::vector<Edit> edits_;
};

}  // namespace

std::vector<Edit> Respell(std::string_view text) { return Respeller(text).Run(); }

}  // namespace muster::yaml
