#ifndef MUSTER_LIB_CHECKS_SUBJECT_H_
#define MUSTER_LIB_CHECKS_SUBJECT_H_

#include <map>
#include <string>

#include "lib/catalog/facts.h"
#include "lib/filter/rules.h"
#include "lib/filter/selector.h"
#include "lib/required/merge_gate.h"

namespace muster::checks {

// What a finding is about, such as {"job": "test"}. It holds no position and none of the message's
// wording. Baselines store it, so the parts that a released check gives must stay as they are.
using Subject = std::map<std::string, std::string>;

Subject SubjectOf(const filter::Rule& rule);
Subject SubjectOf(const catalog::RequiredCheck& check, required::Gate gate);

// "model=a|b, except (backend=c)"
std::string Describe(const filter::Selector& selector);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_SUBJECT_H_
