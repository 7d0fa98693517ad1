// The few file operations that compiling needs.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpbox::compile {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  ~Descriptor() { reset(); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int get() const { return number_; }
  void reset(int number = -1);

 private:
  int number_;
};

/// A new private folder, removed with everything in it. If the process is killed first, a later
/// process removes it.
class TemporaryFolder {
 public:
  /// Under TMPDIR unless a parent is given. Throws UsageError.
  explicit TemporaryFolder(const std::string& parent = "");
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string file(std::string_view name) const { return path_ + "/" + std::string(name); }

 private:
  std::string path_;
  Descriptor in_use_;  ///< Holds a lock on the folder.
};

bool write_all(int descriptor, std::string_view bytes);
/// Nothing, with errno set, if the file cannot be read.
std::optional<std::string> read_file(const std::string& path);
/// Others see the old file or the whole new one. False, with errno set, on failure.
bool try_replace_file(const std::string& path, std::string_view bytes, bool executable = false);
/// For a file that the user asked for, which may be a device. Throws UsageError.
void write_file(const std::string& path, std::string_view bytes, bool executable = false);

bool exists(const std::string& path);
bool is_regular_file(const std::string& path);
/// Size, inode and times, which change with the file; empty if there is no such file.
std::string file_signature(const std::string& path);
bool make_folders(const std::string& path);
void remove_tree(const std::string& path);
/// The names in a folder; none if it cannot be read.
std::vector<std::string> list_folder(const std::string& path);
/// Absolute and free of links; empty if there is no such file.
std::string real_path(const std::string& path);
/// "a/b.cu" gives "a", "b.cu", "b" and ".cu".
std::string folder_of(const std::string& path);
std::string name_of(const std::string& path);
std::string stem_of(const std::string& path);
std::string extension_of(const std::string& path);

/// An environment variable; empty when unset.
std::string environment(const char* name);

}  // namespace warpbox::compile
