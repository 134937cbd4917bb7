// Compares two versions of a job or a workflow key by key, as they are written.

#ifndef MUSTER_LIB_DIFF_KEYS_H_
#define MUSTER_LIB_DIFF_KEYS_H_

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "lib/base/source.h"
#include "lib/yaml/document.h"

namespace muster::yaml {
class Document;
struct Node;
}  // namespace muster::yaml

namespace muster::diff {

// A job of a workflow file. With no `job`, it stands for the keys at the top of the file.
struct Owner {
  auto operator<=>(const Owner& other) const {
    return std::tie(file, job) <=> std::tie(other.file, other.job);
  }
  bool operator==(const Owner& other) const { return file == other.file && job == other.job; }

  std::string file;
  std::string job;
  Location location;
};

// A key whose value differs.
struct KeyEdit {
  // Whether its path starts with these keys.
  bool IsUnder(std::initializer_list<std::string_view> keys) const {
    return std::ranges::mismatch(keys, path).in1 == keys.end();
  }

  // Returns a text that is equal for the same edit in two places.
  std::string Signature() const;

  Owner owner;
  std::vector<std::string> path;  // Such as {"with", "target"}, or {"steps", "run"} in a step.
  std::string step;  // The title of the step that it is in, or that it adds or removes.

  std::string old_name;  // Set for an axis or an input that is only renamed.

  // Each value on one line, or nothing where the key is absent.
  std::optional<std::string> before;
  std::optional<std::string> after;
  bool is_long =
      false;  // A value has several lines or is a whole block, so it is not worth showing.

  bool is_only_white_space = false;  // The values differ only at the ends of lines.
  // The items of a list, the lines of an input or the words of an `if` that came and went.
  std::vector<std::string> added;
  std::vector<std::string> removed;

  Location was_at;
  Location location;
  std::vector<Owner> heirs;           // The jobs that inherit a key of the workflow.
  bool only_follows_renames = false;  // It is a list of needs whose jobs have new ids.
  bool is_told = false;  // The summary already tells it, through its effect on the jobs.
};

// A node, and the document that has its comments.
struct Written {
  const yaml::Document* document = nullptr;
  const yaml::Node* node = nullptr;
};

// Compares the keys of a job, or all keys of a workflow but `jobs`. Layout, the order of keys and
// of unordered lists, and short forms such as `needs: a` make no difference.
std::vector<KeyEdit> CompareKeys(const Written& before, const Written& after, const Owner& owner);

// Returns a text that is equal for nodes with the same content, and empty for null.
std::string ContentOf(const yaml::Node* node);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_KEYS_H_
