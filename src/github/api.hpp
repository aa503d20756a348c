#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "history/process.hpp"
#include "parse/json.hpp"

namespace inferbudget {

/// GitHub's REST API for one repository. The token goes to the API's own origin and nowhere else.
class Api {
 public:
  struct Response {
    /// 0 if no answer came; `body` then says why.
    long status = 0;
    std::string body;
    /// By lower-case name.
    std::map<std::string, std::string> headers;

    [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }
    /// No answer, or the server's own failure: the request may or may not have taken effect.
    [[nodiscard]] bool is_uncertain() const { return status == 0 || status >= 500; }
  };

  /// From GITHUB_API_URL, GITHUB_REPOSITORY and GITHUB_TOKEN.
  explicit Api(const Environment& environment);

  /// A `path` without a leading slash lies under the repository. Follows redirects, and waits out rate limits.
  [[nodiscard]] Response send(const std::string& method, const std::string& path, const std::string& body = "") const;
  /// Calls `visit` with the object at `path`, or with each element of the list on all its pages.
  void get(const std::string& path, const std::function<void(const Value&)>& visit) const;
  [[noreturn]] void fail(std::string_view doing, const Response& response) const;

  /// For a path segment or a query's value.
  static std::string escape(const std::string& text);

 private:
  [[nodiscard]] Response send_once(const std::string& method, const std::string& url, const std::string& body) const;

  std::string root_;
  std::string repository_;
  std::string token_;
  std::string certificates_;
};

}  // namespace inferbudget
