#include "github/api.hpp"

#include <curl/curl.h>
#include <re2/re2.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <thread>

#include "base/error.hpp"
#include "github/event.hpp"

namespace inferbudget {
namespace {

constexpr double kLongestWait = 600;

/// Scheme, host and port, as libcurl itself will read them.
std::string origin_of(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return "";
  Strings parts;
  for (const CURLUPart part : {CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT}) {
    char* text = nullptr;
    curl_url_get(parsed.get(), part, &text, CURLU_DEFAULT_PORT);
    parts.push_back(text != nullptr ? lower(text) : "");
    curl_free(text);
  }
  return join(parts, " ");
}

std::size_t on_body(char* data, std::size_t /*one*/, std::size_t size, void* response) {
  static_cast<Api::Response*>(response)->body.append(data, size);
  return size;
}

std::size_t on_header(char* data, std::size_t /*one*/, std::size_t size, void* response) {
  const std::string_view line(data, size);
  if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
    static_cast<Api::Response*>(response)->headers[lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
  }
  return size;
}

/// The seconds that GitHub asks for, if this is a rate limit. A 403 without these signs is a missing permission.
std::optional<double> requested_wait(Api::Response& response, int earlier_waits) {
  if (response.status != 403 && response.status != 429) return std::nullopt;
  if (const auto seconds = parse_number(response.headers["retry-after"])) return seconds;
  if (response.headers["x-ratelimit-remaining"] == "0") {
    const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
    return std::max(1.0, parse_number(response.headers["x-ratelimit-reset"]).value_or(0) - now.count());
  }
  if (response.status == 403 && !lower(response.body).contains("rate limit")) return std::nullopt;
  return 60 << earlier_waits;
}

}  // namespace

Api::Api(const Environment& environment)
    : root_(variable(environment, "GITHUB_API_URL")),
      repository_(variable(environment, "GITHUB_REPOSITORY")),
      token_(trim(variable(environment, "GITHUB_TOKEN"))),
      certificates_(variable(environment, "SSL_CERT_FILE")) {
  if (root_.empty() || repository_.empty() || token_.empty())
    throw Error("GITHUB_API_URL, GITHUB_REPOSITORY and GITHUB_TOKEN must be set");
  if (root_.ends_with('/')) root_.pop_back();
}

std::string Api::escape(const std::string& text) {
  const std::unique_ptr<char, decltype(&curl_free)> escaped(curl_easy_escape(nullptr, text.c_str(), 0), curl_free);
  return escaped.get();
}

Api::Response Api::send_once(const std::string& method, const std::string& url, const std::string& body) const {
  if (origin_of(url) != origin_of(root_)) throw Error("the API pointed to another origin, where the token must not go");
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(), curl_easy_cleanup);
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(nullptr, curl_slist_free_all);
  for (const std::string& header :
       Strings{"Authorization: Bearer " + token_, "Accept: application/vnd.github+json",
               "X-GitHub-Api-Version: 2022-11-28", "Content-Type: application/json", "Expect:"}) {
    headers.reset(curl_slist_append(headers.release(), header.c_str()));
  }
  Response response;
  CURL* const curl = handle.get();
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method.c_str());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "inferbudget/" INFERBUDGET_VERSION);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, 60L);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &response);
  if (!body.empty()) curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.c_str());
  if (!certificates_.empty()) curl_easy_setopt(curl, CURLOPT_CAINFO, certificates_.c_str());
  if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK) return {0, curl_easy_strerror(code), {}};
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
  char* location = nullptr;
  curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &location);
  response.headers["location"] = location != nullptr ? location : "";
  return response;
}

Api::Response Api::send(const std::string& method, const std::string& path, const std::string& body) const {
  std::string url = path.starts_with("http") ? path
                    : path.starts_with('/')  ? root_ + path
                                             : fmt::format("{}/repos/{}/{}", root_, repository_, path);
  double waited = 0;
  for (int attempt = 0;; ++attempt) {
    Response response = send_once(method, url, body);
    const bool is_redirect = response.status / 100 == 3 && !response.headers["location"].empty();
    auto wait = requested_wait(response, attempt);
    if (response.is_uncertain() && method != "POST" && attempt < 2) wait = 1 + attempt;
    waited += wait.value_or(0);
    if ((!is_redirect && !wait) || attempt == 6 || !(waited <= kLongestWait)) return response;
    if (is_redirect) url = response.headers["location"];
    std::this_thread::sleep_for(std::chrono::duration<double>(wait.value_or(0)));
  }
}

void Api::get(const std::string& path, const std::function<void(const Value&)>& visit) const {
  JsonParser parser;
  std::string next = path;
  for (int page = 0; page < 1000; ++page) {
    Response response = send("GET", next);
    if (!response.ok()) fail("reading " + path.substr(0, path.find('?')), response);
    const Value json = parser.parse(response.body, {"GitHub's answer", 1});
    for (const Value& item : json.is_list() ? json.elements() : std::span(&json, 1)) visit(item);
    if (!RE2::PartialMatch(response.headers["link"], R"(<([^>]*)>;\s*rel="next")", &next)) return;
  }
  throw Error("{} has no last page", path);
}

void Api::fail(std::string_view doing, const Response& response) const {
  std::string message = response.body;
  RE2::PartialMatch(response.body, R"re("message":\s*"([^"]*)")re", &message);
  throw Error("{} failed with {}: {}", doing,
              response.status == 0 ? "no answer" : fmt::format("HTTP {}", response.status),
              shorten(replace_all(message, token_, "***"), 200));
}

}  // namespace inferbudget
