#pragma once

// What git needs in order to work on a CI runner as it is.

#include <optional>
#include <string>

#include "history/process.hpp"

namespace inferbudget {

/// The environment for our own calls of git. In a container job the workspace has another owner, and git would refuse
/// it; a checkout that lies in GITHUB_WORKSPACE is named outright, which trusts that one folder.
Environment trusting_the_workspace(Environment environment);

/// A git setting, as "key\nvalue", that sends GITHUB_TOKEN to the runner's own server; if `url` lies there.
std::optional<std::string> token_setting(const Environment& environment, const std::string& url);

}  // namespace inferbudget
