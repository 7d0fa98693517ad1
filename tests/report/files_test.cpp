#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <warpbox/text.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "report/report.h"

using namespace warpbox;
using namespace std::string_literals;
namespace fs = std::filesystem;

namespace {

struct Folder {
  Folder() { REQUIRE(mkdtemp(path.data()) != nullptr); }
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
  std::string operator/(const char* name) const { return path + '/' + name; }

  std::string path = WARPBOX_BUILD_DIR "/report-XXXXXX";
};

}  // namespace

TEST_CASE("text decodes the same from every encoding and line ending") {
  const std::string expected = "a한\n😀\n";
  CHECK(decode_text("\xEF\xBB\xBF"
                    "a한\r\n😀\r") == expected);
  CHECK(decode_text("\xFF\xFE\x61\0\x5C\xD5\r\0\n\0\x3D\xD8\0\xDE\n\0"s) == expected);
  CHECK(decode_text("\xFE\xFF\0\x61\xD5\x5C\0\n\xD8\x3D\xDE\0\0\n"s) == expected);
  CHECK(decode_text("\xFF\xFE\0\0\x61\0\0\0\0\xF6\x01\0"s) == "a😀");
  CHECK(decode_text("i\0n\0t\0\r\0\n\0"s) == "int\n");
  CHECK(decode_text("").empty());
}

TEST_CASE("a legacy code page is left alone, and broken UTF-16 does not stop the rest") {
  CHECK(decode_text("// \xC7\xD1\r\n") == "// \xC7\xD1\n");
  CHECK(decode_text("\xFF\xFE\x3D\xD8x\0y"s) == "�x�");
  CHECK(valid_utf8("\xC0\x80 \xED\xA0\x80 \xE2\x82") == "�� ��� ��");
}

TEST_CASE("a file that cannot be read or is too long is refused by name") {
  const Folder folder;
  CHECK_THROWS_WITH_AS(read_text_file(folder.path),
                       ("cannot read " + folder.path + ": Is a directory").c_str(), UsageError);
  CHECK_THROWS_WITH_AS(read_text_file("/dev/zero", 100),
                       "cannot read /dev/zero: it is over the limit of 100 bytes", UsageError);
}

TEST_CASE("replacing a file keeps its permissions and a link to it") {
  const Folder folder;
  report::write_file(folder / "file", "old");
  fs::permissions(folder / "file", fs::perms::owner_all);
  fs::create_symlink("file", folder / "link");
  report::write_file(folder / "link", "new");
  CHECK(read_text_file(folder / "file") == "new");
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(fs::status(folder / "file").permissions() == fs::perms::owner_all);
}

TEST_CASE("a write that runs out of room leaves the old file whole, and nothing else") {
  const Folder folder;
  report::write_file(folder / "file", "old");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{10, before.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  std::string message;
  try {
    report::write_file(folder / "file", std::string(100, 'x'));
  } catch (const UsageError& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &before);
  CHECK(message == "cannot write " + folder / "file" + ": File too large");
  CHECK(read_text_file(folder / "file") == "old");
  CHECK(std::distance(fs::directory_iterator(folder.path), {}) == 1);
}

TEST_CASE("a missing folder is named as the cause") {
  CHECK_THROWS_WITH_AS(report::write_file("no/such/out.json", ""),
                       "cannot write no/such/out.json: No such file or directory", UsageError);
}

TEST_CASE("a pipe is written in place, and is never read as source") {
  const Folder folder;
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  CHECK_FALSE(report::read_source(folder / "pipe").has_value());
  const int reader = open((folder / "pipe").c_str(), O_RDONLY | O_NONBLOCK);
  report::write_file(folder / "pipe", "hello");
  char received[8] = {};
  CHECK(read(reader, received, 7) == 5);
  close(reader);
  CHECK(fs::is_fifo(folder / "pipe"));
}

TEST_CASE("a report to /dev/stdout follows what the program printed to a redirected file") {
  const Folder folder;
  std::fflush(stdout);
  const int saved = dup(STDOUT_FILENO);
  const int file = open((folder / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  dup2(file, STDOUT_FILENO);
  std::fputs("program ", stdout);
  report::write_file("/dev/stdout", "report");
  dup2(saved, STDOUT_FILENO);
  close(saved);
  close(file);
  CHECK(read_text_file(folder / "out") == "program report");
}

TEST_CASE("only a terminal gets colour, and NO_COLOR turns it off") {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY), file = open("/dev/null", O_WRONLY);
  setenv("TERM", "xterm", 1);
  setenv("NO_COLOR", "", 1);
  CHECK(report::wants_colour(terminal));
  CHECK_FALSE(report::wants_colour(file));
  setenv("NO_COLOR", "1", 1);
  CHECK_FALSE(report::wants_colour(terminal));
  close(terminal);
  close(file);
}
