#include "compile/cache/cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <warpbox/basics.h>

#include <chrono>
#include <tuple>

#include "compile/files.h"

namespace warpbox::compile {
namespace {

constexpr std::size_t kKeyLength = 32;
constexpr std::uint64_t kDefaultLimitMb = 1024;
/// Another process may be about to open a result that it found this recently.
constexpr std::time_t kInUseSeconds = 60;

std::string content_fingerprint(const std::string& path) {
  const std::optional<std::string> bytes = read_file(path);
  return bytes ? "#" + digest({*bytes}) : "#none";
}

bool is_unchanged(const Input& input) {
  const bool by_content = input.fingerprint.starts_with('#');
  return input.fingerprint ==
         (by_content ? content_fingerprint(input.path) : file_signature(input.path));
}

std::string spare_folder() {
  const std::string parent = real_path(environment("TMPDIR"));
  return fmt::format("{}/warpbox-cache-{}", parent.empty() ? "/tmp" : parent, getuid());
}

/// We run what we find in the cache, and anybody can make a folder under /tmp.
bool is_trusted(const std::string& folder) {
  struct stat status {};
  if (folder != spare_folder()) return true;
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == getuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

void mark_used(const std::string& path) {
  const timespec times[] = {{0, UTIME_NOW}, {0, UTIME_OMIT}};
  utimensat(AT_FDCWD, path.c_str(), times, 0);
}

/// The index file: the result's name, its size, a line per input, an empty line, the warnings.
std::string to_index(const CacheEntry& entry, std::size_t size) {
  std::string text = fmt::format("{}\n{}\n", name_of(entry.path), size);
  for (const Input& input : entry.inputs) text += input.fingerprint + " " + input.path + "\n";
  return text + "\n" + entry.warnings;
}

std::optional<CacheEntry> find_in(const std::string& folder, const std::string& key) {
  const std::string index = read_file(folder + "/" + key).value_or("");
  const auto lines = split(before(index, "\n\n"), '\n');
  if (lines.size() < 2 || !contains(index, "\n\n") || !is_trusted(folder)) return std::nullopt;

  CacheEntry entry{fmt::format("{}/{}", folder, lines[0]), std::string(after(index, "\n\n"))};
  if (before(file_signature(entry.path), ":") != lines[1]) return std::nullopt;
  for (std::size_t i = 2; i < lines.size(); i++) {
    entry.inputs.push_back({std::string(after(lines[i], " ")), std::string(before(lines[i], " "))});
    if (!is_unchanged(entry.inputs.back())) return std::nullopt;
  }
  mark_used(folder + "/" + key);
  mark_used(entry.path);
  return entry;
}

/// WARPBOX_CACHE_DIR may name a folder that holds other things too.
bool is_cache_file(std::string_view name) {
  const std::string_view key = before(name, "-");
  return name.starts_with(".warpbox-") ||
         (key.size() == kKeyLength && key.find_first_not_of("0123456789abcdef") == key.npos &&
          name.size() == key.size() + (name == key ? 0 : kKeyLength / 2 + 1));
}

void evict_oldest(const std::string& folder) {
  std::vector<std::tuple<std::time_t, std::uint64_t, std::string>> files;
  std::uint64_t total = 0;
  for (const std::string& name : list_folder(folder)) {
    struct stat file {};
    const std::string path = fmt::format("{}/{}", folder, name);
    if (!is_cache_file(name) || lstat(path.c_str(), &file) != 0) continue;
    files.emplace_back(file.st_atime, file.st_size, path);
    total += file.st_size;
  }
  const std::uint64_t limit = cache_limit_bytes();
  if (total <= limit) return;
  std::sort(files.begin(), files.end());
  for (const auto& [used, size, path] : files) {
    if (total <= limit || used > std::time(nullptr) - kInUseSeconds) break;
    unlink(path.c_str());
    total -= size;
  }
}

}  // namespace

std::string digest(const Words& parts) {
  // FNV-1a. Each part's length goes in too, so that {"ab", "c"} differs from {"a", "bc"}.
  __extension__ using Wide = unsigned __int128;
  constexpr Wide kPrime = (Wide{1} << 88) + 0x13b;
  Wide hash = (Wide{0x6c62272e07bb0142} << 64) + 0x62b821756295c58d;
  for (const std::string& part : parts) {
    hash = (hash ^ part.size()) * kPrime;
    for (const char byte : part) hash = (hash ^ static_cast<unsigned char>(byte)) * kPrime;
  }
  return fmt::format("{:016x}{:016x}", static_cast<std::uint64_t>(hash >> 64),
                     static_cast<std::uint64_t>(hash));
}

Input installed_input(const std::string& path) { return {path, file_signature(path)}; }

std::optional<Input> edited_input(const std::string& path, timespec start) {
  struct stat file {};
  if (stat(path.c_str(), &file) == 0 && !S_ISREG(file.st_mode)) return std::nullopt;
  Input input{path, content_fingerprint(path)};
  const bool changed =
      stat(path.c_str(), &file) == 0 &&
      std::tie(file.st_ctim.tv_sec, file.st_ctim.tv_nsec) > std::tie(start.tv_sec, start.tv_nsec);
  if (changed || contains(path, "\n")) return std::nullopt;
  return input;
}

timespec file_clock() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return now;
}

std::optional<CacheEntry> find_in_cache(const std::string& key) {
  for (const std::string& folder : cache_folders()) {
    if (auto entry = find_in(folder, key)) return entry;
  }
  return std::nullopt;
}

std::optional<CacheEntry> store_in_cache(const std::string& key, std::string_view result,
                                         const std::string& warnings,
                                         const std::vector<Input>& inputs, bool executable) {
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  const std::string stamp = digest({fmt::format("{} {}", gettid(), now)}).substr(kKeyLength / 2);
  for (const std::string& folder : cache_folders()) {
    make_folders(folder_of(folder));
    mkdir(folder.c_str(), 0700);
    if (!is_trusted(folder)) continue;
    evict_oldest(folder);
    CacheEntry entry{fmt::format("{}/{}-{}", folder, key, stamp), warnings, inputs};
    if (try_replace_file(entry.path, result, executable) &&
        try_replace_file(fmt::format("{}/{}", folder, key), to_index(entry, result.size()))) {
      return entry;
    }
  }
  return std::nullopt;
}

Words cache_folders() {
  const std::string chosen = environment("WARPBOX_CACHE_DIR");
  const std::string standard = environment("XDG_CACHE_HOME"), home = environment("HOME");
  if (chosen.starts_with('/')) return {chosen, spare_folder()};
  if (!chosen.empty()) return {real_path(".") + "/" + chosen, spare_folder()};
  if (standard.starts_with('/')) return {standard + "/warpbox", spare_folder()};
  if (home.starts_with('/')) return {home + "/.cache/warpbox", spare_folder()};
  return {spare_folder()};
}

bool is_in_cache(const std::string& path) { return is_cache_file(name_of(path)); }

std::uint64_t cache_limit_bytes() {
  const std::string text = environment("WARPBOX_CACHE_MB");
  if (text.empty()) return kDefaultLimitMb << 20;
  if (text != std::to_string(leading_number(text)) || text.size() > 9) {
    throw UsageError(fmt::format("WARPBOX_CACHE_MB should be a number of MiB, not `{}`", text));
  }
  return leading_number(text) << 20;
}

}  // namespace warpbox::compile
