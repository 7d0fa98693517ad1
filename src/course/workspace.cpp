#include "course/workspace.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <warpbox/text.h>

#include <cstring>
#include <filesystem>
#include <iomanip>
#include <sstream>

#include "compile/files.h"
#include "course/strings.h"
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
  compile::Descriptor folder_;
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
  const std::optional<std::string> bytes = compile::read_file(from);
  if (!bytes) throw UsageError(fmt::format("cannot read {}: {}", from, strerror(errno)));
  compile::write_file(to, *bytes);
  ++started.copied;
}

}  // namespace

Progress read_progress(const std::string& folder) {
  const std::string file = folder + kRecord;
  if (!compile::exists(file)) return {};
  const std::vector<std::string> lines = split(read_text_file(file), '\n');
  const auto damaged = [&](std::size_t line) {
    return UsageError(
        fmt::format("{}:{}: this record is damaged or from a newer warpbox; delete it "
                    "and run `warpbox start` again to begin a new one",
                    file, line));
  };
  if (!lines.empty() && trim(lines[0]) != kHeading) throw damaged(1);
  Progress progress;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    if (trim(lines[i]).empty()) continue;
    std::istringstream line(lines[i]);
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
  compile::write_file(folder + kRecord, text.str());
}

void record_score(const std::string& folder, const Lab& lab, const Result& result) {
  update_progress(folder, [&](Progress& progress) {
    LabProgress& entry = progress[lab.name];
    entry.max_score = result.max_score();
    entry.best_score = std::min(std::max(entry.best_score, result.score()), entry.max_score);
  });
}

std::optional<std::string> find_workspace(const std::string& path) {
  for (std::string folder = compile::real_path(path); folder.size() > 1;
       folder = compile::folder_of(folder)) {
    if (compile::exists(folder + kRecord)) return folder;
  }
  return std::nullopt;
}

std::string lab_file(const std::string& workspace, const std::string& lab, const char* name) {
  const std::filesystem::path path = std::filesystem::path(workspace) / lab / name;
  return path.lexically_proximate(compile::real_path("."));
}

Started start_course(const std::string& folder, const std::vector<Lab>& labs) {
  if (!compile::make_folders(folder)) {
    throw UsageError(fmt::format("cannot make the folder {}: {}", folder, strerror(errno)));
  }
  update_progress(folder, [](Progress& /*unchanged*/) {});
  const FolderLock lock(folder);
  Started started;
  for (const Lab& lab : labs) {
    const std::string target = folder + "/" + lab.name + "/";
    compile::make_folders(target);
    const std::vector<std::string> headers = starter_headers(lab);
    for (const std::string& name : compile::list_folder(lab.folder)) {
      if (!is_for_students(name) && !contains(headers, name)) continue;
      if (compile::is_regular_file(lab.file(name))) {
        copy_if_absent(lab.file(name), target + name, started);
      }
    }
  }
  return started;
}

}  // namespace warpbox::course
