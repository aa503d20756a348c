#include "cli/program.hpp"

#include <CLI/CLI.hpp>

#include "app/output.hpp"

namespace inferbudget {
namespace {

using Command = int (*)(const Options&, Console&);

/// Declares the commands. Options that several share are declared once.
class Parser {
 public:
  Parser() {
    app.set_version_flag("--version", "inferbudget " INFERBUDGET_VERSION);
    app.require_subcommand(0, 1);
    app.footer(
        "Exit status: 0 nothing failed, 1 a budget failed, 2 could not judge.\nStart with: inferbudget init results/");

    add("check", check_command, "Hold a run against the budgets and a baseline",
        "check results/ --baseline main-1/ main-2/ --markdown comment.md");
    artifacts();
    runs();
    baselines();
    reports();

    add("init", init_command, "Write a starter budget that these files pass", "init results/");
    paths()->required();
    current_->add_option("-o,--output", options.output, "Where to write it; - prints it [inferbudget.yaml]");
    current_->add_flag("--force", options.force, "Replace a file that is there");

    add("inspect", inspect_command, "Show the formats, metrics, labels and fields in files", "inspect results/");
    artifacts()->required();

    add("run", check_command, "Rerun benchmarks until every check is decided",
        "run --command './bench --out $INFERBUDGET_OUT' --baseline-command '../main/bench --out $INFERBUDGET_OUT'");
    budget();
    commands()->required();
    baselines();
    reports();

    add("snapshot", snapshot_command, "Write a small file that stands in for a run",
        "snapshot results/ -o node-3.json");
    artifacts()->required();
    current_->add_option("-o,--output", options.output, "Where to write it; - prints it")->required();

    add("record", record_command, "Add a run to the history branch", "record results/ --key h100");
    artifacts()->required();
    store();
    current_->add_option("--commit", options.commit, "The commit that was measured [HEAD]");

    add("history", history_command, "Show every check over the recorded commits",
        "history --key h100 --html site/index.html");
    budget();
    store();
    current_->add_option("--base", options.base, "The newest commit to show [the remote's default branch]");
    current_->add_option("--last", options.last, "How many runs to show [500]")
        ->check(CLI::Range(1, 1'000'000).description(""));
    current_->add_option("--html", options.html, "Write a static trend page");

    add("comment", comment_command, "Post or update the pull request comment from a JSON report",
        "comment report.json");
    current_->add_option("report", options.report, "What check --json wrote")->required();
    current_->add_option("--pr", options.pull, "The pull request [from the workflow's event]");
    current_->add_option("--key", options.key, "Which comment to update [the report's key]");
    author();
    accept_label();

    add("ci", ci_command, "The GitHub Actions step: check, report, and record or comment", "ci results/ --key h100");
    artifacts();
    runs();
    commands();
    store();
    strict();
    author();
    current_->add_option("-o,--output", options.output, "The folder for the reports [one under RUNNER_TEMP]");
    accept_label();
    current_->add_option("--comment", options.comments, "Whether to comment on pull requests [true]");
  }

  void accept_label() {
    current_->add_option("--accept-label", options.accept_label,
                         "The label that accepts a regression [accept-regression]");
  }

  std::map<std::string, std::string*> report_flags() {
    return {{"--json", &options.json},
            {"--junit", &options.junit},
            {"--markdown", &options.markdown},
            {"--html", &options.html}};
  }

  CLI::App app{"inferbudget fails the pull request that makes inference slower, larger or numerically worse.",
               "inferbudget"};
  Options options;
  std::map<const CLI::App*, Command> handlers;

 private:
  void add(const std::string& name, Command command, const std::string& summary, const std::string& example) {
    current_ = app.add_subcommand(name, summary)->footer("Example:\n  inferbudget " + example);
    handlers[current_] = command;
  }

