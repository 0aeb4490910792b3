// `ratchetlog checker` prints the page that checks bundles and proofs in a browser.
#pragma once

#include "schema/cli/program.hpp"
#include "verifier/output/result.hpp"
#include "verifier/web/pages.hpp"

namespace ratchetlog {

inline void add_checker_command(CLI::App& app, int& /*exit_code*/) {
  app.add_subcommand("checker", "Print a web page that checks bundles and proofs with nothing installed")
      ->callback([] { write_result(checker_page()); });
}

}  // namespace ratchetlog
