// Headless Chromium, driven through its DevTools protocol over a pair of pipes.
#pragma once

#include <sys/types.h>

#include <string>

class Browser {
 public:
  Browser();
  ~Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;

  /// Saves the page to a file and loads it from there.
  void open(const std::string& html);
  /// Presses a key, named as in KeyboardEvent.key.
  void press(const std::string& key);
  /// The value of a JavaScript expression, as a string.
  std::string evaluate(const std::string& expression);
  /// The text of every element that matches, joined by "|".
  std::string text(const std::string& selector);
  /// The page's uncaught exceptions and its requests for anything but itself, one to a line.
  const std::string& problems() const { return problems_; }

 private:
  /// Sends a command, and returns its result. Both are JSON.
  std::string call(const std::string& method, const std::string& parameters = "{}");
  std::string receive();

  std::string folder_, session_, received_, problems_;
  pid_t process_ = 0;
  int to_browser_ = -1, from_browser_ = -1;
  int commands_ = 0, pages_ = 0;
  bool loaded_ = false;
};