  void budget() { current_->add_option("-b,--budget", options.budget, "The budget file [inferbudget.yaml]"); }
  void strict() { current_->add_flag("--strict", options.strict, "Fail when inconclusive; no baseline is an error"); }
  void author() { current_->add_option("--author", options.author, "The login that a GitHub App's token comments as"); }
  void runs() {
    current_->add_option("--runs", options.runs, "Independent repetitions, each a file, folder or snapshot")
        ->excludes("paths");
  }

  CLI::Option* paths() {
    current_->add_option("--threads", options.threads, "Threads for reading [every core, up to 16]")
        ->check(CLI::Range(1, 256).description(""));
    return current_->add_option("paths", options.paths,
                                "Files, folders and snapshots that together are one run; - is standard input");
  }

  CLI::Option* artifacts() {
    budget();
    return paths();
  }

  void store() {
    current_->add_option("--key", options.key, "The runner or matrix job, which has a history of its own");
    current_->add_option("--branch", options.branch, "The history branch [inferbudget-history]");
    current_->add_option("--remote", options.remote, "The remote that has it, by name or URL [origin]");
  }

  void baselines() {
    current_->add_option("--baseline", options.baselines,
                         "Baseline runs, oldest first, each a file, folder or snapshot");
    current_->add_flag("--history", options.history, "Take the baseline from the history branch")
        ->excludes("--baseline");
    current_->add_option("--base", options.base, "The commit whose history counts [the merge base]")
        ->needs("--history");
    store();
    strict();
  }

  CLI::Option* commands() {
    CLI::Option* const command =
        current_->add_option("--command", options.command, "A shell command that leaves one run in $INFERBUDGET_OUT");
    current_
        ->add_option("--baseline-command", options.baseline_command, "The same for the baseline, run in pairs with it")
        ->needs(command);
    current_->add_option("--max-runs", options.max_runs, "Runs a side, at most [10]")
        ->check(CLI::Range(1, 1000).description(""));
    current_->add_option("--timeout", options.timeout_seconds, "Seconds for all runs together [3600]")
        ->check(CLI::Range(0.001, 1e7).description(""));
    current_->add_option("--keep", options.keep, "Keep each run's artifacts in this folder");
    return command;
  }

  void reports() {
    for (const auto& [flag, path] : report_flags())
      current_->add_option(flag, *path, "Write the " + flag.substr(2) + " report to a file; - prints it");
  }

  CLI::App* current_ = nullptr;
};

/// A gate that was called wrongly still writes the reports that it was asked for, so that no old one stays behind.
int refuse_usage(Parser& parser, const std::string& complaint, Console& console) {
  const auto chosen = parser.app.get_subcommands();
  const std::string command = chosen.empty() ? "" : chosen[0]->get_name() + " ";
  const std::string message = complaint + "; see inferbudget " + command + "--help";
  if (chosen.empty() || parser.handlers.at(chosen[0]) != check_command) {
    console.say("error: " + message);
    return 2;
  }
  for (const auto& [flag, path] : parser.report_flags()) {
    const auto& given = chosen[0]->get_option(flag)->results();
    *path = given.empty() ? "" : given.back();
  }
  Verdict verdict;
  verdict.add_problem("usage", message);
  return deliver(verdict, parser.options, console);
}

}  // namespace

int run_program(const Strings& arguments, Console& console) {
  try {
    Parser parser;
    try {
      parser.app.parse(Strings(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::Success& request) {
      return parser.app.exit(request, console.out, console.err);
    } catch (const CLI::ParseError& error) {
      return refuse_usage(parser, error.what(), console);
    }
    if (parser.app.get_subcommands().empty()) {
      console.err << parser.app.help();
      return 2;
    }
    return parser.handlers.at(parser.app.get_subcommands()[0])(parser.options, console);
  } catch (const std::exception& error) {
    for (const std::string_view line : split(error.what(), '\n')) console.say("error: " + std::string(line));
    return 2;
  }
}

}  // namespace inferbudget
