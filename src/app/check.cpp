#include "app/output.hpp"
#include "app/session.hpp"

namespace inferbudget {

int check_command(const Options& options, Console& console) {
  Session session(options, console);
  Verdict verdict = session.verdict();
  const int status = deliver(verdict, options, console);
  console.leftovers = std::pair(std::move(verdict), session.take_evidence());
  return status;
}

}  // namespace inferbudget
