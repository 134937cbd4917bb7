// Reads the jobs of a workflow, and the `needs` between them.

#ifndef MUSTER_LIB_WORKFLOW_READ_JOB_H_
#define MUSTER_LIB_WORKFLOW_READ_JOB_H_

#include "lib/workflow/field_reader.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {

// Links the jobs of a workflow by their `needs`, and puts them in order. `jobs` is their mapping.
void ReadNeeds(const yaml::Node& jobs, Workflow& workflow, FieldReader& reader);

// Reads one entry of `jobs`, except for its `needs`. `root` is the workflow.
JobSpec ReadJob(const yaml::Node::Entry& entry, FieldReader& reader);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_READ_JOB_H_
