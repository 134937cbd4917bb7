#include "lib/sandbox/sandbox.h"

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/host/git.h"
#include "lib/host/snapshot.h"
#include "lib/sandbox/job_session.h"
#include "lib/sandbox/origin.h"
#include "lib/sandbox/site.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {
namespace {

absl::StatusOr<Snapshot> FindRemote(const steps::MachineOptions& options,
                                    const std::string& repository, const std::string& ref,
                                    bool for_action) {
  const auto* given =
      FindLast(options.remotes, [&](const auto& it) { return EqualsFolded(it.first, repository); });
  if (given != nullptr && GitRepository::At(given->second)) {
    auto snapshot = OpenSnapshot(given->second, ref.empty() ? "HEAD" : ref);
    if (!snapshot.ok()) snapshot = OpenSnapshot(given->second, "origin/" + ref);
    return snapshot.ok() ? snapshot : absl::NotFoundError("its clone has no " + Quote(ref));
  }
  if (for_action && given != nullptr) return SnapshotOfFolder(given->second);
  if (const auto files = for_action && options.fetch ? options.fetch(repository, ref) : nullptr)
    return Snapshot{files};
  return absl::NotFoundError(absl::StrCat("name a clone of it with --remote ", repository, "=DIR"));
}

}  // namespace

absl::StatusOr<Snapshot> SharedState::OpenRemote(const std::string& repository,
                                                 const std::string& ref, bool for_action) {
  const std::scoped_lock lock(remotes_mutex);
  const auto [entry, is_new] =
      remotes.try_emplace(absl::StrCat(for_action, FoldCase(repository), "@", ref));
  if (is_new) entry->second = FindRemote(site->options(), repository, ref, for_action);
  return entry->second;
}

absl::StatusOr<std::unique_ptr<steps::Machine>> Sandbox::Make(const Snapshot& snapshot,
                                                              steps::MachineOptions options) {
  const auto* earlier = dynamic_cast<const Sandbox*>(options.earlier);
  if (earlier != nullptr && earlier->shared_->site->Hides(snapshot.root)) {
    earlier->shared_->has_two_sides = true;
    return std::make_unique<Sandbox>(snapshot, earlier->shared_);
  }
  ASSIGN_OR_RETURN(std::unique_ptr<Site> site, Site::Make(snapshot.root, std::move(options)));
  return std::make_unique<Sandbox>(snapshot, std::make_shared<SharedState>(std::move(site)));
}

bool Sandbox::HasHistory(const Changes& changes) {
  const std::optional<std::string>& since = shared_->site->options().changed_since;
  if (!since || !snapshot_.git) return false;
  const std::scoped_lock lock(shared_->mutex);
  const auto tree = shared_->store.Add(snapshot_);
  if (!history_)
    history_ = tree.ok() ? History::Copy(snapshot_, *since, shared_->store, **tree,
                                         shared_->site->At("git/history"))
                         : tree.status();
  return history_->ok() && (*history_)->changes->kinds() == changes.kinds();
}

}  // namespace muster::sandbox
