#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <warpbox/text.h>

#include <csignal>
#include <filesystem>

#include "base/files/file_system.h"
#include "base/files/output_file.h"
#include "base/files/paths.h"
#include "base/files/temporary_folder.h"

using namespace warpbox;
namespace fs = std::filesystem;

TEST_CASE("a file that cannot be read or is too long is refused by name") {
  const base::TemporaryFolder folder;
  CHECK_THROWS_WITH_AS(read_text_file(folder.path()),
                       ("cannot read " + folder.path() + ": Is a directory").c_str(), UsageError);
  CHECK_THROWS_WITH_AS(read_text_file("/dev/zero", 100),
                       "cannot read /dev/zero: it is over the limit of 100 bytes", UsageError);
}

TEST_CASE("replacing a file keeps its permissions and a link to it") {
  const base::TemporaryFolder folder;
  base::write_file(folder.file("file"), "old");
  fs::permissions(folder.file("file"), fs::perms::owner_all);
  fs::create_symlink("file", folder.file("link"));
  base::write_file(folder.file("link"), "new");
  CHECK(read_text_file(folder.file("file")) == "new");
  CHECK(fs::is_symlink(folder.file("link")));
  CHECK(fs::status(folder.file("file")).permissions() == fs::perms::owner_all);
}

TEST_CASE("a write that runs out of room leaves the old file whole, and nothing else") {
  const base::TemporaryFolder folder;
  base::write_file(folder.file("file"), "old");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{10, before.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  std::string message;
  try {
    base::write_file(folder.file("file"), std::string(100, 'x'));
  } catch (const UsageError& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &before);
  CHECK(message == "cannot write " + folder.file("file") + ": File too large");
  CHECK(read_text_file(folder.file("file")) == "old");
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("a missing folder is named as the cause") {
  CHECK_THROWS_WITH_AS(base::write_file("no/such/out.json", ""),
                       "cannot write no/such/out.json: No such file or directory", UsageError);
}

TEST_CASE("a pipe is written in place") {
  const base::TemporaryFolder folder;
  REQUIRE(mkfifo(folder.file("pipe").c_str(), 0600) == 0);
  const int reader = open(folder.file("pipe").c_str(), O_RDONLY | O_NONBLOCK);
  base::write_file(folder.file("pipe"), "hello");
  char received[8] = {};
  CHECK(read(reader, received, 7) == 5);
  close(reader);
  CHECK(fs::is_fifo(folder.file("pipe")));
}

TEST_CASE("a report to /dev/stdout follows what the program printed to a redirected file") {
  const base::TemporaryFolder folder;
  std::fflush(stdout);
  const int saved = dup(STDOUT_FILENO);
  const int file = open(folder.file("out").c_str(), O_WRONLY | O_CREAT, 0600);
  dup2(file, STDOUT_FILENO);
  std::fputs("program ", stdout);
  base::write_file("/dev/stdout", "report");
  dup2(saved, STDOUT_FILENO);
  close(saved);
  close(file);
  CHECK(read_text_file(folder.file("out")) == "program report");
}

TEST_CASE("only a new file that is asked to be executable is") {
  const base::TemporaryFolder folder;
  base::write_file(folder.file("data"), "");
  base::write_file(folder.file("program"), "", true);
  CHECK(access(folder.file("data").c_str(), X_OK) != 0);
  CHECK(access(folder.file("program").c_str(), X_OK) == 0);
}

TEST_CASE("a cache file takes the place of a link, and leaves its target alone") {
  const base::TemporaryFolder folder;
  base::write_file(folder.file("target"), "old");
  fs::create_symlink("target", folder.file("link"));
  CHECK(base::try_replace_file(folder.file("link"), "new"));
  CHECK(base::read_file(folder.file("link")) == "new");
  CHECK(base::read_file(folder.file("target")) == "old");
  CHECK_FALSE(base::try_replace_file(folder.file("no/file"), ""));
}

TEST_CASE("an obstacle to writing is found without making the file") {
  const base::TemporaryFolder folder;
  CHECK(base::write_obstacle(folder.file("new")) == 0);
  CHECK(base::write_obstacle(folder.path()) == EISDIR);
  CHECK(base::write_obstacle(folder.file("no/new")) == ENOENT);
  CHECK(base::write_obstacle("/dev/null/new") == ENOTDIR);
  CHECK(base::list_folder(folder.path()).empty());
  CHECK(base::has_source_ending("lab/exercise.cu"));
  CHECK_FALSE(base::has_source_ending("exercise.cu.json"));
}

TEST_CASE("a long file is read to its end, and may be exactly as long as the limit") {
  const base::TemporaryFolder folder;
  const std::string bytes(100'000, 'x');
  base::write_file(folder.file("long"), bytes);
  CHECK(base::read_named_file(folder.file("long"), bytes.size()) == bytes);
  CHECK_THROWS_AS(base::read_named_file(folder.file("long"), bytes.size() - 1), UsageError);
  CHECK_FALSE(base::read_file(folder.file("none")).has_value());
}

TEST_CASE("a temporary folder goes with all that is in it") {
  std::string path;
  {
    const base::TemporaryFolder folder;
    path = folder.path();
    REQUIRE(base::make_folders(folder.file("a/b")));
  }
  CHECK_FALSE(base::exists(path));
}

TEST_CASE("a path comes apart, and a bare name lies in the current folder") {
  CHECK(base::folder_of("a/b.tar.gz") == "a");
  CHECK(base::name_of("a/b.tar.gz") == "b.tar.gz");
  CHECK(base::stem_of("a/b.tar.gz") == "b.tar");
  CHECK(base::extension_of("a/b.tar.gz") == ".gz");
  CHECK(base::folder_of("b.cu") == ".");
}
