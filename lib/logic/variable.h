// Variables whose values are not known, the tests that can be made of them, and which tests can
// hold together.

#ifndef MUSTER_LIB_LOGIC_VARIABLE_H_
#define MUSTER_LIB_LOGIC_VARIABLE_H_

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace muster::logic {

class Comparer;

// A question about a value. Texts are compared without regard to case. As in GitHub's loose
// equality, two values that are not both texts are compared as numbers.
struct Test {
  enum class Kind {
    kTruthy,
    kEqualsText,
    kEqualsNumber,
    kStartsWith,
    kEndsWith,
    kContains,
    kMatches
  };

  bool operator==(const Test& other) const;

  // Returns whether this answer restricts the value much, as `x == 'a'` does and `x != 'a'` does
  // not. Answers that do not narrow can contradict each other only if the domain lists its values.
  bool Narrows(bool answer) const { return (kind == Kind::kTruthy) != answer; }

  // Returns whether a text passes. It is given in upper case, and as the number it converts to.
  bool Accepts(std::string_view other_folded, double other_number) const;

  Kind kind = Kind::kTruthy;
  std::string written;  // The operand or the pattern, for printing.
  std::string
      folded;  // The operand in upper case. For a pattern, the plain text that it starts with.
  double number = 0;  // The operand as a number. NaN equals nothing.
  // For a pattern that is more than plain text: whether a text in upper case may fit.
  std::function<bool(std::string_view)> fits;
};

// The values that a variable can have.
struct Domain {
  enum class Type { kAny, kScalar, kText, kNumeric, kBoolean };  // kNumeric may be text, as "12".

  bool operator==(const Domain&) const = default;

  Type type = Type::kAny;
  bool never_blank = false;         // It is neither empty nor zero.
  std::string_view never_contains;  // A constant in upper case, at the start or after a slash.
  std::vector<Test> values;         // If there are any, it is one of these texts.
};

struct Answer {
  const Test* test = nullptr;
  bool holds = true;
};

// Returns false only if no value of the domain gives all these answers.
bool CanAnswer(const Domain& domain, std::span<const Answer> answers);

// A value that is not known. Subclasses say how it is printed and compared.
struct Variable {
  Variable() = default;
  Variable(const Variable&) = default;
  Variable(Variable&&) = default;
  Variable& operator=(const Variable&) = default;
  Variable& operator=(Variable&&) = default;
  virtual ~Variable() = default;

  // This is called only if the two hashes are equal.
  virtual bool SameAs(const Variable& other, Comparer& comparer) const = 0;

  virtual void Print(const Test& test, bool holds, std::string& text) const = 0;

  Domain domain;
  size_t hash = 0;
  size_t size = 1;  // Roughly the bytes that it takes to print.
};

}  // namespace muster::logic

#endif  // MUSTER_LIB_LOGIC_VARIABLE_H_
