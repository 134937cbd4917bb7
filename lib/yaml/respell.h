#ifndef MUSTER_LIB_YAML_RESPELL_H_
#define MUSTER_LIB_YAML_RESPELL_H_

#include <string_view>
#include <vector>

#include "lib/yaml/edits.h"

namespace muster::yaml {

// libyaml refuses some spellings of YAML 1.2. These edits say the same in spellings that it takes:
//
//   &os.1   *os.1          &0   *0
//   {a:, b: 1}             {a: , b: 1}
//   [:app]                 [':app']
//   "\ud83d\ude80"         "\U0001f680"
//   |, then a tab          |2, then a tab
//   a tab between tokens   a space, unless it indents one
std::vector<Edit> Respell(std::string_view text);

}  // namespace muster::yaml

#endif  // MUSTER_LIB_YAML_RESPELL_H_
