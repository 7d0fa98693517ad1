#include "course/workspace.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <warpbox/text.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <iomanip>
#include <sstream>

#include "base/files/descriptor.h"
#include "base/files/file_system.h"
#include "base/files/output_file.h"
#include "base/files/paths.h"
#include "base/strings.h"
#include "course/submission.h"

namespace warpbox::course {
namespace {

constexpr const char* kRecord = "/.warpbox-progress";
constexpr const char* kHeading = "warpbox progress 1";

/// The kernel releases the lock however the process ends, so there is never a stale one.
class FolderLock {
 public:
  explicit FolderLock(const std::string& folder)
      : folder_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (folder_.get() < 0) {
      throw UsageError(fmt::format("cannot use {}: {}", folder, strerror(errno)));
    }
    // Some network file systems have no locks. Replacing the file in one step still keeps it whole.
    flock(folder_.get(), LOCK_EX);
  }

 private:
  base::Descriptor folder_;
};

bool is_for_students(const std::string& name) {
  return name == "README.md" || name.starts_with("demo") || name.starts_with("exercise") ||
         (name.ends_with(".cuh") && !name.starts_with("solution"));
}

void copy_if_absent(const std::string& from, const std::string& to, Started& started) {
  struct stat existing {};
  if (lstat(to.c_str(), &existing) == 0) {
    ++started.kept;
    return;
  }
  const std::optional<std::string> bytes = base::read_file(from);
  if (!bytes) throw UsageError(fmt::format("cannot read {}: {}", from, strerror(errno)));
  base::write_file(to, *bytes);
  ++started.copied;
}

}  // namespace

Progress read_progress(const std::string& folder) {
  const std::string file = folder + kRecord;
  if (!base::exists(file)) return {};
  const std::string text = read_text_file(file);
  const auto lines = base::split(text, '\n');
  const auto damaged = [&](std::size_t line) {
    return UsageError(
        fmt::format("{}:{}: this record is damaged or from a newer warpbox; delete it "
                    "and run `warpbox start` again to begin a new one",
                    file, line));
  };
  if (!lines.empty() && base::trim(lines[0]) != kHeading) throw damaged(1);
  Progress progress;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    if (base::trim(lines[i]).empty()) continue;
    std::istringstream line{std::string(lines[i])};
    std::string name;
    LabProgress lab;
    line >> std::quoted(name) >> lab.best_score >> lab.max_score >> lab.hints_seen;
    if (!line) throw damaged(i + 1);
    progress[name] = lab;
  }
  return progress;
}

void update_progress(const std::string& folder, const std::function<void(Progress&)>& change) {
  const FolderLock lock(folder);
  Progress progress = read_progress(folder);
  change(progress);
  std::ostringstream text;
  text << kHeading << '\n';
  for (const auto& [name, lab] : progress) {
    text << std::quoted(name) << ' ' << lab.best_score << ' ' << lab.max_score << ' '
         << lab.hints_seen << '\n';
  }
  base::write_file(folder + kRecord, text.str());
}

void record_score(const std::string& folder, const Lab& lab, const Result& result) {
  update_progress(folder, [&](Progress& progress) {
    LabProgress& entry = progress[lab.name];
    entry.max_score = result.max_score();
    entry.best_score = std::min(std::max(entry.best_score, result.score()), entry.max_score);
  });
}

std::optional<std::string> find_workspace(const std::string& path) {
  for (std::string folder = base::real_path(path); folder.size() > 1;
       folder = base::folder_of(folder)) {
    if (base::exists(folder + kRecord)) return folder;
  }
  return std::nullopt;
}

std::string lab_file(const std::string& workspace, const std::string& lab, const char* name) {
  const std::filesystem::path path = std::filesystem::path(workspace) / lab / name;
  return path.lexically_proximate(base::real_path("."));
}

Started start_course(const std::string& folder, const std::vector<Lab>& labs) {
  if (!base::make_folders(folder)) {
    throw UsageError(fmt::format("cannot make the folder {}: {}", folder, strerror(errno)));
  }
  update_progress(folder, [](Progress& /*unchanged*/) {});
  const FolderLock lock(folder);
  Started started;
  for (const Lab& lab : labs) {
    const std::string target = folder + "/" + lab.name + "/";
    base::make_folders(target);
    const std::vector<std::string> headers = starter_headers(lab);
    for (const std::string& name : base::list_folder(lab.folder)) {
      if (!is_for_students(name) && !base::contains(headers, name)) continue;
      if (base::is_regular_file(lab.file(name))) {
        copy_if_absent(lab.file(name), target + name, started);
      }
    }
  }
  return started;
}

}  // namespace warpbox::course
